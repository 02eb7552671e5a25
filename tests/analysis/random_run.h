/* A small random run of two processes, written as the trace "t" and kept as plain lists.
 *
 * Its times are a few nanoseconds apart, so that zones touch, have no length, and often begin or
 * end right on the edge of a range. The first process has the zones, locks and memory; the second
 * has the frames, and the suspensions and gaps that would blur the others. */
#ifndef LAPSE_TESTS_ANALYSIS_RANDOM_RUN_H
#define LAPSE_TESTS_ANALYSIS_RANDOM_RUN_H

#include "analysis/answers.h"

#define RUN_THREADS 3
#define RUN_SITES 6
#define RUN_MOST 1024 /* of each kind of thing */

typedef struct run_zone {
    int64_t begin, end, discarded_ns;
    const struct run_zone *parent;
    lapse_id track, site; /* a site's line is its id */
    const char *name;     /* that statistics show it under */
    int value;
    bool is_unfinished, is_discarded;
} run_zone;

typedef struct run_hold {
    int64_t wait_begin, obtain, release;
    lapse_id track, kind;
    uint64_t address;
} run_hold;

typedef struct run_allocation {
    int64_t time, freed, size; /* INT64_MAX if never freed */
    lapse_id track;
} run_allocation;

typedef struct run_frame {
    int64_t begin, end;
    const char *left_out; /* "null" if it counts */
} run_frame;

typedef struct random_run {
    uint64_t random;
    int64_t end;
    lapse_id threads[RUN_THREADS], sites[RUN_SITES], lock_kinds[2], frame_set;
    run_zone zones[RUN_MOST]; /* parents first */
    run_hold holds[RUN_MOST]; /* in order of waiting */
    run_allocation allocations[RUN_MOST];
    run_frame frames[RUN_MOST];
    size_t zone_count, hold_count, allocation_count, frame_count;
} random_run;

/* A thread is named "t" and its id, and a kind of lock "l" and its id. */
void write_random_run(random_run *run, uint64_t seed);

static inline int64_t draw_below(random_run *run, int64_t limit) {
    return next_random(&run->random) % limit;
}

#endif
