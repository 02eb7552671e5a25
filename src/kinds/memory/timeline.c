/* A row for each memory pool. low, high: the bytes in use. */
#include "kinds/memory/memory.h"
#include "query/timeline/event_index.h"

#include <stdlib.h>

typedef struct pool_usage {
    lapse_id pool;
    uint64_t bytes;
} pool_usage;

typedef struct usage_replay {
    lp_allocation_cursor *cursor;
    lp_records pools;
    lp_event_index *event_index;
    bool failed;
} usage_replay;

static void destroy(void *context) {
    usage_replay *state = context;
    lp_allocations_close(state->cursor);
    lp_records_free(&state->pools);
    free(state);
}

/* Takes over the cursor, which may be null. */
static usage_replay *create_on(lp_allocation_cursor *cursor) {
    usage_replay *state = cursor ? malloc(sizeof *state) : NULL;
    if (state)
        *state = (usage_replay){.cursor = cursor, .pools = LP_RECORDS_OF(lapse_id, pool_usage)};
    else
        lp_allocations_close(cursor);
    return state;
}

static void *create(lapse_trace *trace) {
    return create_on(lp_allocations_create(trace, &LP_FILTER_ALL, NULL));
}

static void *copy(const void *context) {
    const usage_replay *original = context;
    usage_replay *state = create_on(lp_allocations_copy(original->cursor));
    if (state && !lp_records_copy(&state->pools, &original->pools)) {
        destroy(state);
        return NULL;
    }
    return state;
}

static void add_point(void *context, int64_t time, const lp_allocation *allocation, bool in_use) {
    usage_replay *state = context;
    pool_usage *pool = lp_records_get(&state->pools, &allocation->pool);
    if (pool)
        pool->bytes += in_use ? allocation->size : 0 - allocation->size;
    state->failed |= !pool || !lp_event_index_add(state->event_index, pool->pool,
                                                  &(lp_item){time, time, .low = (double)pool->bytes,
                                                             .high = (double)pool->bytes});
}

static bool replay(lp_event_index *event_index, void *context, int64_t until, lp_step *step) {
    usage_replay *state = context;
    state->event_index = event_index;
    lp_allocations_watch_usage(state->cursor, add_point, state);
    lp_allocations_step_to(state->cursor, until);
    while (!state->failed && lp_allocations_next(state->cursor))
        continue;
    return lp_allocations_get_step(state->cursor, step) && !state->failed;
}

const lp_event_indexer lp_memory_rows = {.family = LAPSE_FAMILY_MEMORY,
                                         .replay = replay,
                                         .create = create,
                                         .copy = copy,
                                         .destroy = destroy,
                                         .is_stored = true};
