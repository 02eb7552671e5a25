/* What a timeline shows of a track. Each part of the range comes from the highest node whose
 * picture is fine enough, so zones are unpacked only where a block is wider than 128 pixels. */
#include "damage.h"
#include "walk.h"

/* A coarse picture still serves a range that lies well before the block: only zones longer than
 * its resolution reach back that far, and it has those exactly. */
static bool is_fine_enough(const lp_store_query *query, const lp_ref *ref, int64_t resolution) {
    return resolution <= query->work->picture.resolution ||
           (query->to < ref->first_time &&
            lp_clamp_time(query->to) - ref->first_time < -resolution);
}

/* True if the block's own picture has done for it. */
static bool paint_from_picture(const lp_store_query *query, const lp_source *source,
                               const lp_ref *ref) {
    lp_workspace *work = query->work;
    if (ref->offset == LP_STILL_OPEN_OFFSET ||
        !is_fine_enough(query, ref, lp_picture_resolution(ref->first_time, ref->last_time)))
        return false;
    lp_cached *overview = lp_fetch_overview(work, source, ref);
    if (!overview)
        return false;
    lp_input stored = lp_input_of(overview->picture.bytes, overview->picture.size);
    bool serves = stored.left && is_fine_enough(query, ref, lp_stored_resolution(stored));
    if (serves && !lp_picture_add_stored(&work->picture, stored, &source->file->ids))
        lp_report_damage(work->trace, source->file,
                         &(lp_damage){ref->offset, 0, lp_header_of(source, ref)});
    lp_cache_release(&work->trace->cache, overview);
    return serves;
}

static void paint(lp_store_query *query, const lp_source *source) {
    lp_walk walk = {.source = source};
    for (lp_ref ref; lp_walk_next(&walk, query, &ref);) {
        if (ref.count == 0 || paint_from_picture(query, source, &ref))
            continue;
        if (ref.level) {
            lp_walk_descend(&walk, query, &ref);
            continue;
        }
        const lp_zone_block *block = lp_fetch_zones(query->work, source, &ref, true);
        if (block)
            lp_picture_add_zones(&query->work->picture, block);
    }
    lp_walk_free(&walk);
}

/* Sifted blocks are not cached, but a query of a deep track needs more than the cache would hold.
 */
static bool shows_few_rows(const lp_source *source, lp_depths depths) {
    const unsigned fewest_hidden = 64;
    lp_stream_room room;
    return lp_stream_of(source, &room)->rows >=
           (uint64_t)depths.end - LP_MIN(depths.first, depths.end) + fewest_hidden;
}

void lp_store_picture(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                      int64_t resolution, lp_depths depths,
                      void (*visit)(void *context, const lp_span *span), void *context) {
    lp_store_query query;
    if (track == 0 || !lp_query_start(&query, trace, LP_FAMILY_ZONES, track, from, to))
        return;
    query.work->unpacker.detail = LP_NOTES_BUT_TEXTS;
    lp_picture *picture = &query.work->picture;
    lp_picture_begin(picture, resolution, query.from, query.to);
    picture->first_depth = depths.first;
    picture->end_depth = depths.end;
    lp_sieve sieve = {.first_depth = depths.first, .end_depth = depths.end};
    if (query.source_count && shows_few_rows(query.sources, depths))
        query.work->unpacker.sieve = &sieve;
    if (query.source_count)
        paint(&query, query.sources);
    if (!lp_picture_finish(picture))
        lp_report_out_of_memory(trace);
    for (size_t i = 0; i < picture->count; i++) {
        const lp_mark *mark = &picture->marks[i];
        const char *name =
            mark->name_size ? (const char *)picture->names.bytes + mark->name_at : "";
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
