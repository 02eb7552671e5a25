/* On Linux the static initialisers of POSIX threads are all zeroes. */
#include "os/tools/threads.h"

#include "os/linux/worker.h"
#include "os/os.h"

#include <sched.h>
#include <time.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(lp_os_mutex) &&
                   sizeof(pthread_cond_t) <= sizeof(lp_os_condition) &&
                   sizeof(pthread_rwlock_t) <= sizeof(lp_os_rwlock),
               "each has room for the system's");

static struct timespec timespec_of(int64_t ns) {
    return (struct timespec){ns / LP_SECOND, ns % LP_SECOND};
}

static struct timespec deadline_in(int64_t timeout_ns) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return timespec_of(now.tv_sec * LP_SECOND + now.tv_nsec + timeout_ns);
}

int lp_os_start_worker(lp_os_worker *worker, void *(*run)(void *), void *argument) {
    return lp_start_worker_with(&worker->handle, NULL, run, argument);
}

void lp_os_join(lp_os_worker worker) {
    pthread_join(worker.handle, NULL);
}

unsigned lp_os_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 0;
}

void lp_os_sleep(int64_t duration_ns) {
    struct timespec duration = timespec_of(duration_ns);
    nanosleep(&duration, NULL);
}

void lp_os_lock(lp_os_mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

bool lp_os_lock_within(lp_os_mutex *mutex, int64_t timeout_ns) {
    struct timespec deadline = deadline_in(timeout_ns);
    return pthread_mutex_timedlock((pthread_mutex_t *)mutex, &deadline) == 0;
}

void lp_os_unlock(lp_os_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void lp_os_condition_init(lp_os_condition *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init((pthread_cond_t *)condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void lp_os_await(lp_os_condition *condition, lp_os_mutex *mutex) {
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

bool lp_os_await_until(lp_os_condition *condition, lp_os_mutex *mutex, int64_t until_ns) {
    struct timespec until = timespec_of(until_ns);
    return !pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, &until);
}

void lp_os_notify_all(lp_os_condition *condition) {
    pthread_cond_broadcast((pthread_cond_t *)condition);
}

void lp_os_rwlock_prefer_writers(lp_os_rwlock *lock) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init((pthread_rwlock_t *)lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
}

void lp_os_rwlock_read(lp_os_rwlock *lock) {
    pthread_rwlock_rdlock((pthread_rwlock_t *)lock);
}

void lp_os_rwlock_write(lp_os_rwlock *lock) {
    pthread_rwlock_wrlock((pthread_rwlock_t *)lock);
}

bool lp_os_rwlock_write_within(lp_os_rwlock *lock, int64_t timeout_ns) {
    struct timespec deadline = deadline_in(timeout_ns);
    return pthread_rwlock_timedwrlock((pthread_rwlock_t *)lock, &deadline) == 0;
}

void lp_os_rwlock_unlock(lp_os_rwlock *lock) {
    pthread_rwlock_unlock((pthread_rwlock_t *)lock);
}
