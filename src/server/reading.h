/* An open trace with all that has been worked out from it, under a lock that requests share and
 * that taking in new data needs to itself. */
#ifndef LAPSE_SERVER_READING_H
#define LAPSE_SERVER_READING_H

#include "os/tools/threads.h"
#include "query/timeline/indexes.h"
#include "server/results.h"
#include "symbols/trace_symbols.h"

typedef struct lp_reading {
    lp_os_rwlock lock;
    lapse_trace *trace;
    lp_event_indexes *rows;
    lp_results results;
    lp_resolver *resolver; /* for what is appended; null if that comes with its symbols */
    uint64_t revision;     /* counts the changes */
    int64_t last_end;      /* of the trace, at the last change */
    uint64_t generation;   /* counts the replacements */
} lp_reading;

/* This and lp_reading_replace take over the trace, also if memory runs out. */
lp_reading *lp_reading_create(lapse_trace *trace);
void lp_reading_destroy(lp_reading *reading);

/* Waits for the requests that are running. */
bool lp_reading_replace(lp_reading *reading, lapse_trace *trace);
/* Takes in what was appended to the trace. If a request holds it for long, that is left for the
 * next call, since the others would have to wait as well, and the result is false. */
bool lp_reading_catch_up(lp_reading *reading);

/* Between these two the request has its `reading` and `trace`. */
void lp_reading_hold(lp_reading *reading, lp_request *request);
void lp_reading_let_go(lp_request *request);

/* For routes. They give null if the request has failed, before or now. */
const lp_event_index *lp_request_rows(lp_request *request, lapse_event_family family);
/* For tiles of that resolution only. */
const lp_event_index *lp_request_rows_at(lp_request *request, lapse_event_family family,
                                         int64_t resolution);
const void *lp_request_result(lp_request *request, const lp_result_kind *kind,
                              const void *question);
/* Takes what a walk over an event index returned, and passes it on. False fails the request. */
bool lp_request_check_rows(lp_request *request, bool succeeded);

#endif
