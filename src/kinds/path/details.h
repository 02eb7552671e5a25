/* What else is known of a step: where its thread waited, in what code it ran, whom it held up. */
#ifndef LAPSE_KINDS_PATH_DETAILS_H
#define LAPSE_KINDS_PATH_DETAILS_H

#include "kinds/path/shares.h"

typedef struct lp_sleep {
    lp_blocked_wait wait; /* its track is 0 if there is none */
    bool may_lack_core;   /* cores were so short that much of it may have come after its wake-up */
} lp_sleep;

/* The one that fills most of a range of a thread. It moves the window of the history's schedules.
 * False if memory ran out or the work was cancelled, as below. */
bool lp_find_longest_sleep(lp_history *history, lapse_id thread, int64_t from, int64_t to,
                           lp_sleep *sleep);

/* The longest wait of another thread for a recorded lock that a leg's thread held through most of
 * the leg. Its `lock` is 0 if there is none. It moves the history's window. */
bool lp_find_held_lock(lp_history *history, const lp_leg *leg, lp_dependency *found);

/* The name of the program's own function in a stack; "" if there is none. */
const char *lp_own_function(const lapse_trace *trace, lapse_stack_id stack);
/* That which has most of the samples in a share of a path, if one has; else "". */
bool lp_find_chief_function(lapse_trace *trace, const lp_path *path, const lp_path_share *share,
                            const char **name);

#endif
