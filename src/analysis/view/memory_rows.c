#include "analysis/memory.h"
#include "analysis/view/rows.h"

#include <stdlib.h>

typedef struct pool_usage {
    lapse_id pool;
    uint64_t bytes;
} pool_usage;

typedef struct usage {
    lp_records pools;
    lp_digest *digest;
    bool failed;
} usage;

static void add_point(void *context, int64_t time, const lp_allocation *allocation, bool in_use) {
    usage *state = context;
    pool_usage *pool = lp_records_get(&state->pools, &allocation->pool);
    if (pool)
        pool->bytes += in_use ? allocation->size : 0 - allocation->size;
    state->failed |= !pool || !lp_digest_add(state->digest, pool->pool,
                                             &(lp_item){time, time, .low = (double)pool->bytes,
                                                        .high = (double)pool->bytes});
}

/* The cursor cannot pause, so nothing settles and all is done as the tail. */
static bool replay(lp_digest *digest, void *context, int64_t until, uint64_t *events) {
    (void)context;
    *events = 0;
    if (until != INT64_MAX)
        return true;
    usage state = {LP_RECORDS_OF(lapse_id, pool_usage), digest, false};
    lp_allocation_cursor *cursor =
        lp_allocations_open((lapse_trace *)lp_digest_trace(digest), &LP_FILTER_ALL, NULL);
    if (cursor)
        lp_allocations_watch_usage(cursor, add_point, &state);
    while (cursor && !state.failed && lp_allocations_next(cursor))
        continue;
    lp_records_free(&state.pools);
    return lp_allocations_close(cursor) && !state.failed;
}

const lp_digest_kind lp_memory_digest = {.family = LAPSE_FAMILY_MEMORY, .replay = replay};
