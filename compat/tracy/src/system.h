/* What the sources of Tracy's compatibility layer need from the operating system, beyond
 * lapse_tracy/os.h. */
#ifndef LAPSE_TRACY_SYSTEM_H
#define LAPSE_TRACY_SYSTEM_H

#include <stdlib.h>

#ifdef _WIN32

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

typedef SRWLOCK tracy_mutex;
#define TRACY_MUTEX_INITIALIZER SRWLOCK_INIT
#define tracy_lock AcquireSRWLockExclusive
#define tracy_unlock ReleaseSRWLockExclusive
#define tracy_getenv getenv
#define tracy_sleep_ms Sleep
#define tracy_this_thread() ((uintptr_t)GetCurrentThreadId())
#define TRACY_NO_CANCELLATION

#else

#include <poll.h>
#include <pthread.h>

typedef pthread_mutex_t tracy_mutex;
#define TRACY_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define tracy_lock pthread_mutex_lock
#define tracy_unlock pthread_mutex_unlock
#define tracy_getenv secure_getenv
#define tracy_sleep_ms(milliseconds) poll(NULL, 0, milliseconds)
#define tracy_this_thread() ((uintptr_t)pthread_self())

static inline int tracy_disable_cancellation(void) {
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void tracy_restore_cancellation(const int *before) {
    pthread_setcancelstate(*before, NULL);
}

/* To the end of the scope. */
#define TRACY_NO_CANCELLATION                                                             \
    const int cancel_state __attribute__((cleanup(tracy_restore_cancellation), unused)) = \
        tracy_disable_cancellation()

#endif

#endif
