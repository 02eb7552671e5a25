#include "locks.h"

static struct {
    int (*pthread_mutex_lock)(pthread_mutex_t *);
    int (*pthread_mutex_trylock)(pthread_mutex_t *);
    int (*pthread_mutex_timedlock)(pthread_mutex_t *, const struct timespec *);
    int (*pthread_mutex_clocklock)(pthread_mutex_t *, clockid_t, const struct timespec *);
    int (*pthread_mutex_unlock)(pthread_mutex_t *);
} next;

#ifdef __GLIBC__
#define OWNER_OF(mutex) (&(mutex)->__data.__owner)
#define IS_HELD_AGAIN(mutex) (LP_PEEK(&(mutex)->__data.__count) > 1)
#define IS_ROBUST(mutex) (LP_PEEK(&(mutex)->__data.__kind) & 16)
#else
#define OWNER_OF(mutex) NULL
#define IS_HELD_AGAIN(mutex) false
#define IS_ROBUST(mutex) false
#endif

/* Only the outermost hold of a recursive mutex counts. */
static inline int note_try(pthread_mutex_t *mutex, int error) {
    return IS_HELD_AGAIN(mutex) ? error : lp_note_attempt(mutex, LAPSE_LOCK_EXCLUSIVE, error);
}

/* glibc's trylock leaves a robust mutex locked if it is not recoverable, so the next call hangs. */
static LP_OUT_OF_LINE int try_robust_mutex(pthread_mutex_t *mutex) {
    const struct timespec long_ago = {0, 0};
    int error = LP_NEXT(pthread_mutex_timedlock)(mutex, &long_ago);
    return error == ETIMEDOUT ? EBUSY : error;
}

static inline int try_mutex(pthread_mutex_t *mutex) {
    return note_try(mutex, LP_RARELY(IS_ROBUST(mutex)) ? try_robust_mutex(mutex)
                                                       : LP_NEXT(pthread_mutex_trylock)(mutex));
}

#define TRY_AND_THEN(call)                                                                        \
    int error = try_mutex(mutex);                                                                 \
    if (!LP_RARELY(error == EBUSY))                                                               \
        return error;                                                                             \
    lp_lock_wait wait =                                                                           \
        lp_begin_lock_wait(mutex, LP_MUTEX, LAPSE_LOCK_EXCLUSIVE, OWNER_OF(mutex), LAPSE_CALLER); \
    return lp_end_lock_wait(&wait, call)

LP_STANDS_IN int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return note_try(mutex, LP_NEXT(pthread_mutex_trylock)(mutex));
}

LP_STANDS_IN int pthread_mutex_lock(pthread_mutex_t *mutex) {
    TRY_AND_THEN(LP_NEXT(pthread_mutex_lock)(mutex));
}

LP_STANDS_IN int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime) {
    TRY_AND_THEN(LP_NEXT(pthread_mutex_timedlock)(mutex, abstime));
}

LP_STANDS_IN int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
                                         const struct timespec *abstime) {
    if (!lp_is_valid_deadline(clockid, abstime))
        return lp_note_attempt(mutex, LAPSE_LOCK_EXCLUSIVE,
                               LP_NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime));
    TRY_AND_THEN(LP_NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime));
}

static LP_OUT_OF_LINE int unlock_and_write(pthread_mutex_t *mutex, const void *from) {
    lp_lock_release release = lp_begin_lock_release(mutex);
    int error = LP_NEXT(pthread_mutex_unlock)(mutex);
    if (!error)
        lp_end_lock_release(&release, LP_MUTEX, from);
    return error;
}

LP_STANDS_IN int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    return IS_HELD_AGAIN(mutex) || lp_releases_quietly(mutex)
               ? LP_NEXT(pthread_mutex_unlock)(mutex)
               : unlock_and_write(mutex, LAPSE_CALLER);
}
