/* Programs whose traces are odd in one way each.
 *
 *   shapes SHAPE COUNT    records about COUNT zones or events of that shape
 *
 * All of them mark frames and pass through the site "work", so that every panel of the viewer has
 * something to show. Choices are seeded, and irregular enough to defeat a branch predictor. */
#include <lapse/lapse.h>
#include <lapse/pthread.h>

#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS_PER_FRAME = 50000,
    ITEMS_PER_ZONE = 50, /* of events */
    SITES = 100000,
    THREADS = 1000,
    THREAD_STACK_BYTES = 256 << 10,
    DEPTH = 500,
    PLOTS = 4,
    LIVE_ALLOCATIONS = 100000,
    LOCKS = 16,
    LOCKING_THREADS = 4,
    EVENTS_PER_HOLD = 3,
    SWITCHING_THREADS = 8,
    ITEMS_PER_WAIT = 20,
    SAMPLES_PER_SECOND = 20000
};

static _Thread_local uint64_t seed = 1;
static lapse_site work = {.name = "work", .file = __FILE__, .line = __LINE__};

static uint32_t random_below(uint32_t limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((seed >> 32) * limit >> 32);
}

static void spin(void) {
    for (volatile uint32_t turns = random_below(24); turns > 0; turns--)
        continue;
}

/* Calls `step`, which returns how many items it made, until there are `count`. */
static void repeat(int64_t count, int (*step)(void)) {
    for (int64_t made = 0; made < count;) {
        for (int64_t end = made + ITEMS_PER_FRAME; made < end && made < count;)
            made += step();
        LAPSE_FRAME();
    }
}

static int zone_of(lapse_site *site) {
    lapse_token zone = lapse_begin(site);
    spin();
    lapse_end(zone);
    return 1;
}

static int events_in_zone(int (*event)(void)) {
    int made = 0;
    lapse_token zone = lapse_begin(&work);
    while (made < ITEMS_PER_ZONE)
        made += event();
    lapse_end(zone);
    return made;
}

static int any_site(void) {
    static lapse_site *sites[SITES];
    lapse_token zone = lapse_begin(&work);
    for (int i = 0; i < 9; i++) {
        uint32_t number = random_below(SITES);
        if (!sites[number]) {
            char name[32];
            snprintf(name, sizeof name, "function_%" PRIu32, number);
            sites[number] =
                lapse_site_define(&(lapse_site){.name = name, .file = __FILE__, .line = number});
        }
        zone_of(sites[number]);
    }
    lapse_end(zone);
    return 10;
}

static int descend(int depth) {
    LAPSE_SITE(odd, "odd level");
    lapse_token zone = lapse_begin(depth % 2 ? &odd : &work);
    int made = 1;
    if (random_below(4) == 0 && depth + 1 < DEPTH) {
        LAPSE_SITE(leaf, "leaf");
        made += zone_of(&leaf);
    }
    if (depth + 1 < DEPTH)
        made += descend(depth + 1);
    lapse_end(zone);
    return made;
}

static int deep_stack(void) {
    return descend(0);
}

static int zone_with_text(void) {
    static int64_t serial;
    lapse_token zone = lapse_begin(&work);
    lapse_zone_textf(zone, "request %" PRId64 " from client %" PRIu32, serial++, random_below(999));
    lapse_end(zone);
    return 1;
}

static int plot_point(void) {
    static const char *const names[PLOTS] = {"load", "queue", "heat", "speed"};
    static lapse_id plots[PLOTS];
    static double levels[PLOTS];
    uint32_t which = random_below(PLOTS);
    if (!plots[which])
        plots[which] = lapse_plot_define(names[which]);
    lapse_plot(plots[which], levels[which] += (random_below(201) - 100.0) / 100);
    return 1;
}

static int plot_points(void) {
    return events_in_zone(plot_point);
}

/* Frees are not counted. */
static int allocation(void) {
    static void *blocks[LIVE_ALLOCATIONS];
    void **block = &blocks[random_below(LIVE_ALLOCATIONS)];
    size_t size = 16 + random_below(500);
    LAPSE_FREE(*block);
    free(*block);
    *block = malloc(size);
    LAPSE_ALLOC(*block, size);
    return 1;
}

static int allocations(void) {
    return events_in_zone(allocation);
}

static lapse_mutex locks[LOCKS];

static int hold(void) {
    lapse_mutex *lock = &locks[random_below(LOCKS)];
    lapse_mutex_lock(lock);
    spin();
    lapse_mutex_unlock(lock);
    return EVENTS_PER_HOLD;
}

static int holds(void) {
    return events_in_zone(hold);
}

static int plain_zone(void) {
    return zone_of(&work);
}

static pthread_barrier_t meeting;

/* A wait takes microseconds, so this shape has a switch out or in for every ten items. */
static int wait_for_others(void) {
    lapse_token zone = lapse_begin(&work);
    pthread_barrier_wait(&meeting);
    lapse_end(zone);
    return ITEMS_PER_WAIT;
}

/* Where the system allows neither, their panels are empty. */
static void start_sampling(void) {
    pthread_barrier_init(&meeting, NULL, SWITCHING_THREADS);
    lapse_set_sample_rate(SAMPLES_PER_SECOND);
    lapse_record_cpu_samples(1);
    lapse_record_context_switches(1);
}

typedef struct shape {
    const char *name;
    int (*step)(void);
    int threads;
} shape;

static const shape shapes[] = {{"sites", any_site, 1},
                               {"threads", plain_zone, THREADS},
                               {"depth", deep_stack, 1},
                               {"texts", zone_with_text, 1},
                               {"plots", plot_points, 1},
                               {"allocations", allocations, 1},
                               {"locks", holds, LOCKING_THREADS},
                               {"switches", wait_for_others, SWITCHING_THREADS}};

static const shape *chosen;
static int64_t count_per_thread;
static pthread_barrier_t turn;

/* The threads go in step, so that all are alive and busy from the start of the trace to its end. */
static void *run_thread(void *number) {
    const int turns = 20;
    seed += (uintptr_t)number;
    for (int64_t i = 1, made = 0; i <= turns; i++) {
        while (made < count_per_thread * i / turns)
            made += chosen->step();
        pthread_barrier_wait(&turn);
        if (!number)
            LAPSE_FRAME();
    }
    return NULL;
}

static int run_threads(int count) {
    pthread_t threads[THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_barrier_init(&turn, NULL, (unsigned)count);
    for (int i = 1; i < count; i++)
        if (pthread_create(&threads[i], &attributes, run_thread, (void *)(intptr_t)i) != 0) {
            fprintf(stderr, "shapes: cannot start %d threads\n", count);
            return 1;
        }
    run_thread(NULL);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

int main(int count, char **arguments) {
    for (size_t i = 0; count == 3 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(arguments[1], shapes[i].name) == 0)
            chosen = &shapes[i];
    if (!chosen) {
        fprintf(stderr, "shapes: this is run by lapse_bench\n");
        return 2;
    }
    for (int i = 0; i < LOCKS; i++)
        lapse_mutex_init(&locks[i], NULL, "table");
    if (chosen->step == wait_for_others)
        start_sampling();
    count_per_thread = strtoll(arguments[2], NULL, 10) / chosen->threads;
    if (chosen->threads > 1)
        return run_threads(chosen->threads);
    repeat(count_per_thread, chosen->step);
    return 0;
}
