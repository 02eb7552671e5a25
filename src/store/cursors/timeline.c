/* What a timeline shows of a track. Each part of the range comes from the highest node whose
 * level of detail is fine enough, so zones are unpacked only where a block is wider than 128
 * pixels. */
#include "store/cursors/walk.h"
#include "store/damage.h"

/* A coarse level of detail still serves a range that lies well before the block: only zones longer
 * than its resolution reach back that far, and it has those exactly. */
static bool is_fine_enough(const lp_store_query *query, const lp_ref *ref, int64_t resolution) {
    return resolution <= query->work->lod.resolution ||
           (query->to < ref->first_time &&
            lp_clamp_time(query->to) - ref->first_time < -resolution);
}

/* True if the block's own level of detail has done for it. */
static bool paint_from_lod(const lp_store_query *query, const lp_track_stream *source,
                           const lp_ref *ref) {
    lp_workspace *work = query->work;
    if (ref->offset == LP_STILL_OPEN_OFFSET ||
        !is_fine_enough(query, ref, lp_lod_resolution(ref->first_time, ref->last_time)))
        return false;
    lp_cached *overview = lp_fetch_overview(work, source, ref);
    if (!overview)
        return false;
    lp_input stored = lp_input_of(overview->lod.bytes, overview->lod.size);
    bool serves = stored.left && is_fine_enough(query, ref, lp_stored_resolution(stored));
    if (serves && !lp_lod_add_stored(&work->lod, stored, &source->file->ids))
        lp_report_damage(work->trace, source->file,
                         &(lp_damage){ref->offset, 0, lp_header_of(source, ref)});
    lp_cache_release(&work->trace->cache, overview);
    return serves;
}

static void paint(lp_store_query *query, const lp_track_stream *source) {
    lp_walk walk = {.source = source};
    for (lp_ref ref; lp_walk_next(&walk, query, &ref);) {
        if (ref.count == 0 || paint_from_lod(query, source, &ref))
            continue;
        if (ref.level) {
            lp_walk_descend(&walk, query, &ref);
            continue;
        }
        const lp_zone_block *block = lp_fetch_zones(query->work, source, &ref, true);
        if (block)
            lp_lod_add_zones(&query->work->lod, block);
    }
    lp_walk_free(&walk);
}

/* Sifted blocks are not cached, but a query of a deep track needs more than the cache would hold.
 */
static bool shows_few_rows(const lp_track_stream *source, lp_depths depths) {
    const unsigned fewest_hidden = 64;
    lp_stream_room room;
    return lp_stream_of(source, &room)->rows >=
           (uint64_t)depths.end - LP_MIN(depths.first, depths.end) + fewest_hidden;
}

void lp_store_tile(lapse_trace *trace, lapse_id track, int64_t from, int64_t to, int64_t resolution,
                   lp_depths depths, void (*visit)(void *context, const lp_span *span),
                   void *context) {
    lp_store_query query;
    if (track == 0 || !lp_query_start(&query, trace, LP_FAMILY_ZONES, track, from, to))
        return;
    query.work->unpacker.detail = LP_NOTES_BUT_TEXTS;
    lp_lod *lod = &query.work->lod;
    lp_lod_begin(lod, resolution, query.from, query.to);
    lod->first_depth = depths.first;
    lod->end_depth = depths.end;
    lp_zone_filter zone_filter = {.first_depth = depths.first, .end_depth = depths.end};
    if (query.source_count && shows_few_rows(query.sources, depths))
        query.work->unpacker.zone_filter = &zone_filter;
    if (query.source_count)
        paint(&query, query.sources);
    if (!lp_lod_finish(lod))
        lp_report_out_of_memory(trace);
    for (size_t i = 0; i < lod->count; i++) {
        const lp_mark *mark = &lod->marks[i];
        const char *name = mark->name_size ? (const char *)lod->names.bytes + mark->name_at : "";
        lp_span span = {.begin = lp_trace_time(query.clock, mark->begin),
                        .end = lp_trace_time(query.clock, mark->end),
                        .count = mark->count,
                        .site = mark->site,
                        .color = mark->color,
                        .name = {name, mark->name_size},
                        .depth = mark->depth,
                        .flags = mark->flags};
        visit(context, &span);
    }
    lp_query_end(&query);
}
