/* Threads and locks for the tools. A zeroed mutex or lock is ready for use, and nothing here has to
 * be destroyed. */
#ifndef LAPSE_OS_TOOLS_THREADS_H
#define LAPSE_OS_TOOLS_THREADS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct lp_os_worker {
    uintptr_t handle;
} lp_os_worker;

/* It takes no signals. Returns 0 or an errno value. */
int lp_os_start_worker(lp_os_worker *worker, void *(*run)(void *), void *argument);
void lp_os_join(lp_os_worker worker);
/* Those that this thread may run on; 0 if that is not known. */
unsigned lp_os_core_count(void);
void lp_os_sleep(int64_t duration_ns);

typedef struct lp_os_mutex {
    uint64_t state[6];
} lp_os_mutex;

void lp_os_lock(lp_os_mutex *mutex);
bool lp_os_lock_within(lp_os_mutex *mutex, int64_t timeout_ns);
void lp_os_unlock(lp_os_mutex *mutex);

typedef struct lp_os_condition {
    uint64_t state[6];
} lp_os_condition;

void lp_os_condition_init(lp_os_condition *condition);
/* Either may also return for no reason. The second is false once lp_os_monotonic_ns has passed. */
void lp_os_await(lp_os_condition *condition, lp_os_mutex *mutex);
bool lp_os_await_until(lp_os_condition *condition, lp_os_mutex *mutex, int64_t until_ns);
void lp_os_notify_all(lp_os_condition *condition);

typedef struct lp_os_rwlock {
    uint64_t state[7];
} lp_os_rwlock;

/* Before its first use. A waiting writer then keeps new readers out, so none may take it twice. */
void lp_os_rwlock_prefer_writers(lp_os_rwlock *lock);
void lp_os_rwlock_read(lp_os_rwlock *lock);
void lp_os_rwlock_write(lp_os_rwlock *lock);
bool lp_os_rwlock_write_within(lp_os_rwlock *lock, int64_t timeout_ns);
void lp_os_rwlock_unlock(lp_os_rwlock *lock);

#endif
