#include "server/reading.h"

#include "os/tools/system.h"
#include "os/tools/temporary.h"
#include "store/budget.h"

#include <stdlib.h>

#define CATCH_UP_PATIENCE_NS 100000000
#define TRIM_PERIOD_NS INT64_C(10000000000)

static void close_trace(lp_reading *reading) {
    lp_results_clear(&reading->results);
    lp_event_indexes_destroy(reading->rows);
    if (reading->trace)
        lapse_trace_close(reading->trace);
}

lp_reading *lp_reading_create(lapse_trace *trace) {
    lp_reading *reading = calloc(1, sizeof *reading);
    if (!reading) {
        lapse_trace_close(trace);
        return NULL;
    }
    /* Otherwise a viewer that always has some request under way would keep new data out. */
    lp_os_rwlock_prefer_writers(&reading->lock);
    if (lp_reading_replace(reading, trace))
        return reading;
    free(reading);
    return NULL;
}

void lp_reading_destroy(lp_reading *reading) {
    if (!reading)
        return;
    close_trace(reading);
    lp_resolver_destroy(reading->resolver);
    free(reading);
}

bool lp_reading_replace(lp_reading *reading, lapse_trace *trace) {
    lp_event_indexes *rows = lp_event_indexes_create(trace, lp_temporary_file);
    if (!rows) {
        lapse_trace_close(trace);
        return false;
    }
    lp_os_rwlock_write(&reading->lock);
    close_trace(reading);
    reading->trace = trace;
    reading->rows = rows;
    reading->revision++;
    reading->generation++;
    lp_os_rwlock_unlock(&reading->lock);
    return true;
}

static bool is_complete(lp_reading *reading) {
    lp_os_rwlock_read(&reading->lock);
    bool complete = lapse_trace_get_info(reading->trace)->complete;
    lp_os_rwlock_unlock(&reading->lock);
    return complete;
}

/* Requests run on threads with heaps of their own. Over hours each of those would come to keep the
 * most that it ever held. */
static void trim_heaps_if_due(lp_reading *reading) {
    int64_t end = lapse_trace_get_info(reading->trace)->end;
    if (end / TRIM_PERIOD_NS != reading->last_end / TRIM_PERIOD_NS)
        lp_os_trim_heap();
    reading->last_end = end;
}

bool lp_reading_catch_up(lp_reading *reading) {
    if (is_complete(reading))
        return true;
    if (!lp_os_rwlock_write_within(&reading->lock, CATCH_UP_PATIENCE_NS))
        return false;
    if (lapse_trace_refresh(reading->trace)) {
        if (reading->resolver)
            lp_resolve_trace(reading->trace, reading->resolver, LP_NOT_LOOKED_UP);
        lp_results_clear(&reading->results);
        lp_event_indexes_outdate(reading->rows);
        reading->revision++;
        trim_heaps_if_due(reading);
    }
    lp_os_rwlock_unlock(&reading->lock);
    return true;
}

void lp_reading_hold(lp_reading *reading, lp_request *request) {
    lp_os_rwlock_read(&reading->lock);
    request->reading = reading;
    request->trace = reading->trace;
}

void lp_reading_let_go(lp_request *request) {
    lp_results_let_go(request);
    lp_os_rwlock_unlock(&request->reading->lock);
    request->reading = NULL;
    request->trace = NULL;
}

const lp_event_index *lp_request_rows(lp_request *request, lapse_event_family family) {
    return lp_request_rows_at(request, family, 0);
}

const lp_event_index *lp_request_rows_at(lp_request *request, lapse_event_family family,
                                         int64_t resolution) {
    if (lp_request_failed(request))
        return NULL;
    const lp_event_index *event_index =
        lp_event_indexes_get(request->reading->rows, family, resolution);
    lp_request_check(request, event_index);
    return event_index;
}

const void *lp_request_result(lp_request *request, const lp_result_kind *kind,
                              const void *question) {
    return lp_results_get(&request->reading->results, request, kind, 0, question);
}

bool lp_request_check_rows(lp_request *request, bool succeeded) {
    if (!succeeded && lp_budget_refusal())
        lp_request_check(request, false);
    else if (!succeeded)
        lp_request_fail(request, LP_STATUS_FAILED,
                        "The server ran out of memory, or cannot read its temporary file in %s.",
                        lp_temporary_folder());
    return succeeded;
}
