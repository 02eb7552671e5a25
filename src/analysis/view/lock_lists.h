/* The lists of the locks panel, in which all locks of one kind are one row. The functions return
 * false if memory ran out or the work was cancelled, and then leave nothing to free. */
#ifndef LAPSE_ANALYSIS_VIEW_LOCK_LISTS_H
#define LAPSE_ANALYSIS_VIEW_LOCK_LISTS_H

#include "analysis/lock_stats.h"
#include "analysis/view/ranking.h"

typedef struct lp_lock_kinds {
    lp_lock_totals *kinds; /* from malloc; the most waiting first; no addresses or thread counts */
    size_t count;
} lp_lock_kinds;

bool lp_lock_kinds_compute(lapse_trace *trace, const lp_filter *filter, lp_lock_kinds *kinds);

/* Ranks as lp_hold the longest waits that another thread caused, the longest first. */
bool lp_longest_waits(lapse_trace *trace, const lp_filter *filter, lapse_id kind, size_t limit,
                      lp_ranking *waits);

#endif
