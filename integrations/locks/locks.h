/* liblapse-locks.so, which `lapse record --locks` puts into every program.
 *
 * A lock is tried first. If that succeeds, the thread only notes the time, in a list of its own. If
 * not, it counts itself in a table of waiters and writes its wait. A thread that lets go of a lock
 * looks in that table, and writes its release only if it kept someone waiting, or had to wait
 * itself. So an uncontended lock costs one reading of the clock, and no write that threads share.
 */
#ifndef LAPSE_LOCKS_LOCKS_H
#define LAPSE_LOCKS_LOCKS_H

#include "../preload/preload.h"

#include <errno.h>
#include <pthread.h>

typedef enum lp_lock_type {
    LP_MUTEX,
    LP_RWLOCK,
    LP_CONDITION
} lp_lock_type;

/* What the program would have called. `next` has a member of each such name. */
#define LP_NEXT(name) \
    (LP_RARELY(!LP_PEEK(&next.name)) ? lp_find_next(&next.name, #name) : (void)0, next.name)

/* names.c */

/* The definition that names the lock. `from`, here and below, is the call's return address. */
lapse_id lp_kind_of_lock(const void *lock, lp_lock_type type, const void *from);

/* contention.c */

enum {
    LP_MOST_HOLDS = 16,
    LP_WAITER_BITS = 12
};

typedef struct lp_noted_hold {
    const void *lock;
    uint64_t since;        /* in ticks */
    const void *condition; /* that has been notified, and whose waiters need this mutex */
    uint8_t mode, notify_flags;
    bool was_awaited;
} lp_noted_hold;

/* The calling thread's latest, oldest first. */
extern LP_PER_THREAD struct lp_noted_holds {
    size_t count;
    lp_noted_hold all[LP_MOST_HOLDS];
} lp_holds;

typedef struct lp_waiters {
    uint64_t count;    /* and above its 16 bits the lock's address, or 0 if there are several */
    const void *mutex; /* with which a condition variable was last awaited */
} lp_waiters;

/* By the hash of the lock's address. Null until the first wait. */
extern lp_waiters *lp_waiter_table;

static inline lp_waiters *lp_waiters_in(lp_waiters *table, const void *lock) {
    return &table[(uintptr_t)lock * 0x9e3779b97f4a7c15u >> (64 - LP_WAITER_BITS)];
}

/* Null if no thread waits for it. */
static inline lp_waiters *lp_waiters_for(const void *lock) {
    lp_waiters *table = LP_PEEK(&lp_waiter_table);
    lp_waiters *waiters = table ? lp_waiters_in(table, lock) : NULL;
    uint64_t count = waiters ? LP_LOAD(&waiters->count) : 0; /* pairs with lp_add_waiter */
    return count && (count >> 16 == 0 || (count ^ (uintptr_t)lock << 16) >> 16 == 0) ? waiters
                                                                                     : NULL;
}

/* Null if memory has run out. */
lp_waiters *lp_add_waiter(const void *lock);
void lp_remove_waiter(lp_waiters *waiters);

void lp_forget_hold(lp_noted_hold *hold);

static inline lp_noted_hold *lp_find_hold(const void *lock) {
    for (size_t i = lp_holds.count; i-- > 0;)
        if (lp_holds.all[i].lock == lock)
            return &lp_holds.all[i];
    return NULL;
}

static inline void lp_note_hold(const void *lock, unsigned mode, uint64_t since, bool was_awaited) {
    if (LP_RARELY(lp_holds.count >= LP_MOST_HOLDS))
        lp_forget_hold(lp_holds.all);
    lp_holds.all[lp_holds.count++ % LP_MOST_HOLDS] =
        (lp_noted_hold){lock, since, NULL, (uint8_t)mode, 0, was_awaited};
}

/* A robust mutex is obtained even if its last owner died. */
static inline bool lp_is_obtained(int error) {
    return error == 0 || error == EOWNERDEAD;
}

/* After an attempt that did not wait. Returns `error`. */
static inline int lp_note_attempt(const void *lock, unsigned mode, int error) {
    const lp_thread *thread = lp_is_obtained(error) ? lp_preload_thread() : NULL;
    if (thread)
        lp_note_hold(lock, mode, lp_pool_ticks(lp_pool_of(thread)), false);
    return error;
}

/* Null unless the thread records, and no wrapper of the program's is reporting this wait. */
lp_thread *lp_thread_for_wait(void);

typedef struct lp_lock_wait {
    const void *lock;
    unsigned mode;
    lapse_id kind;
    lp_waiters *waiters; /* null if it is not recorded */
} lp_lock_wait;

/* `owner` is where the lock keeps the id of the thread that holds it, or null. */
lp_lock_wait lp_begin_lock_wait(const void *lock, lp_lock_type type, unsigned mode,
                                const int *owner, const void *from);
/* Returns `error`. */
int lp_end_lock_wait(const lp_lock_wait *wait, int error);

/* Whether there is nothing to write of letting go of the lock. It then forgets the hold. */
static inline bool lp_releases_quietly(const void *lock) {
    const lp_noted_hold *last = &lp_holds.all[(lp_holds.count - 1) % LP_MOST_HOLDS];
    if (!lp_holds.count || last->lock != lock || last->was_awaited || last->condition ||
        lp_waiters_for(lock))
        return false;
    lp_holds.count--;
    return true;
}

/* Otherwise its time is taken before the unlock, and it is written after, so as to hold up nobody.
 */
typedef struct lp_lock_release {
    lp_thread *thread; /* null if there is nothing to write */
    lp_noted_hold hold;
    uint64_t ticks;
    bool is_contended;
} lp_lock_release;

lp_lock_release lp_begin_lock_release(const void *lock);
void lp_end_lock_release(const lp_lock_release *release, lp_lock_type type, const void *from);

/* The C library refuses these even for a lock that is free. */
static inline bool lp_is_valid_deadline(clockid_t clock, const struct timespec *deadline) {
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
           deadline->tv_nsec >= 0 && deadline->tv_nsec < LP_SECOND;
}

lp_entry lp_new_condition_event(lapse_event_type type, const void *condition, unsigned flags,
                                uint64_t ticks, const void *from);
void lp_write_notification(lp_thread *thread, const void *condition, unsigned flags, uint64_t ticks,
                           const void *from);

#endif
