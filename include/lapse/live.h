/* Letting a viewer or a recorder attach to the running program, and what it may change there.
 * Functions that return int give 0 or an errno value, unless they ask a question. */
#ifndef LAPSE_LIVE_H
#define LAPSE_LIVE_H

#include "lapse.h"

/* Record only while someone is attached. Without it the latest data is kept in a bounded ring, and
 * whoever attaches gets that first. */
#define LAPSE_LISTEN_ON_DEMAND 1u
/* An attach also resumes the process, and the last detach suspends it. */
#define LAPSE_LISTEN_RESUMES 2u
/* At exit, wait until someone has attached and taken everything; on demand, only for those who
 * are attached. Without it the wait for a slow reader is short. */
#define LAPSE_LISTEN_WAIT_AT_EXIT 4u

typedef enum lapse_parameter_type {
    LAPSE_PARAMETER_INTEGER = 0,
    LAPSE_PARAMETER_BOOL = 1,
    LAPSE_PARAMETER_TRIGGER = 2 /* a button: the callback runs at each press */
} lapse_parameter_type;

/* Runs on a thread that the profiler starts for all callbacks; it may record, and call Lapse. */
typedef void lapse_parameter_callback(void *context, int64_t value);

#ifdef LAPSE_ENABLE

/* Listens on "[HOST:]PORT", as LAPSE_LISTEN does. The default host is loopback, where the same
 * user is admitted; any other needs LAPSE_TOKEN on both sides, or this gives EACCES. Port 0 takes a
 * free one, and names it on standard error. EINVAL for a host that is neither numeric nor
 * localhost, EADDRINUSE if the port is taken, EBUSY if the program already listens. Under
 * `lapse record` the recorder listens, and only LAPSE_LISTEN_ON_DEMAND counts. */
LAPSE_API int lapse_listen(const char *address, unsigned flags);
/* Whoever is attached gets a complete trace. */
LAPSE_API void lapse_stop_listening(void);
LAPSE_API int lapse_is_listening(void);
/* Whether anyone is attached, or the program runs under `lapse record` or `lapse view`. */
LAPSE_API int lapse_is_connected(void);
/* How many have attached so far; a recorder counts as one. */
LAPSE_API uint64_t lapse_connection_count(void);

/* A value that the viewer and `lapse control` can set. `callback` may be null. Defining a name
 * again replaces its value and callback. Returns 0 past 256 parameters. */
LAPSE_API lapse_id lapse_parameter_define(const char *name, lapse_parameter_type type,
                                          int64_t value, lapse_parameter_callback *callback,
                                          void *context);
LAPSE_API int64_t lapse_parameter_value(lapse_id parameter);

#else
#include "detail/live_disabled.h"
#endif

#endif
