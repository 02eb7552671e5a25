/* POSIX mutexes, condition variables and read-write locks that report to Lapse. Each function does,
 * and returns, what its pthread_ namesake does; without LAPSE_ENABLE it does nothing else. In
 * strict C modes, define _POSIX_C_SOURCE as 200112L or later.
 *
 *     static lapse_mutex queue_lock = LAPSE_MUTEX_INITIALIZER("queue");
 *     lapse_mutex_lock(&queue_lock);
 *     LAPSE_LOCK_MARK(&queue_lock);
 *     lapse_mutex_unlock(&queue_lock);
 */
#ifndef LAPSE_PTHREAD_H
#define LAPSE_PTHREAD_H

#include "lapse.h"

#include <errno.h>
#include <pthread.h>

/* Name and file must last until the lock is first used. */
typedef struct lapse_lock_label {
    const char *name;
    const char *file;
    uint32_t line;
    lapse_id kind; /* the library's: start it at 0 */
} lapse_lock_label;

/* `native` may be given to any pthread function that neither takes nor releases it. */
typedef struct lapse_mutex {
    pthread_mutex_t native;
    lapse_lock_label label;
} lapse_mutex;

typedef struct lapse_rwlock {
    pthread_rwlock_t native;
    lapse_lock_label label;
    unsigned mode; /* the library's */
} lapse_rwlock;

/* clang-format off */
#define LAPSE_MUTEX_INITIALIZER(name) {PTHREAD_MUTEX_INITIALIZER, {name, __FILE__, __LINE__, 0}}
#define LAPSE_RWLOCK_INITIALIZER(name) \
    {PTHREAD_RWLOCK_INITIALIZER, {name, __FILE__, __LINE__, 0}, LAPSE_LOCK_SHARED}
/* clang-format on */

/* With attributes, as for a recursive mutex, or null. The name is copied. */
#define lapse_mutex_init(mutex, attributes, name)                   \
    (lapse_detail_label(&(mutex)->label, name, __FILE__, __LINE__), \
     pthread_mutex_init(&(mutex)->native, attributes))
#define lapse_rwlock_init(lock, attributes, name)                  \
    (lapse_detail_label(&(lock)->label, name, __FILE__, __LINE__), \
     (lock)->mode = LAPSE_LOCK_SHARED, pthread_rwlock_init(&(lock)->native, attributes))

#include "detail/pthread.h"

static inline int lapse_mutex_destroy(lapse_mutex *mutex) {
    return pthread_mutex_destroy(&mutex->native);
}

static inline int lapse_mutex_lock(lapse_mutex *mutex) {
    lapse_lock_wait(lapse_detail_kind(&mutex->label), mutex, LAPSE_LOCK_EXCLUSIVE);
    return lapse_detail_got_mutex(mutex, pthread_mutex_lock(&mutex->native));
}

static inline int lapse_mutex_trylock(lapse_mutex *mutex) {
    return lapse_detail_got_mutex(mutex, pthread_mutex_trylock(&mutex->native));
}

static inline int lapse_mutex_timedlock(lapse_mutex *mutex, const struct timespec *deadline) {
    lapse_lock_wait(lapse_detail_kind(&mutex->label), mutex, LAPSE_LOCK_EXCLUSIVE);
    return lapse_detail_got_mutex(mutex, pthread_mutex_timedlock(&mutex->native, deadline));
}

static inline int lapse_mutex_unlock(lapse_mutex *mutex) {
    lapse_lock_release(lapse_detail_kind(&mutex->label), mutex, LAPSE_LOCK_EXCLUSIVE);
    return pthread_mutex_unlock(&mutex->native);
}

/* The time spent here counts neither as holding the mutex nor as waiting for it. Answers call the
 * condition variable by the mutex's name. */
static inline int lapse_cond_wait(pthread_cond_t *condition, lapse_mutex *mutex) {
    lapse_detail_begin_cond_wait(condition, mutex);
    return lapse_detail_end_cond_wait(condition, mutex,
                                      pthread_cond_wait(condition, &mutex->native));
}

static inline int lapse_cond_timedwait(pthread_cond_t *condition, lapse_mutex *mutex,
                                       const struct timespec *deadline) {
    lapse_detail_begin_cond_wait(condition, mutex);
    return lapse_detail_end_cond_wait(condition, mutex,
                                      pthread_cond_timedwait(condition, &mutex->native, deadline));
}

static inline int lapse_cond_signal(pthread_cond_t *condition) {
    lapse_condition_notify(0, condition, 0);
    return pthread_cond_signal(condition);
}

static inline int lapse_cond_broadcast(pthread_cond_t *condition) {
    lapse_condition_notify(0, condition, LAPSE_CONDITION_ALL);
    return pthread_cond_broadcast(condition);
}

static inline int lapse_rwlock_destroy(lapse_rwlock *lock) {
    return pthread_rwlock_destroy(&lock->native);
}

static inline int lapse_rwlock_rdlock(lapse_rwlock *lock) {
    lapse_lock_wait(lapse_detail_kind(&lock->label), lock, LAPSE_LOCK_SHARED);
    return lapse_detail_got_rwlock(lock, LAPSE_LOCK_SHARED, pthread_rwlock_rdlock(&lock->native));
}

static inline int lapse_rwlock_wrlock(lapse_rwlock *lock) {
    lapse_lock_wait(lapse_detail_kind(&lock->label), lock, LAPSE_LOCK_EXCLUSIVE);
    return lapse_detail_got_rwlock(lock, LAPSE_LOCK_EXCLUSIVE,
                                   pthread_rwlock_wrlock(&lock->native));
}

static inline int lapse_rwlock_tryrdlock(lapse_rwlock *lock) {
    return lapse_detail_got_rwlock(lock, LAPSE_LOCK_SHARED,
                                   pthread_rwlock_tryrdlock(&lock->native));
}

static inline int lapse_rwlock_trywrlock(lapse_rwlock *lock) {
    return lapse_detail_got_rwlock(lock, LAPSE_LOCK_EXCLUSIVE,
                                   pthread_rwlock_trywrlock(&lock->native));
}

static inline int lapse_rwlock_unlock(lapse_rwlock *lock) {
    lapse_lock_release(lapse_detail_kind(&lock->label), lock, lock->mode);
    if (lock->mode == LAPSE_LOCK_EXCLUSIVE)
        lock->mode = LAPSE_LOCK_SHARED;
    return pthread_rwlock_unlock(&lock->native);
}

#endif
