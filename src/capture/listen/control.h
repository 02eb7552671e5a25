/* Watching and changing a running program through its pools.
 *
 * Both functions speak the bodies of the wire's messages, also when a recorder in the same process
 * is the one that asks, so there is one way to control a program however it is reached. They run
 * on the drain's thread, and cover every process that it drains. */
#ifndef LAPSE_CAPTURE_LISTEN_CONTROL_H
#define LAPSE_CAPTURE_LISTEN_CONTROL_H

#include "../drain/drain.h"
#include "wire.h"

/* Appends a status. `backlog` is what waits to be sent to the one who gets it. */
void lp_control_describe(lp_drain *drain, uint64_t backlog, lp_buffer *status);
/* Carries out a request, which may be any bytes, and appends the reply. */
void lp_control_serve(lp_drain *drain, lp_input request, lp_buffer *reply);
void lp_control_set_suspended(lp_drain *drain, bool suspended);

#endif
