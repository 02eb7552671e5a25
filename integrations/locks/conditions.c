/* Condition variables. Every wait is written, and a notification if some thread waits.
 *
 * The C library takes the mutex again unseen, before the wait returns. So a notification from the
 * thread that holds that mutex is written when it lets go, which is when it takes effect. */
#include "locks.h"

#include <dlfcn.h>

static struct {
    int (*pthread_cond_wait)(pthread_cond_t *, pthread_mutex_t *);
    int (*pthread_cond_timedwait)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
    int (*pthread_cond_clockwait)(pthread_cond_t *, pthread_mutex_t *, clockid_t,
                                  const struct timespec *);
    int (*pthread_cond_signal)(pthread_cond_t *);
    int (*pthread_cond_broadcast)(pthread_cond_t *);
} next;

/* On x86-64 glibc also has these for a layout from before 2003, which its older dlsym prefers. */
static void find_current(void *function, const char *name) {
    void *found;
    lp_find_next(&found, name);
#if defined(__GLIBC__) && defined(__x86_64__)
    if (found == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#endif
    LP_POKE((void **)function, found);
}

#define CURRENT(name) \
    (LP_RARELY(!LP_PEEK(&next.name)) ? find_current(&next.name, #name) : (void)0, next.name)

static void note_notification(const void *condition, unsigned flags, const void *from) {
    const lp_waiters *waiters = lp_waiters_for(condition);
    lp_thread *thread = waiters ? lp_preload_thread() : NULL;
    if (!thread)
        return;
    lp_noted_hold *hold = lp_find_hold(LP_PEEK(&waiters->mutex));
    if (hold && (!hold->condition || hold->condition == condition)) {
        hold->notify_flags |= (uint8_t)(hold->condition ? LAPSE_CONDITION_ALL : flags);
        hold->condition = condition;
    } else {
        lp_write_notification(thread, condition, flags, lp_pool_ticks(lp_pool_of(thread)), from);
    }
}

typedef struct condition_wait {
    const void *condition, *mutex, *from;
    lp_waiters *waiters; /* null if it is not recorded */
    int error;
} condition_wait;

static condition_wait begin_wait(const void *condition, const void *mutex, const void *from) {
    lp_lock_release release = lp_begin_lock_release(mutex);
    lp_end_lock_release(&release, LP_MUTEX, from);
    lp_thread *thread = lp_thread_for_wait();
    condition_wait wait = {condition, mutex, from, thread ? lp_add_waiter(condition) : NULL, 0};
    if (wait.waiters) {
        LP_POKE(&wait.waiters->mutex, mutex);
        lp_entry entry = lp_new_condition_event(LAPSE_EVENT_CONDITION_WAIT, condition, 0,
                                                lp_pool_ticks(lp_pool_of(thread)), from);
        lp_write_with_stack(thread, &entry, UINT32_MAX, from);
    }
    return wait;
}

/* Also if the thread is cancelled, which gives it the mutex too. */
static void end_wait(void *context) {
    const condition_wait *wait = context;
    lp_thread *thread = wait->waiters ? lp_preload_thread() : NULL;
    if (thread) {
        lp_entry entry =
            lp_new_condition_event(LAPSE_EVENT_CONDITION_RETURN, wait->condition,
                                   wait->error == ETIMEDOUT ? LAPSE_CONDITION_TIMED_OUT : 0,
                                   lp_pool_ordered_ticks(lp_pool_of(thread)), wait->from);
        lp_write(thread, &entry, LP_AN_EVENT);
    }
    if (wait->waiters)
        lp_remove_waiter(wait->waiters);
    lp_note_attempt(wait->mutex, LAPSE_LOCK_EXCLUSIVE, wait->error == EPERM ? EPERM : 0);
}

#define WAIT(call)                                               \
    condition_wait wait = begin_wait(cond, mutex, LAPSE_CALLER); \
    pthread_cleanup_push(end_wait, &wait);                       \
    wait.error = call;                                           \
    pthread_cleanup_pop(true);                                   \
    return wait.error

LP_STANDS_IN int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    WAIT(CURRENT(pthread_cond_wait)(cond, mutex));
}

LP_STANDS_IN int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        const struct timespec *abstime) {
    WAIT(CURRENT(pthread_cond_timedwait)(cond, mutex, abstime));
}

LP_STANDS_IN int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        clockid_t clock_id, const struct timespec *abstime) {
    WAIT(LP_NEXT(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

LP_STANDS_IN int pthread_cond_signal(pthread_cond_t *cond) {
    note_notification(cond, 0, LAPSE_CALLER);
    return CURRENT(pthread_cond_signal)(cond);
}

LP_STANDS_IN int pthread_cond_broadcast(pthread_cond_t *cond) {
    note_notification(cond, LAPSE_CONDITION_ALL, LAPSE_CALLER);
    return CURRENT(pthread_cond_broadcast)(cond);
}
