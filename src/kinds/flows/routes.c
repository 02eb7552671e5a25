/* The arrows of the timeline. */
#include "kinds/flows/timeline.h"
#include "server/routes/tiles.h"

#include <inttypes.h>

static void put_leg(void *context, const lp_run *run) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, run->begin, run->end, run->last.tag);
    lp_reply_wide(tiles->request, NULL, "%" PRIu64, run->last.detail);
    lp_json_end_array(tiles->json);
}

static bool draw_flows(lp_tiles *tiles, lapse_id track) {
    return lp_flow_tile(tiles->event_index, track, &tiles->window, put_leg, tiles);
}

static void route_timeline_flows(lp_request *request) {
    lp_reply_tiles(request, LP_TRACK_KINDS, LAPSE_FAMILY_FLOWS, draw_flows, NULL);
}

static void count_events(lp_request *request) {
    lp_json_uint(&request->reply, "flow_events",
                 lp_count_types(request->trace, 0, LAPSE_EVENT_FLOW_BEGIN, LAPSE_EVENT_FLOW_END));
}

static const lp_route routes[] = {LP_GET("timeline/flows", route_timeline_flows, ROWS), {0}};

const lp_api lp_flows_api = {.routes = routes, .add_to_contents = count_events};
