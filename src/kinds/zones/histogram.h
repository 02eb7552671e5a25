/* A distribution of durations, as from a row of statistics, in a few bins for drawing. The edges
 * of the bins are moved onto those of the distribution's own buckets, so the counts are exact. */
#ifndef LAPSE_KINDS_ZONES_HISTOGRAM_H
#define LAPSE_KINDS_ZONES_HISTOGRAM_H

#include "index/durations.h"

#include <stddef.h>

typedef struct lp_bin {
    int64_t from, to; /* both included */
    uint64_t count;
} lp_bin;

/* Fills at most `capacity` adjoining bins, from the minimum to the maximum; returns how many. */
size_t lp_histogram(const lp_durations *durations, bool logarithmic, lp_bin *bins, size_t capacity);

#endif
