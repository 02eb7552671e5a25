/* The call tree of a profile, also for the routes of other kinds. */
#ifndef LAPSE_KINDS_SAMPLES_ROUTES_H
#define LAPSE_KINDS_SAMPLES_ROUTES_H

#include "kinds/samples/profile.h"
#include "server/routes/routes.h"

/* For an lp_result_kind whose result is an lp_tree, and depends on `direction`. */
bool lp_compute_profile_tree(lp_request *request, const void *profile, void *tree);
void lp_free_profile_tree(void *tree);
/* Writes a `Tree`. The profile is null if the request has failed. */
void lp_reply_profile_tree(lp_request *request, const lp_result_kind *kind,
                           const lp_profile *profile);

#endif
