/* Progress and cancelling, for the store's cursors and the analysis alike. Above this layer use it
 * in place of lp_store_watch_progress, which knows nothing of work on other threads. */
#ifndef LAPSE_QUERY_PROGRESS_H
#define LAPSE_QUERY_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

#define LP_UNKNOWN_FRACTION (-1.0)

/* Returns false to cancel. The fraction starts anew with each pass over the trace. */
typedef bool lp_progress_function(void *context, double fraction);

/* For what the calling thread asks from now on; `report` is called on that thread. Null stops. */
void lp_watch_progress(lp_progress_function *report, void *context);
/* Whether this thread's watcher has cancelled. That lasts until the next lp_watch_progress. */
bool lp_progress_is_cancelled(void);

/* Tells this thread's watcher, and returns false if the work is cancelled. */
bool lp_progress_report(double fraction);
/* The same for a loop over rows, of which there may be a million; it tells only now and then. */
static inline bool lp_progress_of_rows(size_t done, size_t count) {
    return done % 4096 != 4095 || lp_progress_report((double)done / (double)count);
}
/* Has this thread's cursors report to its watcher again, after a scan took them over. */
void lp_progress_reattach(void);

#endif
