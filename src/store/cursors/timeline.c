/* What a timeline shows of a track. Each part of the range comes from the highest node whose
 * level of detail is fine enough, so zones are unpacked only where a block is wider than 128
 * pixels, or too deep to have one. Where that comes to many blocks, several cores share them. */
#include "store/cursors/walk.h"
#include "store/damage.h"

#include <stdlib.h>

#define MOST_SHARES 8
#define FEWEST_ZONES_IN_SHARE 100000

/* A coarse level of detail still serves a range that lies well before the block: only zones longer
 * than its resolution reach back that far, and it has those exactly. */
static bool is_fine_enough(const lp_store_query *query, const lp_ref *ref, int64_t resolution) {
    return resolution <= query->work->lod.resolution ||
           (query->to < ref->first_time &&
            lp_clamp_time(query->to) - ref->first_time < -resolution);
}

/* The block's own level of detail if that serves, to be released to the cache; or null. */
static lp_cached *fetch_fine_lod(const lp_store_query *query, const lp_ref *ref) {
    if (ref->offset == LP_STILL_OPEN_OFFSET ||
        !is_fine_enough(query, ref, lp_lod_resolution(ref->first_time, ref->last_time)))
        return NULL;
    lp_cached *overview = lp_fetch_overview(query->work, query->sources, ref);
    if (!overview)
        return NULL;
    lp_input stored = lp_input_of(overview->lod.bytes, overview->lod.size);
    if (stored.left && is_fine_enough(query, ref, lp_stored_resolution(stored)))
        return overview;
    lp_cache_release(&query->work->trace->cache, overview);
    return NULL;
}

/* It is a leaf, or a node whose level of detail serves. */
static void paint_block(const lp_store_query *query, const lp_ref *ref) {
    lp_workspace *work = query->work;
    const lp_track_stream *source = query->sources;
    lp_cached *overview = fetch_fine_lod(query, ref);
    if (overview &&
        !lp_lod_add_stored(&work->lod, lp_input_of(overview->lod.bytes, overview->lod.size),
                           &source->file->ids))
        lp_report_damage(work->trace, source->file,
                         &(lp_damage){ref->offset, 0, lp_header_of(source, ref)});
    const lp_zone_block *block =
        overview || ref->level ? NULL : lp_fetch_zones(work, source, ref, true);
    if (block)
        lp_lod_add_zones(&work->lod, block);
    lp_cache_release(&work->trace->cache, overview);
}

/* Successive blocks, which one thread paints into its own level of detail. */
typedef struct share {
    lp_store_query query;
    const lp_ref *first, *end;
    lp_os_worker thread;
    bool has_thread;
} share;

static void *paint_share(void *context) {
    share *self = context;
    for (const lp_ref *ref = self->first; ref < self->end; ref++)
        paint_block(&self->query, ref);
    return NULL;
}

/* Gives it a workspace that is set up like the query's own. */
static bool start_share(share *self, const lp_store_query *query) {
    const lp_workspace *like = query->work;
    lp_workspace *work = lp_workspace_take(like->trace);
    if (!work)
        return false;
    work->unpacker.detail = like->unpacker.detail;
    work->unpacker.zone_filter = like->unpacker.zone_filter;
    lp_lod_begin(&work->lod, like->lod.resolution, like->lod.from, like->lod.to);
    work->lod.first_depth = like->lod.first_depth;
    work->lod.end_depth = like->lod.end_depth;
    self->query.work = work;
    if (lp_os_start_worker(&self->thread, paint_share, self) == 0)
        return true;
    lp_workspace_return(work);
    self->query.work = query->work;
    return false;
}

static void paint_in_shares(lp_store_query *query, const lp_ref *refs, size_t count, size_t parts) {
    share shares[MOST_SHARES];
    for (size_t i = 0; i < parts; i++) {
        shares[i] =
            (share){*query, refs + count * i / parts, .end = refs + count * (i + 1) / parts};
        shares[i].has_thread = i > 0 && start_share(&shares[i], query);
    }
    for (share *each = shares; each < shares + parts; each++) {
        if (!each->has_thread) {
            paint_share(each);
            continue;
        }
        lp_os_join(each->thread);
        query->work->lod.failed |= !lp_lod_finish(&each->query.work->lod);
        lp_lod_add_lod(&query->work->lod, &each->query.work->lod);
        lp_query_end(&each->query);
    }
}

static void paint(lp_store_query *query) {
    lp_walk walk = {.source = query->sources};
    lp_ref *refs = NULL;
    size_t count = 0, capacity = 0;
    uint64_t zones_in_leaves = 0;
    for (lp_ref ref; lp_walk_next(&walk, query, &ref);) {
        if (ref.count == 0)
            continue;
        lp_cached *overview = ref.level ? fetch_fine_lod(query, &ref) : NULL;
        if (ref.level && !overview) {
            lp_walk_descend(&walk, query, &ref);
        } else if (LP_RESERVE(refs, capacity, count + 1)) {
            refs[count++] = ref;
            zones_in_leaves += ref.level ? 0 : ref.count;
        } else {
            query->work->lod.failed = true;
        }
        lp_cache_release(&query->work->trace->cache, overview);
    }
    lp_walk_free(&walk);
    size_t parts = (size_t)LP_MIN(zones_in_leaves / FEWEST_ZONES_IN_SHARE, MOST_SHARES);
    if (count)
        paint_in_shares(query, refs, count,
                        parts > 1 ? LP_MAX(LP_MIN(parts, lp_os_core_count()), 1) : 1);
    free(refs);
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
        paint(&query);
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
