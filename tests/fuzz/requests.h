/* Requests to the viewer's API as text: "GET route?name=value&name=value", and after a line break
 * the body. */
#ifndef LAPSE_TESTS_FUZZ_REQUESTS_H
#define LAPSE_TESTS_FUZZ_REQUESTS_H

#include "fuzz.h"
#include "server/service.h"

/* Takes over the trace. */
lp_service *fuzz_serve(lapse_trace *trace);

/* Requires JSON or a sentence in reply. */
lp_status fuzz_ask(lp_service *service, lapse_text text);

/* Replaces what `request` holds with one that makes sense for the trace; false past the last.
 * Together they cover the routes that answer from a trace, and the tables of SQL. `choice` says
 * which of the trace's tracks, sites and so on are asked about. */
bool fuzz_example_request(const lapse_trace *trace, size_t index, unsigned choice,
                          lp_buffer *request);

#endif
