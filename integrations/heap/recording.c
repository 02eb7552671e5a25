/* Writing allocations and frees.
 *
 * Their exact times would be nine tenths of the file. But readers pair them by address, so the
 * order between threads must be exact. A thread therefore takes a lease, and gives all its events
 * the time at which that began. The lease ends after LAPSE_HEAP_RESOLUTION, when the thread writes
 * anything else, at a new frame, and when another thread allocates or frees. */
#include "heap.h"

/* A thread that lost its lease waits for this part of one before it takes another, so that threads
 * which allocate side by side only read the word that they share. */
#define PAUSES_PER_LEASE 16

static struct { __attribute__((aligned(128))) const lp_thread *holder; } lease;

static LP_PER_THREAD struct {
    uint64_t since, length;        /* in ticks */
    uint64_t cursor, gate, frames; /* as they must stay */
    bool has_lease;
    const void *latest; /* the block of its last call, if that allocated */
} own;

static lapse_id heap_pool;

lapse_id lp_heap_pool(lapse_id *known, const char *name, uint16_t flags, uint32_t sample_bytes) {
    lapse_id id = LP_ACQUIRE(known); /* pairs with the release below */
    if (LP_RARELY(!id)) {
        lapse_site content = {.name = name, .line = sample_bytes, .flags = flags};
        const lp_record *record = lp_define(LP_RECORD_MEMORY_POOL, &content);
        id = record ? record->site.id : 0;
        LP_RELEASE(known, id);
    }
    return id;
}

/* Another thread reads the clock and then the holder, and this one writes the holder and then reads
 * the clock. So that thread's time is the earlier, or else it ends this lease. */
static LP_OUT_OF_LINE uint64_t take_lease(const lp_thread *thread, uint64_t now) {
    const lp_pool *pool = lp_pool_of(thread);
    if (now - own.since >= own.length)
        own.length = (uint64_t)(lp_ticks_per_ns(pool) * (double)pool->settings.heap_resolution_ns);
    own.has_lease = true;
    own.gate = LP_PEEK(&pool->gate);
    own.frames = LP_PEEK(&pool->main_frames.count);
    (void)LP_EXCHANGE(&lease.holder, thread);
    return own.since = lp_pool_ordered_ticks(pool);
}

static inline uint64_t time_of_event(const lp_thread *thread) {
    const lp_pool *pool = lp_pool_of(thread);
    if (own.has_lease && LP_PEEK(&lease.holder) == thread &&
        own.cursor == LP_PEEK(&thread->hot.cursor) && own.gate == LP_PEEK(&pool->gate) &&
        own.frames == LP_PEEK(&pool->main_frames.count) &&
        lp_pool_ticks(pool) - own.since < own.length)
        return own.since;
    uint64_t now = lp_pool_ordered_ticks(pool);
    if (!pool->settings.heap_resolution_ns)
        return now;
    lp_fence_counter(); /* pairs with the exchange in take_lease */
    const lp_thread *holder = LP_PEEK(&lease.holder);
    if (holder == thread)
        return take_lease(thread, now);
    if (own.has_lease)
        own.since = now;
    own.has_lease = false;
    if (now - own.since >= own.length / PAUSES_PER_LEASE)
        return take_lease(thread, now);
    if (holder)
        (void)LP_EXCHANGE(&lease.holder, NULL);
    return now;
}

static inline lp_entry new_heap_event(const lp_thread *thread, lapse_event_type type,
                                      const void *block, uint64_t ticks) {
    lapse_id pool =
        lp_heap_pool(&heap_pool, "heap", 0, lp_pool_of(thread)->settings.heap_sample_bytes);
    lp_entry entry = lp_new_event(type, pool, ticks);
    entry.flags = LAPSE_MEMORY_IS_AUTOMATIC;
    lp_add_field(&entry, (uintptr_t)block);
    return entry;
}

void *lp_record_allocation(void *block, size_t size, const void *from) {
    lp_thread *thread = block && !lp_is_inner_call(from) ? lp_preload_thread() : NULL;
    if (!thread)
        return block;
    own.latest = block;
    uint32_t mean_bytes = lp_pool_of(thread)->settings.heap_sample_bytes;
    if (mean_bytes && !lp_sample_allocation(block, size, mean_bytes))
        return block;
    lp_entry entry = new_heap_event(thread, LAPSE_EVENT_ALLOCATE, block, time_of_event(thread));
    lp_add_field(&entry, size);
    lp_write_with_stack(thread, &entry, UINT32_MAX, from);
    own.cursor = LP_PEEK(&thread->hot.cursor);
    return block;
}

static inline lp_pending_free begin_free(void *block, const void *from) {
    lp_pending_free pending = {.block = block};
    if (!block || lp_is_inner_call(from))
        return pending;
    pending.was_sampled = lp_sample_free(block);
    pending.was_latest = own.latest == block;
    own.latest = NULL;
    lp_thread *thread = lp_preload_thread();
    if (thread && (pending.was_sampled || !lp_pool_of(thread)->settings.heap_sample_bytes)) {
        pending.thread = thread;
        pending.ticks = time_of_event(thread);
    }
    return pending;
}

static inline void write_free(const lp_pending_free *pending) {
    lp_thread *thread = pending->thread;
    if (!thread)
        return;
    lp_entry entry = new_heap_event(thread, LAPSE_EVENT_FREE, pending->block, pending->ticks);
    entry.flags |= pending->was_sampled && pending->was_latest ? LAPSE_MEMORY_WAS_LATEST : 0;
    if (!lp_usual_thread() || !lp_write_quickly(thread, &entry))
        lp_write(thread, &entry, LP_AN_EVENT);
    own.cursor = LP_PEEK(&thread->hot.cursor);
}

void lp_record_free(void *block, const void *from) {
    lp_pending_free pending = begin_free(block, from);
    write_free(&pending);
}

lp_pending_free lp_begin_reallocation(void *block, const void *from) {
    return begin_free(block, from);
}

void *lp_record_reallocation(const lp_pending_free *old, void *block, size_t size,
                             const void *from) {
    if (block || !size)
        write_free(old);
    else if (old->was_sampled)
        lp_sample_again(old->block);
    return lp_record_allocation(block, size, from);
}
