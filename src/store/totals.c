/* What follows from the files' indexes for the trace as a whole, and the functions that read it. */
#include "damage.h"
#include "definitions.h"
#include "fetch.h"
#include "format/event_block.h"

#include <stdlib.h>

static int compare_sources(const void *left, const void *right) {
    lapse_id a = ((const lp_source *)left)->track, b = ((const lp_source *)right)->track;
    return (a > b) - (a < b);
}

static void list_streams(lapse_trace *trace, lp_trace_file *file) {
    for (size_t i = 0; i < file->index.stream_count; i++) {
        lp_stream *stream = &file->index.streams[i];
        if (stream->family >= LP_FAMILY_COUNT)
            continue;
        lp_family *family = &trace->families[stream->family];
        lapse_id track = lp_require_definition(trace, file, stream->track, LAPSE_DEFINES_THREAD);
        if (!track || lp_is_known_by_content(lp_catalog_get(&trace->catalog, track)->kind))
            continue;
        if (LP_RESERVE(family->sources, family->capacity, family->count + 1))
            family->sources[family->count++] = (lp_source){track, file, stream};
        else
            trace->out_of_memory = true;
    }
    file->listed_streams = file->index.stream_count;
}

/* A new stream may have moved the others of its file, so all are listed again. */
static void update_families(lapse_trace *trace) {
    bool has_new_streams = false;
    for (size_t i = 0; i < trace->file_count; i++)
        has_new_streams |= trace->files[i]->listed_streams != trace->files[i]->index.stream_count;
    if (!has_new_streams)
        return;
    for (unsigned i = 0; i < LP_FAMILY_COUNT; i++)
        trace->families[i].count = 0;
    for (size_t i = 0; i < trace->file_count; i++)
        list_streams(trace, trace->files[i]);
    for (lp_family *family = trace->families; family < trace->families + LP_FAMILY_COUNT; family++)
        if (family->count)
            qsort(family->sources, family->count, sizeof *family->sources, compare_sources);
}

/* Returns how many zones the track leaves open. */
static uint32_t update_still_open(lp_workspace *work, const lp_source *source) {
    lp_stream *stream = source->stream;
    if (stream->open_offset && !stream->attached)
        stream->attached = calloc(1, sizeof(lp_still_open));
    lp_still_open *still = stream->attached;
    if (!still)
        return 0;
    if (stream->open_offset == 0)
        still->open.depth = 0;
    else if (stream->open_offset != still->offset)
        lp_fetch_open_zones(work, source, stream->open_offset, &still->open);
    still->offset = stream->open_offset;
    return still->open.depth;
}

static void update_counts(lapse_trace *trace, lp_family *family) {
    memset(family->counts, 0, sizeof family->counts);
    for (size_t i = 0; i < family->count; i++) {
        const lp_stream *stream = family->sources[i].stream;
        for (unsigned type = 0; type < LP_TOTALLED_TYPES; type++)
            family->counts[type] += stream->counts[type];
        for (size_t root = 0; root < stream->root_count; root++)
            trace->info.end = LP_MAX(trace->info.end, lp_trace_time(&family->sources[i].file->clock,
                                                                    stream->roots[root].last_time));
    }
}

void lp_update_totals(lapse_trace *trace) {
    update_families(trace);
    lapse_trace_info *info = &trace->info;
    *info = (lapse_trace_info){.format_version = LP_FORMAT_VERSION,
                               .complete = !trace->has_unread_files,
                               .last_id = trace->catalog.last_id};
    for (size_t i = 0; i < trace->file_count; i++) {
        lp_trace_file *file = trace->files[i];
        info->complete &= lp_report_file_state(trace, file);
        info->lost_zones += file->index.lost_zones;
        info->lost_events += file->index.lost_events;
        info->file_bytes += file->file.size;
        if (file->marked_until > -LP_MAX_TIME)
            info->end = LP_MAX(info->end, lp_trace_time(&file->clock, file->marked_until));
    }
    for (unsigned i = 0; i < LP_FAMILY_COUNT; i++)
        update_counts(trace, &trace->families[i]);

    const lp_family *zones = &trace->families[LP_FAMILY_ZONES];
    info->zones = zones->counts[LP_COUNT_FINISHED];
    info->unfinished_zones = zones->counts[LP_COUNT_UNFINISHED];
    lp_workspace *work = lp_workspace_take(trace);
    trace->out_of_memory |= !work;
    for (size_t i = 0; work && i < zones->count; i++)
        info->unfinished_zones += update_still_open(work, &zones->sources[i]);
    lp_workspace_return(work);

    trace->info_if_damaged = *info;
    trace->info_if_damaged.complete = false;
    lp_count_stacks(trace);
}

const lp_source *lp_find_sources(const lapse_trace *trace, unsigned family, lapse_id track,
                                 size_t *count) {
    *count = family < LP_FAMILY_COUNT ? trace->families[family].count : 0;
    if (*count == 0)
        return NULL;
    const lp_source *sources = trace->families[family].sources;
    if (track == 0)
        return sources;
    lp_source wanted = {.track = track};
    const lp_source *found = bsearch(&wanted, sources, *count, sizeof *sources, compare_sources);
    *count = found != NULL;
    return found;
}

static uint64_t count_of(const lapse_trace *trace, lapse_id track, unsigned family, unsigned type) {
    if (track == 0)
        return trace->families[family].counts[type];
    size_t count;
    const lp_source *source = lp_find_sources(trace, family, track, &count);
    return source ? source->stream->counts[type] : 0;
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

static pthread_mutex_t *lock_of(const lapse_trace *trace) {
    return (pthread_mutex_t *)&trace->lock;
}

const lapse_trace_info *lapse_trace_get_info(const lapse_trace *trace) {
    pthread_mutex_lock(lock_of(trace));
    bool is_damaged = trace->is_damaged;
    pthread_mutex_unlock(lock_of(trace));
    return is_damaged ? &trace->info_if_damaged : &trace->info;
}

const lapse_warning *lapse_trace_warning(const lapse_trace *trace, size_t index) {
    if (index < trace->passing_warnings.count)
        return trace->passing_warnings.items[index];
    index -= trace->passing_warnings.count;
    pthread_mutex_lock(lock_of(trace));
    const lapse_warning *warning =
        index < trace->warnings.count ? trace->warnings.items[index] : NULL;
    pthread_mutex_unlock(lock_of(trace));
    return warning;
}

const lapse_definition *lapse_trace_definition(const lapse_trace *trace, lapse_id id) {
    return lp_catalog_get(&trace->catalog, id);
}

int64_t lp_store_start_time(const lapse_trace *trace) {
    return trace->start_time;
}
