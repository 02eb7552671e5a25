/* The API of docs/http-api.md over one trace, or over a program that is running.
 *
 * A route is either quick, since it is answered from the index or from an event index, or a scan,
 * which can be cancelled. A live trace is opened once for each of the two, so that a long scan does
 * not keep new data off the timeline. */
#ifndef LAPSE_SERVER_SERVICE_H
#define LAPSE_SERVER_SERVICE_H

#include "query/sources.h"
#include "server/jobs.h"
#include "server/live.h"

/* What these point to must outlast the service. */
typedef struct lp_service_options {
    const char *path;      /* of the trace, as the user gave it; "" for a live one */
    const char *base_path; /* a trace to offer for comparison; "" for none */
    lp_source_map source_map;
} lp_service_options;

typedef struct lp_service {
    lp_service_options options;
    lp_reading *quick, *scans; /* the same, unless the trace is live */
    lp_live *live; /* or null; the caller starts it, and destroys it before the service */
    lp_results other_traces;
    lp_jobs jobs;
} lp_service;

/* Takes over the trace. Null if memory runs out. */
lp_service *lp_service_create(lapse_trace *trace, const lp_service_options *options);
/* Null, with the cause in `error`, on failure. */
lp_service *lp_service_create_live(const lp_live_options *live, const lp_service_options *options,
                                   lapse_error *error);
void lp_service_destroy(lp_service *service);

/* Fills in the request's reply or its failure. Any number of threads may call it at once. */
void lp_service_answer(lp_service *service, lp_request *request);

#endif
