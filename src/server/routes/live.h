/* For the routes that are about a running program. */
#ifndef LAPSE_SERVER_ROUTES_LIVE_H
#define LAPSE_SERVER_ROUTES_LIVE_H

#include "server/service.h"

/* Null if the request has failed, as it does if the trace is not live. */
lp_live *lp_required_live(lp_request *request);
/* Returns 0, or an errno value with a sentence in `error`. It may fail the request instead. */
typedef int lp_session_command(lp_request *request, lp_session *session, lapse_error *error);
/* Calls it with the session held. */
void lp_command_session(lp_request *request, lp_session_command *give);

/* `path` and `live` of the summary. */
void lp_reply_origin_members(lp_request *request);

#endif
