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

/* These two return false, and change nothing, if memory runs out. */
bool lp_durations_add(lp_durations *durations, int64_t ns);
bool lp_durations_merge(lp_durations *into, const lp_durations *from);
void lp_durations_free(lp_durations *durations);

/* Nearest rank, for a fraction from 0 to 1; within min and max; 0 if empty. */
int64_t lp_durations_percentile(const lp_durations *durations, double fraction);

/* The shortest duration that falls in a bucket. */
int64_t lp_durations_bucket_start(uint32_t bucket);

#endif
