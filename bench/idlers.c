/* For viewer/bench/latency.ts. Beside a frame loop, threads start one by one; each takes the time
 * of day as its name, records one zone and goes idle. */
#include <lapse/lapse.h>

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    IDLERS = 15,
    FRAMES_BEFORE = 200,
    FRAMES_BETWEEN = 37,
    FRAME_US = 10000
};

static void *record_and_idle(void *unused) {
    struct timespec now;
    char name[32];
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name, sizeof name, "at %lld", now.tv_sec * 1000LL + now.tv_nsec / 1000000);
    lapse_thread_name(name);
    { LAPSE_ZONE("once"); }
    pause();
    return unused;
}

static void play_frames(int count) {
    for (int i = 0; i < count; i++) {
        LAPSE_FRAME();
        LAPSE_ZONE("frame");
        usleep(FRAME_US);
    }
}

int main(void) {
    play_frames(FRAMES_BEFORE);
    for (int i = 0; i < IDLERS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, record_and_idle, NULL))
            return 1;
        play_frames(FRAMES_BETWEEN);
    }
    return 0;
}
