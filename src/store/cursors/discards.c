#include "store/cursors/discards.h"

double lp_share_of_discards(const lp_store_query *query, const lp_zone_block *block) {
    int64_t from = LP_MAX(block->discards_from, query->from);
    int64_t to = LP_MIN(block->discards_to, query->to);
    if (from > to)
        return 0;
    return ((double)(to - from) + 1) / ((double)(block->discards_to - block->discards_from) + 1);
}

bool lp_scale_discards(lp_discards *row, double share) {
    if (share >= 1)
        return true;
    bool is_of_parents = row->count == 0;
    row->count = (uint64_t)((double)row->count * share + 0.5);
    row->total_ns = (int64_t)((double)row->total_ns * share);
    return is_of_parents ? row->total_ns != 0 : row->count != 0;
}

typedef void block_visitor(void *context, const lp_steps *block);

static void visit_leaf(const lp_store_query *query, const lp_track_stream *source,
                       const lp_ref *leaf, block_visitor *visit, void *context) {
    lp_zone_block *block = lp_fetch_discards(query->work, source, leaf);
    if (!block || block->discard_count == 0)
        return;
    double share = lp_share_of_discards(query, block);
    uint32_t count = 0;
    for (size_t i = 0; i < block->discard_count; i++)
        if (lp_scale_discards(&block->discards[i], share))
            block->discards[count++] = block->discards[i];
    if (count == 0)
        return;
    lp_steps steps = {
        .track = source->track,
        .discards = block->discards,
        .discard_count = count,
        .discards_from = lp_trace_time(query->clock, LP_MAX(block->discards_from, query->from)),
        .discards_to = lp_trace_time(query->clock, LP_MIN(block->discards_to, query->to))};
    visit(context, &steps);
}

void lp_store_discard_blocks(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                             block_visitor *visit, void *context) {
    lp_store_query query;
    if (!lp_query_start(&query, trace, LP_FAMILY_ZONES, track, from, to))
        return;
    for (size_t i = 0; i < query.source_count; i++) {
        lp_walk walk = {.source = &query.sources[i]};
        for (lp_ref ref; lp_walk_next(&walk, &query, &ref);) {
            if (ref.has_discards && ref.level)
                lp_walk_descend(&walk, &query, &ref);
            else if (ref.has_discards)
                visit_leaf(&query, walk.source, &ref, visit, context);
        }
        lp_walk_free(&walk);
    }
    lp_query_end(&query);
}

typedef struct row_visitor {
    void (*visit)(void *context, lapse_id track, const lp_discards *discards);
    void *context;
} row_visitor;

static void visit_rows(void *context, const lp_steps *block) {
    const row_visitor *visitor = context;
    for (uint32_t i = 0; i < block->discard_count; i++)
        visitor->visit(visitor->context, block->track, &block->discards[i]);
}

void lp_store_discards(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                       void (*visit)(void *context, lapse_id track, const lp_discards *discards),
                       void *context) {
    row_visitor visitor = {visit, context};
    lp_store_discard_blocks(trace, track, from, to, visit_rows, &visitor);
}
