/* How evenly the time in each zone is spread over ranks, and over the threads of a process.
 *
 * A rank's time is the total of all its threads. A rank that never ran a zone counts with 0, and so
 * does an OpenMP thread if another worker of its process ran it. A zone that only one thread runs
 * is set against all the threads that have zones. Ranks are summed a few at a time, so memory
 * follows the definitions and not the product of sites and ranks. */
#ifndef LAPSE_KINDS_RANKS_IMBALANCE_H
#define LAPSE_KINDS_RANKS_IMBALANCE_H

#include "common/containers.h"
#include "kinds/ranks/ranks.h"
#include "kinds/switches/run_times.h"
#include "query/column.h"

typedef struct lp_spread_key {
    lapse_text name; /* at run time, for a site with none of its own */
    uint64_t site;
} lp_spread_key;

typedef struct lp_spread {
    lp_spread_key key;
    bool waits;            /* by its site, or since the slowest rank spent most of it in MPI */
    uint32_t members, ran; /* ranks or threads, and those of them that have the zone */
    int64_t min_ns, max_ns, sum_ns;
    lapse_id slowest; /* a rank's process, or a thread */
    bool has_one_thread;
    lp_run_times of_slowest;
    int64_t max_running_ns, sum_running_ns, sum_preempted_ns, sum_blocked_ns;
} lp_spread;

extern const lp_column lp_spread_columns[];

/* Whether the slowest is mostly that because it was preempted more than the others. */
bool lp_spread_is_by_preemption(const lp_spread *spread);
/* "work" or "blocked", "preempted", "one thread" or "wait". */
const char *lp_spread_kind(const lp_spread *spread);

/* In that order of kinds, and then by the time between maximum and mean. */
typedef struct lp_spreads {
    lp_spread *rows;
    size_t count;
} lp_spreads;

typedef struct lp_imbalance {
    lp_ranks ranks;
    lp_spreads across_ranks;   /* empty with fewer than two */
    lp_spreads across_threads; /* for each zone, the process in which it is worst */
    lp_text_pool *texts;
} lp_imbalance;

bool lp_imbalance_compute(lapse_trace *trace, const lp_filter *filter, lp_imbalance *imbalance);
void lp_imbalance_free(lp_imbalance *imbalance);

int64_t lp_spread_mean_ns(const lp_spread *spread);
/* How far the maximum is above the mean, as a fraction of that. */
double lp_spread_imbalance(const lp_spread *spread);

/* Each rank's time in one zone, in the order of `ranks`; from malloc. */
int64_t *lp_time_by_rank(lapse_trace *trace, const lp_filter *filter, const lp_ranks *ranks,
                         lp_spread_key zone);

#endif
