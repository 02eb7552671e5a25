/* Each thread has its own watcher, so that a server can follow and cancel one request of many. */
#include "store/store.h"

static _Thread_local struct {
    bool (*report)(void *context, double fraction);
    void *context;
    double before, after; /* the parts of the whole around the current span */
} watcher;

void lp_store_watch_progress(bool (*report)(void *context, double fraction), void *context) {
    watcher.report = report;
    watcher.context = context;
}

void lp_store_progress_span(double from, double to) {
    watcher.before = from;
    watcher.after = 1 - to;
}

bool lp_store_report_progress(double fraction) {
    return !watcher.report ||
           watcher.report(watcher.context,
                          watcher.before + fraction * (1 - watcher.before - watcher.after));
}
