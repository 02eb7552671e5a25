/* The streams of all files, listed by family and track.
 *
 * A server may have a thread or a fiber for each request, and so streams by the million. While
 * blocks are taken in, the streams that are over leave their file's index, and are packed as in a
 * checkpoint, in a tenth of the memory. A refresh then goes only through the others, and so does a
 * query of the latest times. A packed stream that gets another block moves back. */
#include "base/search.h"
#include "common/containers.h"
#include "format/event_block.h"
#include "store/definitions.h"
#include "store/owners.h"

#include <stdlib.h>

#define STREAMS_PER_PACKING 1024
/* A thread's last samples may come after its end. */
#define PACKING_GRACE_NS INT64_C(1000000000)

LP_ORDER(compare_sources, lp_track_stream, LP_RISING(track));

static lp_track_stream *find_source(const lp_family *family, lapse_id track) {
    size_t at;
    LP_LOWER_BOUND(at, family->count, family->sources[at].track < track);
    return at < family->count && family->sources[at].track == track ? &family->sources[at] : NULL;
}

const lp_track_stream *lp_find_sources(const lapse_trace *trace, unsigned family, lapse_id track,
                                       size_t *count) {
    *count = family < LP_FAMILY_COUNT ? trace->families[family].count : 0;
    if (*count == 0)
        return NULL;
    if (track == 0)
        return trace->families[family].sources;
    const lp_track_stream *found = find_source(&trace->families[family], track);
    *count = found != NULL;
    return found;
}

static void list_unpacked(lapse_trace *trace, lp_trace_file *file) {
    for (size_t i = 0; i < file->index.stream_count; i++) {
        lp_stream *stream = &file->index.streams[i];
        if (stream->family >= LP_FAMILY_COUNT)
            continue;
        lp_family *family = &trace->families[stream->family];
        lapse_id track = lp_require_definition(trace, file, stream->track, LAPSE_DEFINES_THREAD);
        if (!track || lp_is_known_by_content(lp_catalog_get(&trace->catalog, track)->kind))
            continue;
        if (LP_RESERVE(family->unpacked, family->unpacked_capacity, family->unpacked_count + 1))
            family->unpacked[family->unpacked_count++] = (lp_track_stream){track, 0, file, stream};
        else
            trace->out_of_memory = true;
    }
    file->streams_have_changed = false;
}

/* New tracks mostly have the highest ids, so merging from the back moves few of the others. */
static void merge_unpacked(lapse_trace *trace, lp_family *family) {
    size_t added = 0, left = family->unpacked_count;
    for (size_t i = 0; i < left; i++) {
        lp_track_stream *known = find_source(family, family->unpacked[i].track);
        if (known)
            *known = family->unpacked[i];
        added += !known;
    }
    if (!LP_RESERVE(family->sources, family->capacity, family->count + added)) {
        trace->out_of_memory = true;
        return;
    }
    size_t earlier = family->count;
    for (family->count += added; added;) {
        const lp_track_stream *next = &family->unpacked[left - 1];
        if (earlier && family->sources[earlier - 1].track >= next->track) {
            left -= family->sources[--earlier].track == next->track;
            family->sources[earlier + added] = family->sources[earlier];
        } else {
            family->sources[earlier + --added] = *next;
            left--;
        }
    }
}

/* A new stream may have moved the others of its file, so all in the indexes are listed again. */
void lp_list_streams(lapse_trace *trace) {
    bool has_changed = false;
    for (size_t i = 0; i < trace->file_count; i++)
        has_changed |= trace->files[i]->streams_have_changed;
    if (!has_changed)
        return;
    for (unsigned i = 0; i < LP_FAMILY_COUNT; i++)
        trace->families[i].unpacked_count = 0;
    for (size_t i = 0; i < trace->file_count; i++)
        list_unpacked(trace, trace->files[i]);
    for (lp_family *family = trace->families; family < trace->families + LP_FAMILY_COUNT;
         family++) {
        lp_sort(family->unpacked, family->unpacked_count, sizeof(lp_track_stream), compare_sources,
                NULL);
        merge_unpacked(trace, family);
    }
}

const lp_stream *lp_unpack_stream(const lp_track_stream *source, lp_stream_room *room) {
    const lp_buffer *records = &source->file->packed.records;
    lp_input record =
        lp_input_of(records->bytes + source->packed_at, records->size - source->packed_at);
    lp_stream *stream = &room->stream;
    *stream = (lp_stream){.track = lp_get_u32(&record), .roots = room->roots};
    stream->family = (uint16_t)lp_get_varint(&record);
    size_t count = lp_get_stream_totals(&record, stream, 0);
    for (lp_ref root = {0}; stream->root_count < count;)
        room->roots[stream->root_count++] = root = lp_get_ref(&record, &root, INT64_MAX);
    return stream;
}

static bool is_over(const lapse_trace *trace, const lp_track_stream *source, int64_t time) {
    const lp_stream *stream = source->stream;
    if (stream->open_offset || !stream->root_count || stream->root_count > LP_MOST_PACKED_ROOTS)
        return false;
    if (lp_catalog_get(&trace->catalog, source->track)->kind != LAPSE_DEFINES_THREAD)
        return lp_stream_is_silent(stream, time);
    return stream->roots[stream->root_count - 1].last_time < time &&
           (lp_has_exited(trace, source->track) ||
            lp_has_exited(trace, lp_process_of(trace, source->track)));
}

static void pack_stream(lp_track_stream *source) {
    lp_packed_streams *packed = &source->file->packed;
    lp_stream *stream = source->stream;
    size_t at = packed->records.size;
    if (at <= UINT32_MAX)
        lp_put_stream(&packed->records, stream);
    if (at > UINT32_MAX || packed->records.failed)
        return;
    for (unsigned type = 0; type < LP_TOTALLED_TYPES; type++)
        packed->counts[stream->family][type] += stream->counts[type];
    packed->last_time = at ? packed->last_time : INT64_MIN;
    for (size_t i = 0; i < stream->root_count; i++)
        packed->last_time = LP_MAX(packed->last_time, stream->roots[i].last_time);
    packed->last_offset = LP_MAX(packed->last_offset, stream->roots[stream->root_count - 1].offset);
    lp_still_open *still = stream->attached;
    if (still)
        free(still->open.zones);
    free(still);
    stream->root_count = 0;
    *source = (lp_track_stream){source->track, (uint32_t)at, source->file, NULL};
}

/* `time` is that of a leaf that is about to be added, so the file's end stays in the index. */
static void pack_streams(lapse_trace *trace, lp_trace_file *file, int64_t time) {
    lp_list_streams(trace);
    if (trace->out_of_memory)
        return;
    for (lp_family *family = trace->families; family < trace->families + LP_FAMILY_COUNT; family++)
        for (size_t i = 0; i < family->unpacked_count; i++) {
            const lp_track_stream *source = &family->unpacked[i];
            if (source->file == file &&
                is_over(trace, source, lp_clamp_time(time - PACKING_GRACE_NS)))
                pack_stream(find_source(family, source->track));
        }
    lp_index_drop_empty_streams(&file->index);
    file->packed.streams_left = file->index.stream_count;
}

static void unpack_into_index(lapse_trace *trace, lp_track_stream *source) {
    lp_stream_room room;
    lp_stream whole = *lp_unpack_stream(source, &room);
    size_t size = whole.root_count * sizeof(lp_ref);
    whole.roots = malloc(size);
    whole.roots_capacity = whole.root_count;
    lp_stream *stream =
        whole.roots ? lp_index_stream(&source->file->index, whole.track, whole.family) : NULL;
    if (!stream) {
        trace->out_of_memory = true;
        free(whole.roots);
        return;
    }
    memcpy(whole.roots, room.roots, size);
    *stream = whole;
    source->stream = stream;
    for (unsigned type = 0; type < LP_TOTALLED_TYPES; type++)
        source->file->packed.counts[stream->family][type] -= stream->counts[type];
}

void lp_prepare_for_leaf(lapse_trace *trace, lp_trace_file *file, const lp_block_header *leaf) {
    if (lp_index_find(&file->index, leaf->track, leaf->family))
        return;
    size_t left = file->packed.streams_left;
    /* Without its header, a file's start is that of its earliest stream. */
    if (file->index.stream_count > left + left / 4 + STREAMS_PER_PACKING &&
        !file->header_is_damaged)
        pack_streams(trace, file, leaf->last_time);
    file->streams_have_changed = true;
    lapse_id track = lp_map_id(&file->ids, leaf->track);
    lp_track_stream *source = leaf->family < LP_FAMILY_COUNT && file->packed.records.size
                                  ? find_source(&trace->families[leaf->family], track)
                                  : NULL;
    if (source && !source->stream)
        unpack_into_index(trace, source);
}

uint64_t lp_store_bytes_taken(const lapse_trace *trace) {
    return trace->file_count == 1 ? trace->files[0]->loaded : 0;
}

bool *lp_store_unsettled_tracks(const lapse_trace *trace, uint64_t bytes_taken) {
    bool *unsettled = calloc((size_t)trace->catalog.last_id + 1, sizeof *unsettled);
    bool has_packed_since =
        trace->file_count > 1 || trace->files[0]->packed.last_offset >= bytes_taken;
    for (unsigned i = 0; unsettled && i < LP_FAMILY_COUNT; i++) {
        const lp_family *family = &trace->families[i];
        const lp_track_stream *sources = has_packed_since ? family->sources : family->unpacked;
        for (size_t left = has_packed_since ? family->count : family->unpacked_count; left--;) {
            lp_stream_room room;
            const lp_stream *stream = lp_stream_of(&sources[left], &room);
            unsettled[sources[left].track] |=
                sources[left].stream || stream->roots[stream->root_count - 1].offset >= bytes_taken;
        }
    }
    return unsettled;
}

static uint64_t count_of(const lapse_trace *trace, lapse_id track, unsigned family, unsigned type) {
    if (track == 0)
        return trace->families[family].counts[type];
    size_t count;
    const lp_track_stream *source = lp_find_sources(trace, family, track, &count);
    lp_stream_room room;
    return source ? lp_stream_of(source, &room)->counts[type] : 0;
}

uint64_t lapse_trace_count_zones(const lapse_trace *trace, lapse_id track) {
    return count_of(trace, track, LP_FAMILY_ZONES, LP_COUNT_FINISHED);
}

uint64_t lapse_trace_count_events(const lapse_trace *trace, lapse_id track, lapse_event_type type) {
    _Static_assert(LAPSE_EVENT_STALL % LP_TYPES_IN_FAMILY < LP_TOTALLED_TYPES,
                   "the largest family");
    if (!lp_event_type_is_known(type))
        return 0;
    return count_of(trace, track, LAPSE_FAMILY_OF(type), type % LP_TYPES_IN_FAMILY);
}
