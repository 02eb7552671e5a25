/* Answers about locks, made from the holds of locks.h. */
#ifndef LAPSE_KINDS_LOCKS_STATS_H
#define LAPSE_KINDS_LOCKS_STATS_H

#include "kinds/locks/locks.h"
#include "query/column.h"

/* Past so many locks, only those with the most waiting or holding keep a row of their own. */
#define LP_MOST_LOCK_ROWS 65536
#define LP_HEAVIEST_LOCKS 1000

/* Times are clipped to the filter's range. Hold times leave out the inner holds of a recursion. */
typedef struct lp_lock_totals {
    lp_lock lock;
    bool is_sum; /* of all the locks of its kind that have no row of their own; no address */
    uint64_t holds, contended, gave_up, threads;
    uint64_t still_waiting; /* when the trace ended */
    int64_t wait_ns, max_wait_ns, hold_ns, max_hold_ns;
} lp_lock_totals;

extern const lp_column lp_lock_totals_columns[];

/* The contended waits of one thread for one lock behind one other thread. */
typedef struct lp_contention {
    lp_lock lock;
    bool is_sum;
    lapse_id waiter, holder;
    uint64_t count;
    int64_t wait_ns;
    lp_hold longest;
} lp_contention;

/* Both arrays have the most waiting first. */
typedef struct lp_lock_stats {
    lp_lock_totals *locks;
    size_t lock_count;
    lp_contention *contentions;
    size_t contention_count;
    lp_warnings warnings; /* of any lock, as far as the replay went */
} lp_lock_stats;

/* How much of the wait before a hold lies within the range. */
int64_t lp_wait_within(const lp_hold *hold, const lp_filter *filter);
/* Whether it waited behind another thread there. */
bool lp_is_contended_within(const lp_hold *hold, const lp_filter *filter);

/* With `by_kind` no lock has a row of its own. */
bool lp_lock_stats_compute(lapse_trace *trace, const lp_filter *filter, bool by_kind,
                           lp_lock_stats *stats);
void lp_lock_stats_free(lp_lock_stats *stats);

/* Who holds and who awaits each lock at one moment: lock by lock, holders first. Tell them apart
 * with lp_hold_is_held_at, and see whom a holder blocks with lp_hold_blocks. */
typedef struct lp_lock_state {
    lp_hold *holds;
    size_t count;
} lp_lock_state;

/* Of the filter, only names and tracks count. Misuse goes to `warnings`, which may be null. */
bool lp_lock_state_at(lapse_trace *trace, const lp_filter *filter, int64_t time,
                      lp_warnings *warnings, lp_lock_state *state);
void lp_lock_state_free(lp_lock_state *state);

#endif
