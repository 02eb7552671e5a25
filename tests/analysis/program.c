/* The program that test_recorded.c records. Its first argument names what it does. */
#include <lapse/lapse.h>
#include <lapse/pthread.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void work(unsigned *seed, double ns) {
    lapse_detail_advance_clock((int64_t)(ns * (1 + rand_r(seed) % 100 / 1000.0)));
}

/* For LAPSE_CLOCK=manual. */
static void play(unsigned seed, double physics_factor) {
    for (int frame = 0; frame < 100; frame++) {
        LAPSE_BEGIN(zone, "physics");
        work(&seed, 2e6 * physics_factor);
        LAPSE_NEXT(zone, "draw");
        work(&seed, frame == 60 ? 2e7 : 3e6);
        LAPSE_END(zone);
        LAPSE_FRAME();
    }
}

static void make_mistakes(void) {
    static char heap[3];
    LAPSE_ZONE("careless");
    LAPSE_ALLOC(heap, 100);
    LAPSE_FREE(heap + 1);
    LAPSE_ALLOC(heap + 2, 50);
    const double points[] = {1, NAN, INFINITY, 3};
    for (int i = 0; i < 4; i++)
        LAPSE_PLOT("load", points[i]);
}

static void straddle_a_pause(void) {
    static lapse_mutex lock = LAPSE_MUTEX_INITIALIZER("held");
    static char heap[2];
    LAPSE_ALLOC(heap, 100);
    lapse_mutex_lock(&lock);
    lapse_suspend();
    lapse_mutex_unlock(&lock);
    LAPSE_FREE(heap);
    LAPSE_ALLOC(heap + 1, 50);
    lapse_mutex_lock(&lock);
    lapse_resume();
    lapse_mutex_unlock(&lock);
    LAPSE_FREE(heap + 1);
}

static void *take_lock(void *unused) {
    static lapse_mutex lock = LAPSE_MUTEX_INITIALIZER("turn");
    lapse_mutex_lock(&lock);
    lapse_mutex_unlock(&lock);
    return unused;
}

/* The threads pass a few addresses among them, as a shared allocator would. */
static void *churn(void *unused) {
    static char taken[16];
    for (unsigned pairs = 0, at = 0; pairs < 100000; at = (at + 1) % sizeof taken) {
        if (__atomic_test_and_set(&taken[at], __ATOMIC_ACQUIRE)) /* pairs with the clear below */
            continue;
        LAPSE_ALLOC(&taken[at], 24);
        LAPSE_FREE(&taken[at]);
        __atomic_clear(&taken[at], __ATOMIC_RELEASE);
        pairs++;
    }
    return unused;
}

static void run_eight_threads(void *(*body)(void *)) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        if (pthread_create(&threads[i], NULL, body, NULL) != 0)
            abort();
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

int main(int count, char **words) {
    const char *what = count > 1 ? words[1] : "";
    if (strcmp(what, "play") == 0 && count == 4) {
        play((unsigned)strtoul(words[2], NULL, 10), strtod(words[3], NULL));
    } else if (strcmp(what, "mistakes") == 0) {
        make_mistakes();
    } else if (strcmp(what, "straddle") == 0) {
        straddle_a_pause();
    } else if (strcmp(what, "churn") == 0) {
        run_eight_threads(churn);
    } else if (strcmp(what, "turns") == 0) {
        for (int i = 0; i < 25; i++)
            run_eight_threads(take_lock);
    } else {
        return 1;
    }
    return 0;
}
