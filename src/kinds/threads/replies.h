/* States in a reply. */
#ifndef LAPSE_KINDS_THREADS_REPLIES_H
#define LAPSE_KINDS_THREADS_REPLIES_H

#include "kinds/threads/states.h"
#include "text/json.h"

/* As the member "states" of the open object. */
void lp_reply_states(lp_json *json, const lp_state_times *times);

#endif
