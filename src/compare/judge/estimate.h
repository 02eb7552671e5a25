/* The difference between two sides of a comparison, and how sure it is.
 *
 * Each run gives one value, and Student's t compares them. A few runs say little of their own
 * spread, and one says nothing, so what is expected of the noise counts as several more runs: the
 * moderated t of empirical Bayes. The more runs there are, the less that expectation matters. */
#ifndef LAPSE_COMPARE_JUDGE_ESTIMATE_H
#define LAPSE_COMPARE_JUDGE_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

#define LP_MOST_RUNS_A_SIDE 32
#define LP_MOST_RUNS (2 * LP_MOST_RUNS_A_SIDE)
/* A run is also cut into so many batches, one after the other, to see how steady it is. */
#define LP_BATCHES 8

typedef struct lp_evidence {
    size_t before, count; /* so many of the runs are the earlier side, and they come first */
    double values[LP_MOST_RUNS];
    double batches[LP_MOST_RUNS][LP_BATCHES]; /* on the values' scale; NaN where there is none */
    bool has_batches;
    double
        doubts[LP_MOST_RUNS]; /* a deviation that only this run has, and for which it counts less */
    double expected;          /* the deviation between runs, beyond what the batches show */
    double bias; /* how much of an increase may have a cause that all runs of a side share */
} lp_evidence;

typedef struct lp_estimate {
    double change;
    double reach; /* to either end of its 90 % interval, so that each end alone is 95 % sure */
    double noise; /* a change up to this could be chance */
} lp_estimate;

/* `risk` is how often chance may exceed the noise, in one direction. */
lp_estimate lp_estimate_change(const lp_evidence *evidence, double risk);
/* The difference of the plain means. */
double lp_change_of(const lp_evidence *evidence);

/* The value that Student's t exceeds with this probability, which is below a half. */
double lp_t_quantile(double probability, unsigned degrees);

/* These reorder their input, which must not be empty. */
double lp_real_median(double *values, size_t count);

typedef struct lp_weighted {
    double value, weight;
} lp_weighted;

/* Weights are positive. */
double lp_weighted_quantile(lp_weighted *items, size_t count, double fraction);

#endif
