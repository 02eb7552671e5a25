#include "locks.h"

static struct {
    int (*pthread_rwlock_rdlock)(pthread_rwlock_t *);
    int (*pthread_rwlock_wrlock)(pthread_rwlock_t *);
    int (*pthread_rwlock_tryrdlock)(pthread_rwlock_t *);
    int (*pthread_rwlock_trywrlock)(pthread_rwlock_t *);
    int (*pthread_rwlock_timedrdlock)(pthread_rwlock_t *, const struct timespec *);
    int (*pthread_rwlock_timedwrlock)(pthread_rwlock_t *, const struct timespec *);
    int (*pthread_rwlock_clockrdlock)(pthread_rwlock_t *, clockid_t, const struct timespec *);
    int (*pthread_rwlock_clockwrlock)(pthread_rwlock_t *, clockid_t, const struct timespec *);
    int (*pthread_rwlock_unlock)(pthread_rwlock_t *);
} next;

#ifdef __GLIBC__
#define WRITER_OF(rwlock) (&(rwlock)->__data.__cur_writer)
#else
#define WRITER_OF(rwlock) NULL
#endif

static inline int try_rwlock(pthread_rwlock_t *rwlock, unsigned mode) {
    return lp_note_attempt(rwlock, mode,
                           mode == LAPSE_LOCK_SHARED ? LP_NEXT(pthread_rwlock_tryrdlock)(rwlock)
                                                     : LP_NEXT(pthread_rwlock_trywrlock)(rwlock));
}

#define TRY_AND_THEN(mode, is_valid, call)                                            \
    if (!(is_valid))                                                                  \
        return lp_note_attempt(rwlock, mode, call);                                   \
    int error = try_rwlock(rwlock, mode);                                             \
    if (!LP_RARELY(error == EBUSY))                                                   \
        return error;                                                                 \
    lp_lock_wait wait =                                                               \
        lp_begin_lock_wait(rwlock, LP_RWLOCK, mode, WRITER_OF(rwlock), LAPSE_CALLER); \
    return lp_end_lock_wait(&wait, call)

LP_STANDS_IN int pthread_rwlock_tryrdlock(pthread_rwlock_t *rwlock) {
    return try_rwlock(rwlock, LAPSE_LOCK_SHARED);
}

LP_STANDS_IN int pthread_rwlock_trywrlock(pthread_rwlock_t *rwlock) {
    return try_rwlock(rwlock, LAPSE_LOCK_EXCLUSIVE);
}

LP_STANDS_IN int pthread_rwlock_rdlock(pthread_rwlock_t *rwlock) {
    TRY_AND_THEN(LAPSE_LOCK_SHARED, true, LP_NEXT(pthread_rwlock_rdlock)(rwlock));
}

LP_STANDS_IN int pthread_rwlock_wrlock(pthread_rwlock_t *rwlock) {
    TRY_AND_THEN(LAPSE_LOCK_EXCLUSIVE, true, LP_NEXT(pthread_rwlock_wrlock)(rwlock));
}

LP_STANDS_IN int pthread_rwlock_timedrdlock(pthread_rwlock_t *rwlock,
                                            const struct timespec *abstime) {
    TRY_AND_THEN(LAPSE_LOCK_SHARED, lp_is_valid_deadline(CLOCK_REALTIME, abstime),
                 LP_NEXT(pthread_rwlock_timedrdlock)(rwlock, abstime));
}

LP_STANDS_IN int pthread_rwlock_timedwrlock(pthread_rwlock_t *rwlock,
                                            const struct timespec *abstime) {
    TRY_AND_THEN(LAPSE_LOCK_EXCLUSIVE, lp_is_valid_deadline(CLOCK_REALTIME, abstime),
                 LP_NEXT(pthread_rwlock_timedwrlock)(rwlock, abstime));
}

LP_STANDS_IN int pthread_rwlock_clockrdlock(pthread_rwlock_t *rwlock, clockid_t clockid,
                                            const struct timespec *abstime) {
    TRY_AND_THEN(LAPSE_LOCK_SHARED, lp_is_valid_deadline(clockid, abstime),
                 LP_NEXT(pthread_rwlock_clockrdlock)(rwlock, clockid, abstime));
}

LP_STANDS_IN int pthread_rwlock_clockwrlock(pthread_rwlock_t *rwlock, clockid_t clockid,
                                            const struct timespec *abstime) {
    TRY_AND_THEN(LAPSE_LOCK_EXCLUSIVE, lp_is_valid_deadline(clockid, abstime),
                 LP_NEXT(pthread_rwlock_clockwrlock)(rwlock, clockid, abstime));
}

static LP_OUT_OF_LINE int unlock_and_write(pthread_rwlock_t *rwlock, const void *from) {
    lp_lock_release release = lp_begin_lock_release(rwlock);
    int error = LP_NEXT(pthread_rwlock_unlock)(rwlock);
    if (!error)
        lp_end_lock_release(&release, LP_RWLOCK, from);
    return error;
}

LP_STANDS_IN int pthread_rwlock_unlock(pthread_rwlock_t *rwlock) {
    return lp_releases_quietly(rwlock) ? LP_NEXT(pthread_rwlock_unlock)(rwlock)
                                       : unlock_and_write(rwlock, LAPSE_CALLER);
}
