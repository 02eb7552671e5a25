/* gate_program uneven|jobs: two programs that do the same work in every run, but for change.h. A
 * hitch adds about a frame's work to one call. */
#include "change.h"

#include <lapse/lapse.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

static void compute(long steps) {
    static _Thread_local volatile double sink;
    double x = sink;
    for (long i = 0; i < steps; i++)
        x = x * 0.999 + 1;
    sink = x;
}

/* ---- Calls that differ sixfold. "pairs" changes. ---- */

static void run_uneven_calls(void) {
    for (long step = 0; step < 1500; step++) {
        long load = 20000 + step * 7919 % 100000;
        long pairs = load * (100 + percent_slower()) / 100 + (has_hitch(step) ? 140000 : 0);
        LAPSE_BEGIN(phase, "pairs");
        compute(pairs);
        LAPSE_NEXT(phase, "collide");
        compute(load);
        LAPSE_NEXT(phase, "store");
        compute(load / 200);
        LAPSE_END(phase);
        LAPSE_FRAME();
    }
}

/* ---- Workers that take whichever job is next. "animate" changes. ---- */

enum {
    WORKERS = 4,
    FRAMES = 200,
    JOBS = 24,
    MESH_POINTS = 1 << 16
};

static pthread_barrier_t meeting;
static atomic_int next_job;
static uint32_t mesh[MESH_POINTS];

static void animate(long load, bool hitches) {
    LAPSE_ZONE("animate");
    compute(load * (100 + percent_slower()) / 100 + (hitches ? 500000 : 0));
}

static void cull(long load) {
    LAPSE_ZONE("cull");
    static _Thread_local volatile uint32_t point;
    for (long i = 0; i < load / 3; i++)
        point = mesh[point];
}

static void find_path(long load) {
    LAPSE_ZONE("find path");
    long costs[512];
    double keys[sizeof costs / sizeof *costs];
    size_t count = (size_t)load / 160;
    for (size_t i = 0; i < count; i++) {
        size_t place = i;
        for (; place > 0 && keys[place - 1] > mesh[i + count]; place--) {
            keys[place] = keys[place - 1];
            costs[place] = costs[place - 1];
        }
        keys[place] = mesh[i + count];
        costs[place] = (long)i;
    }
    compute(count ? costs[0] : 0);
}

static void *work(void *unused) {
    for (long frame = 0; frame < FRAMES; frame++) {
        pthread_barrier_wait(&meeting);
        for (int job; (job = atomic_fetch_add(&next_job, 1)) < JOBS;) {
            LAPSE_ZONE("job");
            long load = 10000 + (frame * JOBS + job) * 7919 % 50000;
            if (job % 3 == 0)
                animate(load, job == 0 && has_hitch(frame));
            else if (job % 3 == 1)
                cull(load);
            else
                find_path(load);
        }
        pthread_barrier_wait(&meeting);
    }
    return unused;
}

static void run_jobs(void) {
    pthread_t workers[WORKERS];
    for (uint32_t i = 0; i < MESH_POINTS; i++)
        mesh[i] = (i * 25173 + 13849) % MESH_POINTS;
    pthread_barrier_init(&meeting, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, NULL) != 0)
            abort();
    for (long frame = 0; frame < FRAMES; frame++) {
        LAPSE_BEGIN(phase, "prepare");
        compute(50000);
        atomic_store(&next_job, 0);
        LAPSE_NEXT(phase, "wait for jobs");
        pthread_barrier_wait(&meeting);
        pthread_barrier_wait(&meeting);
        LAPSE_NEXT(phase, "present");
        compute(30000);
        LAPSE_END(phase);
        LAPSE_FRAME();
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "uneven") == 0) {
        run_uneven_calls();
    } else if (count == 2 && strcmp(arguments[1], "jobs") == 0) {
        run_jobs();
    } else {
        fputs("gate_program: this is run by bench/gate/run\n", stderr);
        return 2;
    }
    return 0;
}
