/* The routes that routes.c lists and the files beside it answer. */
#ifndef LAPSE_KINDS_ZONES_ROUTES_ROUTES_H
#define LAPSE_KINDS_ZONES_ROUTES_ROUTES_H

#include "kinds/zones/routes/replies.h"

void lp_route_counts(lp_request *request);
void lp_route_open_zones(lp_request *request);
void lp_route_site(lp_request *request);
void lp_route_sites(lp_request *request);
void lp_route_statistics(lp_request *request);
void lp_route_self_times(lp_request *request);
void lp_route_tree(lp_request *request);
void lp_route_find_histogram(lp_request *request);
void lp_route_find_groups(lp_request *request);
void lp_route_find_zones(lp_request *request);
void lp_route_live_sites(lp_request *request);
void lp_route_live_site(lp_request *request);

#endif
