/* What a thread waited for while it was blocked, and who ended the wait.
 *
 * The best evidence counts: the kernel's wake-up; then the holder of the mutex, the thread that was
 * joined, or the notification of a condition variable; then the call's own deadline; and last the
 * timing of other threads, which is only inferred. A thread's events are read around the time that
 * is asked about, so the cost follows the questions and not the trace. */
#ifndef LAPSE_KINDS_WAITS_EXPLAIN_H
#define LAPSE_KINDS_WAITS_EXPLAIN_H

#include "kinds/switches/schedules.h"

/* Shorter waits are not all looked at, so they are only counted. */
#define LP_LONG_WAIT_NS 1000000

/* Past the values of lapse_wait_reason. */
enum {
    LP_WAIT_UNKNOWN = 254,
    LP_WAIT_SHORT = 255
};

/* Such as "mutex" or "page_fault". */
const char *lp_wait_reason_name(unsigned reason);

typedef enum lp_wait_ending {
    LP_ENDING_UNKNOWN,
    LP_ENDED_BY_THREAD,
    LP_ENDED_BY_TIMEOUT,
    LP_ENDED_BY_INTERRUPT /* of a timer or a device */
} lp_wait_ending;

/* Its texts last until the next question. */
typedef struct lp_blocked_wait {
    lapse_id track;
    int64_t begin, end;
    unsigned reason; /* a lapse_wait_reason, or LP_WAIT_UNKNOWN */
    lapse_stack_id stack;
    lapse_text call, object; /* such as "read" and a path; either may be empty */
    uint64_t address;        /* of the mutex, condition variable or futex, or 0 */

    lp_wait_ending ending;
    /* Who ended it, or for one that did not end or timed out, who held the mutex; or 0. */
    lapse_id waker;
    lapse_text outside_waker; /* the name of one that is not in the trace */
    int64_t woken_at;         /* within the wait; its end if that is not known */
    bool is_inferred;         /* the waker is */
} lp_blocked_wait;

typedef struct lp_wait_explainer lp_wait_explainer;

/* It borrows the schedules, and may move their window to the end of a wait. Null if memory runs
 * out. */
lp_wait_explainer *lp_wait_explainer_create(lapse_trace *trace, lp_schedules *schedules);
void lp_wait_explainer_destroy(lp_wait_explainer *self);

/* For the whole of a span in which a thread was blocked. False if memory ran out or the work was
 * cancelled. */
bool lp_explain_wait(lp_wait_explainer *explainer, lapse_id thread, int64_t begin, int64_t end,
                     lp_blocked_wait *wait);

#endif
