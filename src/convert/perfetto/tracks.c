/* Tracks, and the names of processes and threads.
 *
 * A thread's track is that thread. One with a name of its own gets a row like a thread's, unless
 * its siblings share the name, as the many short-lived tracks of requests do. All others are lanes.
 */
#include "convert/perfetto/reader.h"

#include "text/text.h"

#include <errno.h>

enum {
    MOST_ANCESTORS = 64,
    MOST_OWN_ROWS = 1000
};

static void name_thread(lp_perfetto_reader *reader, bool is_process, int64_t pid, int64_t tid,
                        lapse_text name) {
    const lp_chrome_argument argument = {lp_text_of("name"), name, false};
    if (name.size)
        lp_chrome_reader_take(
            reader->events,
            &(lp_chrome_event){.phase = 'M',
                               .name = lp_text_of(is_process ? "process_name" : "thread_name"),
                               .pid = lp_numbered_id(pid),
                               .tid = lp_numbered_id(tid),
                               .arguments = &argument,
                               .argument_count = 1});
}

/* That of a process or of a thread. `track` may be null. */
static void take_identity(lp_perfetto_reader *reader, bool is_process, lp_input content,
                          lp_perfetto_track *track) {
    lp_message identity;
    lp_read_message(&identity, content);
    const int64_t pid = (int64_t)lp_number_in(&identity, PID),
                  tid = is_process ? 0 : (int64_t)lp_number_in(&identity, TID);
    name_thread(reader, is_process, pid, tid,
                lp_text_in(&identity, is_process ? PROCESS_NAME : THREAD_NAME));
    if (!track)
        return;
    track->pid = pid;
    track->tid = tid;
    track->is_process = is_process;
    track->is_thread = !is_process;
}

static void take_counter(lp_perfetto_track *track, lp_input content) {
    lp_message counter;
    lp_read_message(&counter, content);
    const uint64_t unit = lp_number_in(&counter, COUNTER_UNIT);
    const lapse_text unit_name = lp_text_in(&counter, COUNTER_UNIT_NAME);
    track->is_counter = true;
    track->is_built_in = lp_number_in(&counter, COUNTER_TYPE);
    track->is_incremental = lp_number_in(&counter, COUNTER_IS_INCREMENTAL);
    track->multiplier = (int64_t)lp_number_in(&counter, COUNTER_MULTIPLIER);
    track->format = unit == UNIT_BYTES                                 ? LAPSE_PLOT_BYTES
                    : unit == UNIT_NANOSECONDS                         ? LAPSE_PLOT_NANOSECONDS
                    : lp_text_compare(unit_name, lp_text_of("%")) == 0 ? LAPSE_PLOT_PERCENT
                    : lp_text_compare(unit_name, lp_text_of("W")) == 0 ? LAPSE_PLOT_WATTS
                                                                       : LAPSE_PLOT_NUMBER;
}

lapse_text lp_perfetto_track_name(const lp_perfetto_reader *reader,
                                  const lp_perfetto_track *track) {
    return (lapse_text){lp_buffer_text(&reader->track_names).bytes + track->name_at,
                        track->name_size};
}

static uint64_t namesake_key(const lp_perfetto_reader *reader, const lp_perfetto_track *track) {
    const lapse_text name = lp_perfetto_track_name(reader, track);
    return lp_hash_bytes(track->parent, name.bytes, name.size);
}

/* The first name counts. */
static void take_name(lp_perfetto_reader *reader, lp_perfetto_track *track, lapse_text name) {
    const size_t at = reader->track_names.size, size = LP_MIN(name.size, LAPSE_MAX_NAME + 1);
    if (track->name_size || !size)
        return;
    lp_put_bytes(&reader->track_names, name.bytes, size);
    lp_perfetto_keep(reader, size);
    track->name_at = reader->track_names.failed ? 0 : (uint32_t)at;
    track->name_size = reader->track_names.failed ? 0 : (uint32_t)size;
    uint64_t *count = lp_map_insert(&reader->namesakes, namesake_key(reader, track));
    if (count)
        ++*count;
    else
        lp_importer_check(reader->importer, ENOMEM);
}

static void take_track(lp_perfetto_reader *reader, lp_input content) {
    lp_message description;
    lp_read_message(&description, content);
    const uint64_t uuid = lp_number_in(&description, TRACK_UUID);
    lp_perfetto_track *track = lp_perfetto_record(reader, &reader->tracks, &uuid);
    if (!track)
        return;
    if (lp_has(&description, TRACK_PARENT))
        track->parent = lp_number_in(&description, TRACK_PARENT);
    take_name(reader, track, lp_text_in(&description, TRACK_NAME));
    take_name(reader, track, lp_text_in(&description, TRACK_STATIC_NAME));
    take_name(reader, track, lp_text_in(&description, TRACK_ATRACE_NAME));
    if (lp_has(&description, TRACK_PROCESS))
        take_identity(reader, true, lp_content_in(&description, TRACK_PROCESS), track);
    if (lp_has(&description, TRACK_THREAD))
        take_identity(reader, false, lp_content_in(&description, TRACK_THREAD), track);
    if (lp_has(&description, TRACK_COUNTER))
        take_counter(track, lp_content_in(&description, TRACK_COUNTER));
}

/* It may list the whole system, so it only names those that the trace has. */
void lp_perfetto_name_by_tree(lp_perfetto_reader *reader, const lp_message *packet) {
    lp_input tree = lp_content_in(packet, PACKET_PROCESS_TREE);
    lp_wire_field field;
    for (uint64_t number; (number = lp_next_field(&tree, &field));) {
        lp_message entry;
        lp_input command = lp_input_of("", 0), rest = lp_content_of(field);
        lp_read_message(&entry, rest);
        lp_next_of(&rest, TREE_COMMAND, &command);
        const int64_t id = (int64_t)lp_number_in(&entry, TREE_ID);
        const bool is_process = number == TREE_PROCESS;
        const lp_chrome_event owner = {
            .pid =
                lp_numbered_id(is_process ? id : (int64_t)lp_number_in(&entry, TREE_THREADS_PID)),
            .tid = lp_numbered_id(id)};
        if (number <= TREE_THREAD)
            lp_chrome_reader_name_if_unnamed(
                reader->events, &owner, is_process,
                is_process ? (lapse_text){(const char *)command.at, command.left}
                           : lp_text_in(&entry, TREE_THREAD_NAME));
    }
}

void lp_perfetto_describe(lp_perfetto_reader *reader, const lp_message *packet) {
    reader->has_process_tree |= lp_has(packet, PACKET_PROCESS_TREE);
    if (lp_has(packet, PACKET_TRACK))
        take_track(reader, lp_content_in(packet, PACKET_TRACK));
    if (lp_has(packet, PACKET_PROCESS))
        take_identity(reader, true, lp_content_in(packet, PACKET_PROCESS), NULL);
    if (lp_has(packet, PACKET_THREAD))
        take_identity(reader, false, lp_content_in(packet, PACKET_THREAD), NULL);
}

static void place(lp_perfetto_reader *reader, lp_perfetto_track *track) {
    const lp_perfetto_track *owner = track;
    for (unsigned steps = 0; owner && !owner->is_process && !owner->is_thread; steps++)
        owner = owner->parent && steps < MOST_ANCESTORS
                    ? lp_records_find(&reader->tracks, &owner->parent)
                    : NULL;
    const uint64_t *namesakes = lp_map_find(&reader->namesakes, namesake_key(reader, track));
    track->pid = owner ? owner->pid : 0;
    track->tid = owner ? owner->tid : 0;
    track->has_own_row = owner != track && !track->is_counter && track->name_size && namesakes &&
                         *namesakes == 1 && reader->own_rows < MOST_OWN_ROWS;
    reader->own_rows += track->has_own_row;
    track->is_placed = true;
}

lp_perfetto_track *lp_perfetto_find_track(lp_perfetto_reader *reader, uint64_t uuid) {
    lp_perfetto_track *track = lp_records_find(&reader->tracks, &uuid);
    if (track && !track->is_placed)
        place(reader, track);
    return track;
}
