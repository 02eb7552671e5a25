#include "pool.h"

#include <assert.h>

static_assert(sizeof(lp_pool) <= LP_INDEX_AT, "the header overlaps the index");
static_assert(sizeof(lp_thread_slot) <= LP_SLOT_HEADER_WORDS * sizeof(uint64_t),
              "a slot's header overlaps its buffers");

lp_record *lp_pool_record(lp_pool *pool, lapse_id id, lp_record_kind kind) {
    if (id >= LP_MAX_RECORDS || id > LP_PEEK(&pool->last_record))
        return NULL;
    /* Pairs with the exchange in lp_define that publishes the finished record. */
    size_t offset = LP_LOAD((uint32_t *)lp_pool_at(pool, LP_INDEX_AT) + id);
    if (!offset || offset % sizeof(uint64_t) || offset > LP_RECORD_BYTES - sizeof(lp_record))
        return NULL;
    lp_record *record = (lp_record *)lp_pool_at(pool, LP_RECORDS_AT + offset);
    if (record->kind != (uint32_t)kind)
        return NULL;
    size_t strings = (size_t)record->sizes[0] + record->sizes[1] + record->sizes[2] + 3;
    bool fits = offset + sizeof *record + strings <= LP_RECORD_BYTES;
    return fits && lp_record_name(record)[strings - 1] == '\0' ? record : NULL;
}

/* An interrupt between the readings would skew every time near it, so the tightest try counts. */
void lp_pool_pair_clocks(const lp_pool *pool, uint64_t *ticks, int64_t *ns) {
    if (pool->clock != LP_CLOCK_COUNTER) {
        *ticks = lp_pool_ticks(pool);
        *ns = (int64_t)*ticks;
        return;
    }
    uint64_t tightest = 0;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = lp_pool_ordered_ticks(pool);
        int64_t now = lp_os_monotonic_ns();
        uint64_t width = lp_pool_ordered_ticks(pool) - before;
        if (attempt == 0 || width < tightest) {
            tightest = width;
            *ticks = before + width / 2;
            *ns = now;
        }
    }
    lp_fence_counter();
}

static uint64_t changed_stack(uint64_t top, uint64_t start) {
    return ((top >> 32) + 1) << 32 | start;
}

/* Last in, first out: the chunks in use stay few, and in the cache. */
uint32_t lp_pool_take_chunk(lp_pool *pool) {
    uint64_t top = LP_LOAD(&pool->free_chunks);
    while ((uint32_t)top) {
        uint32_t start = (uint32_t)top;
        /* Pairs with the swap in the client's install_buffer. The drain lies between the two,
         * but in another process a race detector does not see it. */
        uint32_t next = (uint32_t)LP_ACQUIRE(lp_buffer_link(pool, start));
        if (LP_REPLACE(&pool->free_chunks, &top, changed_stack(top, next)))
            return start;
    }
    return 0;
}

void lp_pool_return_chunk(lp_pool *pool, uint32_t start) {
    uint64_t top = LP_LOAD(&pool->free_chunks);
    do
        LP_POKE(lp_buffer_link(pool, start), (uint32_t)top);
    while (!LP_REPLACE(&pool->free_chunks, &top, changed_stack(top, start)));
}

void lp_pool_wake_drain(lp_pool *pool) {
    LP_ADD(&pool->wake_ups, 1);
    lp_os_wake(&pool->wake_ups);
}

bool lp_take_loss(lp_loss *counted, lp_loss *taken) {
    if (!LP_PEEK(&counted->zones) && !LP_PEEK(&counted->events))
        return false;
    taken->zones = LP_EXCHANGE(&counted->zones, 0);
    taken->events = LP_EXCHANGE(&counted->events, 0);
    taken->to = LP_PEEK(&counted->to);
    taken->from = LP_EXCHANGE(&counted->from, 0);
    if (!taken->from || taken->from > taken->to)
        taken->from = taken->to;
    return taken->zones || taken->events;
}

/* The clock is read between seeing the old state and replacing it, so that the log's times are in
 * the order of its changes. */
void lp_pool_set_suspended(lp_pool *pool, bool suspended, uint64_t ticks) {
    uint64_t gate = LP_LOAD(&pool->gate);
    while (((gate & LP_GATE_SUSPENDED) != 0) != suspended) {
        uint64_t moment = ticks ? ticks : lp_pool_ordered_ticks(pool);
        uint64_t changed = (gate ^ LP_GATE_SUSPENDED) + ((uint64_t)1 << 32);
        if (LP_REPLACE(&pool->gate, &gate, changed)) {
            uint32_t change = (uint32_t)(changed >> 32);
            LP_POKE(&pool->suspend_log[change % LP_SUSPEND_LOG].ticks, moment);
            /* Pairs with the acquire in lp_source_follow_suspensions. */
            LP_RELEASE(&pool->suspend_log[change % LP_SUSPEND_LOG].change, change);
            return;
        }
    }
}

void lp_pool_toggle(lp_pool *pool, bool by_recorder) {
    int64_t now = lp_os_monotonic_ns();
    LP_EXCHANGE(&pool->toggled_ns[by_recorder], now);
    int64_t other = LP_LOAD(&pool->toggled_ns[!by_recorder]);
    if (other && now - other < 100 * LP_MILLISECOND) {
        /* If each sees the other's mark, only one of them can take the recorder's. */
        if (LP_EXCHANGE(&pool->toggled_ns[1], 0)) {
            LP_EXCHANGE(&pool->toggled_ns[0], 0);
            return;
        }
    }
    lp_pool_set_suspended(pool, !(LP_LOAD(&pool->gate) & LP_GATE_SUSPENDED), 0);
}
