/* Sums the ranks' statistics up a binomial tree. The ranks run the same program on the same kind of
 * machine, and have the same ids. */
#ifndef LAPSE_MPI_REDUCTION_H
#define LAPSE_MPI_REDUCTION_H

#include "kinds/zones/stats/stats.h"

/* Collective. Afterwards rank 0 has the whole, with its percentiles. */
void lp_reduce_stats(const lp_stats_request *request, lp_stats *stats);

#endif
