#include "server/routes/routes.h"
#include "query/table.h"

/* A parent and its child may begin together, so the site and the end tell them apart. */
static void route_gpu_zone(lp_request *request) {
    lapse_id track = lp_required_id(request, "track", LP_TRACK_KINDS);
    lapse_id site = lp_required_id(request, "site", LP_KIND(SITE));
    int64_t begin = lp_required_time(request, "begin"), end = lp_required_time(request, "end");
    if (lp_request_failed(request))
        return;
    lapse_event_cursor *events =
        lapse_events_open(request->trace, LAPSE_FAMILY_GPU, track, begin, begin);
    if (!lp_request_check(request, events))
        return;
    const lapse_event *zone;
    while ((zone = lapse_events_next(events)) &&
           (zone->subject != site || zone->size < (uint64_t)(end - begin)))
        ;
    if (zone)
        lp_reply_columns(request, lp_table_named("gpu_zones")->columns, zone,
                         "submitted_ns delay_ns error_ns");
    lapse_events_close(events);
}

static const lp_route routes[] = {LP_GET("zone/gpu", route_gpu_zone, QUICK), {0}};

const lp_api lp_gpu_api = {.routes = routes};
