/* What follows from the files' indexes for the trace as a whole. */
#include "store/damage.h"
#include "store/fetch.h"

#include <stdlib.h>

/* Returns how many zones the track leaves open. */
static uint32_t update_still_open(lp_workspace *work, const lp_track_stream *source) {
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
    for (size_t i = 0; i < trace->file_count; i++)
        for (unsigned type = 0; type < LP_TOTALLED_TYPES; type++)
            family->counts[type] += trace->files[i]->packed.counts[family - trace->families][type];
    for (size_t i = 0; i < family->unpacked_count; i++) {
        const lp_track_stream *source = &family->unpacked[i];
        const lp_stream *stream = source->stream;
        for (unsigned type = 0; type < LP_TOTALLED_TYPES; type++)
            family->counts[type] += stream->counts[type];
        for (size_t root = 0; root < stream->root_count; root++)
            trace->info.end = LP_MAX(trace->info.end, lp_trace_time(&source->file->clock,
                                                                    stream->roots[root].last_time));
    }
}

void lp_update_totals(lapse_trace *trace) {
    lp_list_streams(trace);
    trace->packed_until = INT64_MIN;
    lapse_trace_info *info = &trace->info;
    *info = (lapse_trace_info){.format_version = LP_FORMAT_VERSION,
                               .processes = info->processes,
                               .complete = !trace->has_unread_files,
                               .last_id = trace->catalog.last_id};
    for (size_t i = 0; i < trace->file_count; i++) {
        lp_trace_file *file = trace->files[i];
        info->complete &= lp_report_file_state(trace, file);
        info->lost_zones += file->index.lost_zones;
        info->lost_events += file->index.lost_events;
        info->file_bytes += file->file.size;
        if (file->packed.records.size)
            trace->packed_until =
                LP_MAX(trace->packed_until, lp_trace_time(&file->clock, file->packed.last_time));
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
    for (size_t i = 0; work && i < zones->unpacked_count; i++)
        info->unfinished_zones += update_still_open(work, &zones->unpacked[i]);
    lp_workspace_return(work);

    trace->info_if_damaged = *info;
    trace->info_if_damaged.complete = false;
    lp_count_stacks(trace);
}
