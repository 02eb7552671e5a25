/* The listener lets readers attach over TCP. It is part of the drain and is polled at each step,
 * so it works wherever the drain runs, needs no thread and no lock, and can never hold it up. A
 * drain has one, which serves all of its processes and ends with the last of them. */
#ifndef LAPSE_CAPTURE_LISTEN_LISTENER_H
#define LAPSE_CAPTURE_LISTEN_LISTENER_H

#include "../drain/source.h"

/* As lapse_listen, with the address and the token on a line each. */
int lp_listener_start_on_request(lp_source *source, char *text, unsigned flags);
/* For a new source: LAPSE_LISTEN. */
void lp_listener_follow_settings(lp_source *source);
/* The readers get the end of their traces during the steps that follow. */
void lp_listener_stop(lp_source *source);

/* These do nothing if the drain has no listener. */

/* True if it sent something and has more. */
bool lp_listener_step(lp_drain *drain);
/* In the middle of a step: sends what the readers will take, and does nothing else. */
void lp_listener_send(lp_drain *drain);
/* Before the program may be gone: waits, but not long, until what is queued is on its way. */
void lp_listener_settle(lp_source *source);
/* At the end of the last source: waits until the readers have everything, and is gone. */
void lp_listener_finish(lp_source *source);
/* What the readers' queues hold of their own. */
uint64_t lp_listener_memory(const lp_drain *drain);

#endif
