/* How long open zones have been in their children up to a moment: what a block says of the zones
 * that are open at its start, plus the children that end in it by then. */
#include "store/cursors/walk.h"

typedef struct moment {
    const lapse_zone *stack;
    size_t depth;
    int64_t time;
    int64_t *child_ns;
} moment;

/* False once the block has gone past the moment. */
static bool add_block(const moment *at, const lp_zone_block *block, const lp_file_clock *clock) {
    for (size_t depth = 0; depth < LP_MIN(at->depth, block->inherited.depth); depth++) {
        const lp_open_zone *open = &block->inherited.zones[depth];
        if (lp_trace_time(clock, open->begin) == at->stack[depth].begin)
            at->child_ns[depth] = lp_trace_duration(clock, open->child_ns);
    }
    for (const lp_ended_zone *zone = block->zones; zone < block->zones + block->zone_count;
         zone++) {
        int64_t begin = lp_trace_time(clock, zone->begin), end = lp_trace_time(clock, zone->end);
        /* A lane goes back in time, so this may be a block from before the stack's. */
        if (end > at->time)
            return end > at->stack[at->depth - 1].end;
        size_t parent = (size_t)zone->place.depth - 1;
        if (parent < at->depth && begin >= at->stack[parent].begin)
            at->child_ns[parent] = lp_wrapping_add(at->child_ns[parent], end - begin);
    }
    return true;
}

void lp_store_child_time(lapse_trace *trace, const lapse_zone *stack, size_t depth, int64_t time,
                         int64_t *child_ns) {
    memset(child_ns, 0, depth * sizeof *child_ns);
    lp_store_query query;
    if (depth == 0 || !lp_query_start(&query, trace, LP_FAMILY_ZONES, stack[depth - 1].track, time,
                                      stack[depth - 1].end))
        return;
    const moment at = {stack, depth, time, child_ns};
    lp_walk walk = {.source = query.sources};
    for (lp_ref leaf; query.source_count && lp_walk_next_leaf(&walk, &query, &leaf);) {
        const lp_zone_block *block = lp_fetch_zones(query.work, walk.source, &leaf, true);
        if (block && !add_block(&at, block, query.clock))
            break;
    }
    lp_walk_free(&walk);
    lp_query_end(&query);
}
