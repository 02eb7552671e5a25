/* A mergeable distribution of durations: exact count, sum, extremes and deviation, and a histogram
 * with 64 buckets to the octave, so that a percentile is within 1 %. A zeroed struct is empty. */
#ifndef LAPSE_FORMAT_DURATIONS_H
#define LAPSE_FORMAT_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct lp_durations {
    uint64_t count;
    int64_t sum, min, max;
    double sum_of_squares;
    uint64_t *buckets; /* only the range in use, from first_bucket on */
    uint32_t first_bucket, bucket_count;
} lp_durations;

/* These two return false, and change nothing, if memory runs out. A negative `ns` counts as 0. */
bool lp_durations_add(lp_durations *durations, int64_t ns);
bool lp_durations_merge(lp_durations *into, const lp_durations *from);
void lp_durations_free(lp_durations *durations);

/* Nearest rank, for a fraction from 0 to 1; within min and max; 0 if empty. */
int64_t lp_durations_percentile(const lp_durations *durations, double fraction);

/* The shortest duration that falls in a bucket. */
int64_t lp_durations_bucket_start(uint32_t bucket);

/* Below 128 ns every duration has a bucket of its own. `ns` must not be negative. */
static inline uint32_t lp_durations_bucket(int64_t ns) {
#ifdef __GNUC__
    unsigned shift = 57 - (unsigned)__builtin_clzll((uint64_t)ns | 64);
#else
    unsigned shift = 0;
    while (ns >> shift >= 128)
        shift++;
#endif
    return shift * 64 + (uint32_t)(ns >> shift);
}

/* Makes min, max and the buckets take in [min, max], for a caller that then counts something
 * there. False, with nothing changed, if memory runs out. */
bool lp_durations_widen(lp_durations *durations, int64_t min, int64_t max);

#endif
