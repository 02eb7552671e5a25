/* Every time that a thread was blocked, explained.
 *
 * Explaining a wait takes the schedules of all threads around its end. So the trace is gone through
 * in windows of time, and the waits come in order of their ends. */
#ifndef LAPSE_KINDS_WAITS_WAITS_H
#define LAPSE_KINDS_WAITS_WAITS_H

#include "kinds/waits/explain.h"
#include "query/filter.h"

/* One of under LP_LONG_WAIT_NS has only its thread, its times and the reason LP_WAIT_SHORT. */
typedef struct lp_listed_wait {
    lp_blocked_wait wait;
    lapse_id zone_site; /* of the innermost zone around it, or 0 */
    int64_t ns;         /* within the filter's range */
} lp_listed_wait;

typedef struct lp_wait_cursor lp_wait_cursor;

/* Those that touch the filter's range, on its tracks. What the filter points to must last. */
lp_wait_cursor *lp_wait_cursor_open(lapse_trace *trace, const lp_filter *filter);
/* Null at the end. The wait is valid until the next call. */
const lp_listed_wait *lp_wait_cursor_next(lp_wait_cursor *cursor);
/* Returns false if the cursor is null, or ran out of memory or was cancelled. */
bool lp_wait_cursor_close(lp_wait_cursor *cursor);

/* Appends its path or socket, or else its lock's name or address, or nothing. */
void lp_put_wait_object(lp_buffer *out, const lp_blocked_wait *wait);
/* Appends the name of its waker, if it has one. */
void lp_put_waker(lp_buffer *out, const lapse_trace *trace, const lp_blocked_wait *wait);
/* "thread", "timeout" or "interrupt"; null if it is not known. */
const char *lp_wait_ending_name(lp_wait_ending ending);

#endif
