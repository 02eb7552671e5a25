#include "locks.h"

#define WAITER_COUNT 0xffffu

LP_PER_THREAD struct lp_noted_holds lp_holds;
lp_waiters *lp_waiter_table;

/* Those who waited are not in a forked child. A table that loses the race stays unused. */
static lp_waiters *get_table(void) {
    const size_t size = sizeof(lp_waiters) << LP_WAITER_BITS;
    lp_waiters *table = LP_LOAD(&lp_waiter_table);
    if (!table)
        LP_REPLACE(&lp_waiter_table, &table, (lp_waiters *)lp_os_map_wiped_on_fork(size));
    return LP_LOAD(&lp_waiter_table);
}

lp_waiters *lp_add_waiter(const void *lock) {
    lp_waiters *table = get_table();
    if (!table)
        return NULL;
    lp_waiters *waiters = lp_waiters_in(table, lock);
    const uint64_t address = (uintptr_t)lock << 16;
    uint64_t before = LP_LOAD(&waiters->count), after;
    do {
        bool is_alone = !before || (before & ~(uint64_t)WAITER_COUNT) == address;
        after = (is_alone ? address : 0) | ((before & WAITER_COUNT) + 1);
    } while (!LP_REPLACE(&waiters->count, &before, after));
    return waiters;
}

void lp_remove_waiter(lp_waiters *waiters) {
    uint64_t before = LP_LOAD(&waiters->count);
    while (!LP_REPLACE(&waiters->count, &before, (before & WAITER_COUNT) > 1 ? before - 1 : 0))
        continue;
}

void lp_forget_hold(lp_noted_hold *hold) {
    const lp_noted_hold *end = &lp_holds.all[--lp_holds.count];
    for (; hold < end; hold++)
        hold[0] = hold[1];
}

lp_thread *lp_thread_for_wait(void) {
    lp_thread *thread = lp_preload_thread();
    return thread && !thread->is_in_reported_wait ? thread : NULL;
}

static lp_entry new_lock_event(lapse_event_type type, lapse_id kind, const void *lock,
                               unsigned flags, uint64_t ticks) {
    lp_entry entry = lp_new_event(type, kind, ticks);
    entry.flags = flags;
    lp_add_field(&entry, (uintptr_t)lock);
    return entry;
}

lp_lock_wait lp_begin_lock_wait(const void *lock, lp_lock_type type, unsigned mode,
                                const int *owner, const void *from) {
    lp_thread *thread = lp_thread_for_wait();
    lp_lock_wait wait = {lock, mode, 0, thread ? lp_add_waiter(lock) : NULL};
    if (!wait.waiters)
        return wait;
    uint64_t ticks = lp_pool_ticks(lp_pool_of(thread));
    int holder = owner ? LP_PEEK(owner) : 0;
    wait.kind = lp_kind_of_lock(lock, type, from);
    lp_entry entry = new_lock_event(LAPSE_EVENT_LOCK_WAIT, wait.kind, lock, mode, ticks);
    lp_add_field(&entry, (uint64_t)LP_MAX(holder, 0));
    lp_write_with_stack(thread, &entry, UINT32_MAX, from);
    return wait;
}

int lp_end_lock_wait(const lp_lock_wait *wait, int error) {
    if (!wait->waiters)
        return lp_note_attempt(wait->lock, wait->mode, error);
    lp_thread *thread = lp_preload_thread();
    if (thread) {
        uint64_t ticks = lp_pool_ordered_ticks(lp_pool_of(thread));
        lp_entry entry = new_lock_event(lp_is_obtained(error) ? LAPSE_EVENT_LOCK_OBTAIN
                                                              : LAPSE_EVENT_LOCK_GIVE_UP,
                                        wait->kind, wait->lock, wait->mode, ticks);
        lp_write(thread, &entry, LP_AN_EVENT);
        if (lp_is_obtained(error))
            lp_note_hold(wait->lock, wait->mode, ticks, true);
    }
    lp_remove_waiter(wait->waiters);
    return error;
}

lp_lock_release lp_begin_lock_release(const void *lock) {
    lp_noted_hold *noted = lp_find_hold(lock);
    lp_lock_release release = {.hold = noted ? *noted : (lp_noted_hold){.lock = lock}};
    if (noted)
        lp_forget_hold(noted);
    release.is_contended = release.hold.was_awaited || lp_waiters_for(lock);
    if (release.is_contended || release.hold.condition)
        release.thread = lp_preload_thread();
    if (release.thread)
        release.ticks = lp_pool_ticks(lp_pool_of(release.thread));
    return release;
}

lp_entry lp_new_condition_event(lapse_event_type type, const void *condition, unsigned flags,
                                uint64_t ticks, const void *from) {
    return new_lock_event(type, lp_kind_of_lock(condition, LP_CONDITION, from), condition, flags,
                          ticks);
}

void lp_write_notification(lp_thread *thread, const void *condition, unsigned flags, uint64_t ticks,
                           const void *from) {
    lp_entry entry =
        lp_new_condition_event(LAPSE_EVENT_CONDITION_NOTIFY, condition, flags, ticks, from);
    lp_write_with_stack(thread, &entry, UINT32_MAX, from);
}

/* 0 if the hold was not noted. The clock's rate is measured anew whenever its age has doubled. */
static uint64_t length_of_hold(const lp_lock_release *release) {
    static LP_PER_THREAD uint64_t measure_again_at;
    static LP_PER_THREAD double ticks_per_ns;
    const lp_pool *pool = lp_pool_of(release->thread);
    if (release->ticks >= measure_again_at) {
        ticks_per_ns = lp_ticks_per_ns(pool);
        measure_again_at = 2 * release->ticks - pool->start_ticks;
    }
    uint64_t since = LP_MIN(LP_MAX(release->hold.since, pool->start_ticks), release->ticks);
    return release->hold.since ? (uint64_t)((double)(release->ticks - since) / ticks_per_ns) : 0;
}

void lp_end_lock_release(const lp_lock_release *release, lp_lock_type type, const void *from) {
    const lp_noted_hold *hold = &release->hold;
    if (!release->thread)
        return;
    if (hold->condition)
        lp_write_notification(release->thread, hold->condition, hold->notify_flags, release->ticks,
                              from);
    if (!release->is_contended)
        return;
    lp_entry entry = new_lock_event(
        LAPSE_EVENT_LOCK_RELEASE, lp_kind_of_lock(hold->lock, type, from), hold->lock,
        hold->mode | (hold->was_awaited ? 0 : LAPSE_LOCK_UNANNOUNCED), release->ticks);
    lp_add_field(&entry, hold->was_awaited ? 0 : length_of_hold(release));
    lp_write_with_stack(release->thread, &entry, UINT32_MAX, from);
}
