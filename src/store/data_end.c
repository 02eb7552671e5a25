/* Where things stop in a file that was cut short. A block is written when it is full or has waited
 * long enough, so at the cut every stream lacks a different length of time. */
#include "store/data_end.h"

#include "format/families.h"
#include "store/owners.h"

/* A time mark comes after a flush of every stream. */
static int64_t last_time_of(const lp_trace_file *file, const lp_stream *stream) {
    int64_t last = LP_MAX(file->clock.origin, file->marked_until);
    for (size_t root = 0; root < stream->root_count; root++)
        last = LP_MAX(last, stream->roots[root].last_time);
    return lp_trace_time(&file->clock, last);
}

int64_t lp_file_data_end(const lp_trace_file *file) {
    int64_t last = lp_trace_time(&file->clock, LP_MAX(file->clock.origin, file->marked_until));
    for (size_t i = 0; i < file->index.stream_count; i++)
        last = LP_MAX(last, last_time_of(file, &file->index.streams[i]));
    return last;
}

/* Moves `time` up to where a stream ends, if its file was cut. */
static void take_end(const lp_track_stream *source, bool *found, int64_t *time) {
    if (source->file->has_end)
        return;
    lp_stream_room room;
    int64_t last = last_time_of(source->file, lp_stream_of(source, &room));
    *time = *found ? LP_MAX(*time, last) : last;
    *found = true;
}

/* Its zones tell, or else its latest event. */
static bool find_end_of_track(const lapse_trace *trace, lapse_id track, int64_t *time) {
    bool found = false;
    for (unsigned family = LP_FAMILY_ZONES; family < LP_FAMILY_COUNT; family++) {
        size_t count;
        const lp_track_stream *source = lp_find_sources(trace, family, track, &count);
        if (source)
            take_end(source, &found, time);
        if (source && family == LP_FAMILY_ZONES)
            break;
    }
    return found;
}

/* The latest of a process's streams in some families. */
static bool find_end_in_process(const lapse_trace *trace, lapse_id process, unsigned first_family,
                                unsigned last_family, int64_t *time) {
    bool found = false;
    for (unsigned family = first_family; family <= last_family; family++) {
        size_t count;
        const lp_track_stream *sources = lp_find_sources(trace, family, 0, &count);
        for (size_t i = 0; i < count; i++)
            if (!sources[i].file->has_end && lp_process_of(trace, sources[i].track) == process)
                take_end(&sources[i], &found, time);
    }
    return found;
}

bool lp_store_data_end(const lapse_trace *trace, lapse_id id, int64_t *time) {
    const lapse_definition *definition = lapse_trace_definition(trace, id);
    lapse_id process = lp_process_of(trace, id);
    if (!process || lp_has_exited(trace, process) || lp_has_exited(trace, lp_owner_of(trace, id)))
        return false;
    if (definition->kind == LAPSE_DEFINES_PROCESS)
        return find_end_in_process(trace, process, LP_FAMILY_ZONES, LP_FAMILY_COUNT - 1, time);
    const lp_family_format *about = lp_family_about(definition->kind);
    if (!about || !about->subject_has_row)
        return lp_is_track(definition) && find_end_of_track(trace, id, time);
    unsigned family = LAPSE_FAMILY_OF(about->last_type);
    return find_end_in_process(trace, process, family, family, time);
}

lapse_id lp_file_first_to_end(const lapse_trace *trace, const lp_trace_file *file, int64_t *time) {
    lapse_id first = 0;
    for (size_t i = 0; i < file->index.stream_count; i++) {
        lapse_id track = lp_map_id(&file->ids, file->index.streams[i].track);
        const lapse_definition *definition = lapse_trace_definition(trace, track);
        int64_t end;
        if (definition && definition->kind == LAPSE_DEFINES_THREAD &&
            lp_store_data_end(trace, track, &end) && (!first || end < *time)) {
            first = track;
            *time = end;
        }
    }
    return first;
}
