/* The zones that are open where the trace ends: what a program was doing when it was last heard. */
#include "kinds/zones/details.h"
#include "kinds/zones/routes/routes.h"
#include "store/owners.h"
#include "store/store.h"

#define MAX_TRACKS 100

/* The cursor gives children before their parents. False if the track has none. */
static bool reply_open_zones(lp_request *request, lapse_id track) {
    lp_json *json = &request->reply;
    int64_t end = lp_store_track_extent(request->trace, track).end;
    lapse_zone_cursor *cursor = lapse_zones_open(request->trace, track, end, INT64_MAX);
    bool has_any = false;
    for (const lapse_zone *zone;
         lp_request_check(request, cursor) && (zone = lapse_zones_next(cursor));) {
        if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
            continue;
        if (!has_any)
            lp_json_begin_array(json, NULL);
        has_any = true;
        lp_json_begin_object(json, NULL);
        lp_reply_place_members(request, zone);
        lp_json_text(json, "name", lp_zone_name(request->trace, zone));
        lp_json_end_object(json);
    }
    if (has_any)
        lp_json_end_array(json);
    lapse_zones_close(cursor);
    return has_any;
}

void lp_route_open_zones(lp_request *request) {
    const lapse_trace *trace = request->trace;
    const lapse_definition *definition;
    unsigned count = 0;
    lp_json_begin_array(&request->reply, "tracks");
    for (lapse_id id = 1; count < MAX_TRACKS && (definition = lapse_trace_definition(trace, id));
         id++)
        if (lp_is_track(definition) && !lp_has_exited(trace, id) &&
            !lp_has_exited(trace, lp_process_of(trace, id)))
            count += reply_open_zones(request, id);
    lp_json_end_array(&request->reply);
    lp_json_bool(&request->reply, "truncated", count == MAX_TRACKS);
}
