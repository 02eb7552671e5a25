/* Where a track has zones and how many, from the references of its index. */
#include "store/cursors/walk.h"

lp_track_extent lp_store_track_extent(const lapse_trace *trace, lapse_id track) {
    size_t count;
    const lp_track_stream *source =
        track ? lp_find_sources(trace, LP_FAMILY_ZONES, track, &count) : NULL;
    if (!source)
        return (lp_track_extent){0};
    lp_stream_room room;
    const lp_stream *stream = lp_stream_of(source, &room);
    const lp_file_clock *clock = &source->file->clock;
    lp_track_extent extent = {INT64_MAX, INT64_MIN, stream->rows,
                              stream->counts[LP_COUNT_UNFINISHED] > 0};
    for (const lp_ref *root = stream->roots; root < stream->roots + stream->root_count; root++) {
        if (root->count) {
            extent.begin = LP_MIN(extent.begin, lp_trace_time(clock, root->begin));
            extent.end = LP_MAX(extent.end, lp_trace_time(clock, root->last_time));
        }
    }
    const lp_still_open *still = stream->attached;
    if (still && still->open.depth) {
        extent.begin = LP_MIN(extent.begin, lp_trace_time(clock, still->open.zones[0].begin));
        extent.end = trace->info.end;
        extent.rows = LP_MAX(extent.rows, still->open.depth);
        extent.has_unfinished = true;
    }
    return extent.begin <= extent.end ? extent : (lp_track_extent){0};
}

uint64_t lp_store_count_ended(lapse_trace *trace, lapse_id track, int64_t from, int64_t to) {
    lp_store_query query;
    if (track == 0 || !lp_query_start(&query, trace, LP_FAMILY_ZONES, track, from, to))
        return 0;
    query.work->unpacker.detail = LP_NO_NOTES;
    uint64_t count = 0;
    lp_walk walk = {.source = query.sources};
    for (lp_ref ref; query.source_count && lp_walk_next(&walk, &query, &ref);) {
        if (!lp_query_straddles(&query, &ref)) {
            count += ref.count;
        } else if (ref.first_time <= query.to && ref.level) {
            lp_walk_descend(&walk, &query, &ref);
        } else if (ref.first_time <= query.to) {
            const lp_zone_block *block = lp_fetch_zones(query.work, walk.source, &ref, true);
            for (size_t i = 0; block && i < block->zone_count; i++)
                count += block->zones[i].end >= query.from && block->zones[i].end <= query.to;
        }
    }
    lp_walk_free(&walk);
    lp_query_end(&query);
    return count;
}
