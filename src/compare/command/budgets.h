/* Limits that the later runs must keep, whatever the earlier ones did: the options --max-frame,
 * --max-zone and --max-memory. The numbers are those of lapse frames, stats --exact and memory.
 * Errors end the program. */
#ifndef LAPSE_COMPARE_COMMAND_BUDGETS_H
#define LAPSE_COMPARE_COMMAND_BUDGETS_H

#include "cli/command.h"
#include "compare/judge/estimate.h"
#include "query/filter.h"

typedef struct lp_limit {
    const char *option, *text; /* as it was given */
    char *pattern;             /* of zones or pools; null for all pools, and for frames */
    enum {
        LP_PERCENTILE,
        LP_MEAN,
        LP_SUM,
        LP_PEAK
    } statistic;
    double fraction;
    int64_t most;

    int64_t values[LP_MOST_RUNS_A_SIDE]; /* by run: the largest among what matches */
    size_t runs;
    int64_t value; /* their median */
} lp_limit;

typedef struct lp_limits {
    lp_limit *all;
    size_t count;
} lp_limits;

lp_limits lp_read_limits(const lp_arguments *arguments);
/* Fails if a limit is about something that the trace lacks. */
void lp_measure_limits(lp_limits *limits, const lp_arguments *arguments, lapse_trace *trace,
                       const char *path, const lp_filter *filter);
size_t lp_count_missed_limits(const lp_limits *limits);
void lp_limits_free(lp_limits *limits);

#endif
