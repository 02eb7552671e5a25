/* The list of waits in the locks panel, in which all locks of one kind are one row. */
#ifndef LAPSE_KINDS_LOCKS_WAITS_H
#define LAPSE_KINDS_LOCKS_WAITS_H

#include "common/ranking.h"
#include "kinds/locks/stats.h"

/* Ranks as lp_hold the waits that another thread caused, the longest within the range first. False
 * if memory ran out or the work was cancelled, and then there is nothing to free. */
bool lp_longest_waits(lapse_trace *trace, const lp_filter *filter, lapse_id kind, size_t limit,
                      lp_ranking *waits);

#endif
