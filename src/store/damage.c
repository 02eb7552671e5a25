#include "store/damage.h"

#include "store/data_end.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define TEXT_SIZE 1024

static void add_lasting_warning(lapse_trace *trace, const char *kind, const char *text) {
    lp_os_lock(&trace->lock);
    trace->is_damaged = true;
    lapse_warning *warning = lp_warnings_entry(&trace->warnings, kind, text);
    /* Other threads may be reading a warning that is already there, so it must stay as it is. */
    if (warning && warning->count == 0)
        warning->count = 1;
    lp_os_unlock(&trace->lock);
}

static double seconds(const lp_trace_file *file, int64_t file_time) {
    return (double)lp_trace_time(&file->clock, file_time) / 1e9;
}

typedef struct track_name {
    char text[160];
} track_name;

static track_name name_track(const lapse_trace *trace, lapse_id id) {
    const lapse_definition *track = lp_catalog_get(&trace->catalog, id);
    track_name name = {"an unknown track"};
    if (track && track->name[0])
        snprintf(name.text, sizeof name.text, "\"%.128s\"", track->name);
    else if (track && track->kind == LAPSE_DEFINES_THREAD && (track->flags & LAPSE_THREAD_IS_MAIN))
        snprintf(name.text, sizeof name.text, "\"main\"");
    else if (track)
        snprintf(name.text, sizeof name.text, "%s %" PRId64,
                 track->kind == LAPSE_DEFINES_PROCESS ? "process"
                 : track->kind == LAPSE_DEFINES_LANE  ? "lane"
                                                      : "thread",
                 track->number);
    return name;
}

static void describe_data(const lapse_trace *trace, const lp_trace_file *file,
                          const lp_block_header *header, char *text, size_t size) {
    static const char *const contents[LP_FAMILY_COUNT] = {
        "zones",        "state changes", "frames",      "messages",  "plot points",
        "lock events",  "memory events", "flow events", "samples",   "context switches",
        "module loads", "waits",         "counts",      "GPU zones", "frame images"};
    snprintf(text, size, "%s of %s from %.6f s to %.6f s are missing",
             header->family < LP_FAMILY_COUNT ? contents[header->family] : "events",
             name_track(trace, lp_map_id(&file->ids, header->track)).text,
             seconds(file, header->first_time), seconds(file, header->last_time));
}

void lp_report_damage(lapse_trace *trace, const lp_trace_file *file, const lp_damage *damage) {
    const lp_block_header *header = &damage->header;
    char data[TEXT_SIZE / 3], extent[48] = "", text[TEXT_SIZE];
    const char *effect = "whatever was there is missing";
    if (header->type == LP_TYPE_ZONES || header->type == LP_TYPE_EVENTS) {
        describe_data(trace, file, header, data, sizeof data);
        effect = data;
    } else if (header->type == LP_TYPE_DEFINITIONS) {
        effect = "the names of some sites or tracks are missing";
    } else if (header->type == LP_TYPE_WARNINGS) {
        effect = "some warnings may be missing";
    } else if (header->type == LP_TYPE_TIME_MARK) {
        effect = "a mark of how far the recording had come is missing";
    } else if (header->type >= LP_TYPE_NODE) {
        effect = "only part of the index is missing, which was not needed";
    }
    bool runs_on = header->type && damage->size > header->size;
    if (runs_on && header->type >= LP_TYPE_NODE)
        effect = "part of the index is missing";
    if (damage->size)
        snprintf(extent, sizeof extent, " for %" PRIu64 " bytes", damage->size);
    snprintf(text, sizeof text, "%.400s is damaged at byte %" PRIu64 "%s: %s%s.", file->file.name,
             damage->offset, extent, effect, runs_on ? ", and so is whatever came next" : "");
    add_lasting_warning(trace, "damaged", text);
}

lp_block_header lp_header_of(const lp_track_stream *source, const lp_ref *ref) {
    lp_stream_room room;
    const lp_stream *stream = lp_stream_of(source, &room);
    uint8_t leaf_type = stream->family == LP_FAMILY_ZONES ? LP_TYPE_ZONES : LP_TYPE_EVENTS;
    return (lp_block_header){.type = ref->level ? LP_TYPE_NODE : leaf_type,
                             .family = stream->family,
                             .track = stream->track,
                             .first_time = ref->first_time,
                             .last_time = ref->last_time};
}

void lp_report_out_of_memory(lapse_trace *trace) {
    lp_report_limit(trace, "Memory ran out while reading, so some answers may be incomplete.");
}

void lp_report_failed_read(lapse_trace *trace, const lp_trace_file *file, const lp_damage *damage) {
    if (errno == ENOMEM)
        lp_report_out_of_memory(trace);
    else
        lp_report_damage(trace, file, damage);
}

void lp_report_damaged_ref(lapse_trace *trace, const lp_track_stream *source, const lp_ref *ref) {
    lp_damage damage = {.offset = ref->offset, .header = lp_header_of(source, ref)};
    lp_report_failed_read(trace, source->file, &damage);
}

void lp_report_limit(lapse_trace *trace, const char *text) {
    add_lasting_warning(trace, "reader_limit", text);
}

static void describe_cut(const lapse_trace *trace, const lp_trace_file *file, char *text,
                         size_t size) {
    int64_t latest = lp_file_data_end(file), earliest = latest;
    lapse_id first = lp_file_first_to_end(trace, file, &earliest);
    if (earliest == latest)
        snprintf(text, size, "its data ends at %.6f s, and the rest is missing",
                 (double)latest / 1e9);
    else
        snprintf(text, size,
                 "anything after %.6f s may be missing, as the data of %s ends there and all of it "
                 "by %.6f s",
                 (double)earliest / 1e9, name_track(trace, first).text, (double)latest / 1e9);
}

bool lp_report_file_state(lapse_trace *trace, lp_trace_file *file) {
    char text[TEXT_SIZE];
    const char *name = file->file.name;
    if (file->header_is_damaged) {
        snprintf(text, sizeof text,
                 "The header of %.400s is damaged: when its recording started is not known.", name);
        add_lasting_warning(trace, "damaged", text);
    }
    for (size_t i = 0; i < file->damage_count; i++)
        lp_report_damage(trace, file, &file->damage[i]);
    file->damage_count = 0;

    uint64_t unread = file->file.size - file->loaded;
    if (file->has_end && unread) {
        snprintf(text, sizeof text,
                 "%.400s goes on past the end of its trace; the rest is ignored.", name);
        add_lasting_warning(trace, "damaged", text);
    }
    if (file->has_end && file->says_complete)
        return true;

    char rest[80] = "", missing[TEXT_SIZE / 3];
    describe_cut(trace, file, missing, sizeof missing);
    if (unread)
        snprintf(rest, sizeof rest, "; its last %" PRIu64 " bytes are not a whole block", unread);
    snprintf(text, sizeof text, "%.400s %s: %s%s.", name,
             file->has_end ? "was closed before its recording was complete"
                           : "was cut short or is still being written",
             missing, file->has_end ? "" : rest);
    lapse_warning *warning = lp_warnings_entry(&trace->transient_warnings, "incomplete", text);
    if (warning)
        warning->count++;
    return false;
}
