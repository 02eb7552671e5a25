/* Pieces of replies that tell of zones, also for the routes of other kinds. */
#ifndef LAPSE_KINDS_ZONES_ROUTES_REPLIES_H
#define LAPSE_KINDS_ZONES_ROUTES_REPLIES_H

#include "kinds/zones/tree/tree.h"
#include "server/routes/routes.h"

/* Reads `direction`. */
bool lp_required_bottom_up(lp_request *request);

/* A `ZonePlace`, or null for the track 0. */
void lp_reply_place(lp_request *request, const char *key, const lapse_zone *zone);

/* These write into an object that is open. */
void lp_reply_zone_members(lp_request *request, const lapse_zone *zone);
void lp_reply_place_members(lp_request *request, const lapse_zone *zone);
/* A `Tree`: the part that `path` and `parts` ask for. `kinds` is what the ids in it are. */
void lp_reply_tree_members(lp_request *request, const lp_tree *tree, bool bottom_up, unsigned kinds,
                           void (*reply_id)(lp_request *request, const char *key, lapse_id id));

#endif
