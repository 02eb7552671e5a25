/* Each thread's wall time by state. */
#ifndef LAPSE_KINDS_THREADS_TOTALS_H
#define LAPSE_KINDS_THREADS_TOTALS_H

#include "kinds/threads/states.h"
#include "query/filter.h"

typedef struct lp_thread_total {
    lp_state_times times;
    lapse_id track;
} lp_thread_total;

typedef struct lp_thread_totals {
    lp_thread_total *rows; /* from malloc; the busiest first */
    size_t count, capacity;
} lp_thread_totals;

/* Inside the zones that the filter names, or else over the threads' lives. The caller frees the
 * rows, also after a failure. */
bool lp_thread_totals_compute(lapse_trace *trace, const lp_filter *filter,
                              lp_thread_totals *totals);

#endif
