/* Threads that fight over a lock which reports as Tracy's C macros do, after each unlock. They give
 * way in between, so that the next holder's obtain often comes first. */
#include <tracy/TracyC.h>

#include <pthread.h>
#include <sched.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static TracyCLockCtx lock;

static void *fight(void *unused) {
    for (int i = 0; i < 100; i++) {
        TracyCLockBeforeLock(lock);
        pthread_mutex_lock(&mutex);
        TracyCLockAfterLock(lock);
        pthread_mutex_unlock(&mutex);
        sched_yield();
        TracyCLockAfterUnlock(lock);
    }
    return unused;
}

int main(void) {
    pthread_t threads[4];
    TracyCLockAnnounce(lock);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, fight, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    TracyCLockTerminate(lock);
    return 0;
}
