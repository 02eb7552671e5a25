/* Zones, frames, a pool and a lock that the program reports itself, beside those it does not. */
#include "blocking.h"

#include <lapse/lapse.h>
#include <lapse/pthread.h>

static void *volatile kept;
static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
static lapse_mutex reported = LAPSE_MUTEX_INITIALIZER("reported");

/* In frame N, `spawn` leaks N blocks. */
NAMED void frames(void) {
    static char arena[64];
    LAPSE_FRAME();
    for (int frame = 1; frame <= 20; frame++) {
        for (int i = 0; i < frame; i++) {
            LAPSE_ZONE("spawn");
            kept = malloc(1000);
        }
        LAPSE_ALLOC(&arena[frame], 1);
        kept = malloc(30);
        free(kept);
        LAPSE_FRAME();
    }
}

NAMED void want_reported(void) {
    lapse_mutex_lock(&reported);
    lapse_mutex_unlock(&reported);
}

NAMED void want_plain(void) {
    LAPSE_ZONE("draw");
    pthread_mutex_lock(&plain);
    pthread_mutex_unlock(&plain);
}

NAMED void both_locks(void) {
    waiter other;
    lapse_mutex_lock(&reported);
    start_waiter(&other, want_reported);
    lapse_mutex_unlock(&reported);
    pthread_join(other.thread, NULL);
    {
        LAPSE_ZONE("save");
        pthread_mutex_lock(&plain);
        start_waiter(&other, want_plain);
        pthread_mutex_unlock(&plain);
    }
    pthread_join(other.thread, NULL);
}

static pthread_cond_t loaded = PTHREAD_COND_INITIALIZER;
static int is_loaded;

NAMED void await_load(void) {
    LAPSE_ZONE("await");
    pthread_mutex_lock(&plain);
    while (!is_loaded)
        pthread_cond_wait(&loaded, &plain);
    pthread_mutex_unlock(&plain);
}

NAMED void notification(void) {
    waiter other;
    LAPSE_ZONE("load");
    start_waiter(&other, await_load);
    pthread_mutex_lock(&plain);
    is_loaded = 1;
    pthread_cond_broadcast(&loaded);
    pthread_mutex_unlock(&plain);
    pthread_join(other.thread, NULL);
}

int main(int argc, char **argv) {
    RUN_IF_ASKED(frames);
    RUN_IF_ASKED(both_locks);
    RUN_IF_ASKED(notification);
    return 2;
}
