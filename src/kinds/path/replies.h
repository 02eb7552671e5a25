/* An explanation in a reply, also for the routes of other kinds. */
#ifndef LAPSE_KINDS_PATH_REPLIES_H
#define LAPSE_KINDS_PATH_REPLIES_H

#include "kinds/path/explanation.h"
#include "server/request.h"

/* An `Explanation`. */
void lp_reply_explanation(lp_request *request, const char *key, const lp_explanation *explanation);

#endif
