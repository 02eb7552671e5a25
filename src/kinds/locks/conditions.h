/* Waits for condition variables, and who ended them: the thread that notified last during the wait.
 * Memory grows with the names and the threads, not with the waits. */
#ifndef LAPSE_KINDS_LOCKS_CONDITIONS_H
#define LAPSE_KINDS_LOCKS_CONDITIONS_H

#include "query/filter.h"

/* Those of one thread under one name that one other thread ended. Times are clipped to the range.
 */
typedef struct lp_condition_waits {
    struct lp_condition_key {
        lapse_id kind, waiter;
        lapse_id notifier; /* 0 if they timed out, or no notification was recorded */
    } key;
    uint64_t count, timed_out;
    int64_t wait_ns, max_wait_ns;
    lapse_stack_id stack, notifier_stack; /* of the longest */
} lp_condition_waits;

/* The list is from malloc, has the most waiting first, and may be null if it is empty. A wait that
 * has not ended is left out. */
bool lp_condition_waits_compute(lapse_trace *trace, const lp_filter *filter,
                                lp_condition_waits **list, size_t *count);

#endif
