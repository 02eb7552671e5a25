/* Sums and shares of numbers from a trace, which may be anything in a damaged or crafted file. */
#ifndef LAPSE_QUERY_ARITHMETIC_H
#define LAPSE_QUERY_ARITHMETIC_H

#include "base/bytes.h"

#include <lapse/model.h>
#include <math.h>

static inline void lp_accumulate(int64_t *sum, int64_t amount) {
    *sum = lp_wrapping_add(*sum, amount);
}

/* How long it is from `from` to `to`; 0 if `to` is not later. */
static inline int64_t lp_length(int64_t from, int64_t to) {
    return to > from ? (int64_t)LP_MIN((uint64_t)to - (uint64_t)from, (uint64_t)INT64_MAX) : 0;
}

/* How much of [begin, end] lies within [from, to]. */
static inline int64_t lp_overlap(int64_t begin, int64_t end, int64_t from, int64_t to) {
    return lp_length(LP_MAX(begin, from), LP_MIN(end, to));
}

/* To the nearest amount that is not negative. */
static inline int64_t lp_round(double value) {
    return !(value > 0) ? 0 : value >= 0x1p63 ? INT64_MAX : (int64_t)round(value);
}

/* A zone's time in discarded children that falls into `own_ns` of its time outside kept ones. When
 * they ran is not known, so they are taken to be spread evenly. */
static inline int64_t lp_discarded_within(const lapse_zone *zone, int64_t own_ns) {
    int64_t all = lp_length(LP_MAX(zone->child_ns, 0), lp_length(zone->begin, zone->end));
    double share = own_ns < all ? (double)own_ns / (double)all : 1;
    return LP_MIN(lp_round((double)zone->discarded_ns * share), own_ns);
}

/* The rank, from 1, of a percentile among `count` values, as lp_durations_percentile has it. */
static inline uint64_t lp_nearest_rank(double fraction, uint64_t count) {
    uint64_t rank = (uint64_t)lp_round(ceil(fraction * (double)count * (1 - 1e-15)));
    return LP_MAX(LP_MIN(rank, count), 1);
}

/* It sorts the values. Of an even count it is the lower of the two, and of none 0. */
int64_t lp_median(int64_t *values, size_t count);

/* An amount that is handed out in proportion to weights, with nothing lost to rounding. Add up all
 * the weights first. */
typedef struct lp_portions {
    int64_t amount;
    double weight;
} lp_portions;

static inline int64_t lp_take_portion(lp_portions *left, double weight) {
    int64_t portion = weight >= left->weight
                          ? left->amount
                          : lp_round((double)left->amount * (weight / left->weight));
    left->amount = lp_wrapping_subtract(left->amount, portion);
    left->weight -= weight;
    return portion;
}

#endif
