#include "query/progress.h"

#include "store/store.h"

static _Thread_local struct {
    lp_progress_function *report;
    void *context;
    bool cancelled;
} watcher;

bool lp_progress_report(double fraction) {
    if (watcher.report && !watcher.cancelled)
        watcher.cancelled = !watcher.report(watcher.context, fraction);
    return !watcher.cancelled;
}

static bool report_for_cursor(void *context, double fraction) {
    (void)context;
    return lp_progress_report(fraction);
}

void lp_progress_reattach(void) {
    lp_store_watch_progress(watcher.report ? report_for_cursor : NULL, NULL);
}

void lp_watch_progress(lp_progress_function *report, void *context) {
    watcher.report = report;
    watcher.context = context;
    watcher.cancelled = false;
    lp_progress_reattach();
}

bool lp_progress_is_cancelled(void) {
    return watcher.cancelled;
}
