/* Opening the trace of a live run, which may not have begun yet. */
#ifndef LAPSE_SERVER_RUN_TRACE_H
#define LAPSE_SERVER_RUN_TRACE_H

#include <lapse/reader.h>

/* Takes over the descriptor. For -1 the trace is an empty one. Null, with the cause in `error`, on
 * failure. */
lapse_trace *lp_open_run_trace(int file, lapse_error *error);

#endif
