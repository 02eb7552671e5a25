/* The call tree of a profile, also for the routes of other kinds. */
#ifndef LAPSE_KINDS_SAMPLES_ROUTES_H
#define LAPSE_KINDS_SAMPLES_ROUTES_H

#include "kinds/samples/profile.h"
#include "kinds/zones/routes/replies.h"
#include "server/routes/routes.h"

/* Defines the lp_result_kind of a profile's tree. It takes the parameters of the profile. */
#define LP_PROFILE_TREE_KIND(name, ...)                                                           \
    LP_RESULT_KIND(                                                                               \
        name, lp_tree, lp_profile,                                                                \
        lp_profile_tree(request->trace, question,                                                 \
                        &(lp_tree_request){.bottom_up = lp_required_bottom_up(request)}, result), \
        lp_tree_free(result), {__VA_ARGS__, "direction"})
/* Writes a `Tree`. The profile is null if the request has failed. */
void lp_reply_profile_tree(lp_request *request, const lp_result_kind *kind,
                           const lp_profile *profile);

#endif
