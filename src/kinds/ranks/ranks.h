/* The ranks of a trace, and how their clocks relate. A rank's child processes count as the rank.
 * In a trace with no ranks every process stands for one, so that forked workers compare too. */
#ifndef LAPSE_KINDS_RANKS_RANKS_H
#define LAPSE_KINDS_RANKS_RANKS_H

#include "query/filter.h"

typedef struct lp_rank {
    lapse_id process;
    int32_t number; /* negative if it is only a process */
    lapse_id host;  /* the property, or 0 */
    bool is_dated;
    int64_t clock_offset_ns; /* how far its clock was ahead of the first rank's at the start */
    double clock_drift;      /* how much faster it ran than the job's, as a fraction */
    int64_t clock_error_ns;  /* negative if it was not measured */
} lp_rank;

typedef struct lp_ranks {
    lp_rank *ranks; /* in order */
    size_t count;
    uint32_t *places; /* by id, for a process and all that is its: one more than its rank's index */
    size_t hosts;
    int64_t clock_error_ns; /* the largest; negative unless every rank's was measured */
} lp_ranks;

/* Those that have a track among `tracks`, which is as in a filter. */
bool lp_ranks_list(const lapse_trace *trace, const bool *tracks, lp_ranks *ranks);
void lp_ranks_free(lp_ranks *ranks);

/* Of a definition's process; negative if that has none. */
int32_t lp_rank_of(const lapse_trace *trace, lapse_id id);
/* By the name that the OpenMP tool gives it. False for null. */
bool lp_is_openmp_worker(const lapse_definition *thread);

#endif
