/* One zone: its details, its children, and steps from it to others. */
#include "kinds/zones/routes/routes.h"
#include "kinds/switches/run_times.h"
#include "kinds/threads/replies.h"
#include "kinds/zones/columns.h"
#include "kinds/zones/details.h"
#include "kinds/zones/stats/stats.h"
#include "server/routes/tiles.h"
#include "store/store.h"

#include <math.h>
#include <stdlib.h>

#define MAX_CHILD_GROUPS 200

/* False if the request has failed. */
static bool required_stack(lp_request *request, lp_zone_stack *stack) {
    lapse_id track = lp_required_id(request, "track", LP_TRACK_KINDS);
    unsigned depth = (unsigned)lp_required_int(request, "depth", 0, LAPSE_MAX_DEPTH);
    int64_t at = lp_required_time(request, "at");
    return !lp_request_failed(request) &&
           lp_request_check(request, lp_zone_stack_at(request->trace, track, depth, at, stack));
}

static void reply_cores(lp_json *json, lapse_core_id begin, lapse_core_id end) {
    lp_json_int(json, "begin_core", (int64_t)begin - 1);
    lp_json_int(json, "end_core", (int64_t)end - 1);
}

static void reply_details(lp_request *request, const lp_zone_stack *stack) {
    lp_json *json = &request->reply;
    const lapse_zone *zone = stack->zones;
    const lp_facts *facts = lp_request_facts(request);
    uint64_t descendants;
    if (!facts ||
        !lp_request_check(request, lp_zone_count_descendants(request->trace, zone, &descendants)))
        return;
    lp_json_begin_object(json, "zone");
    lp_reply_zone_members(request, zone);
    lp_json_uint(json, "descendants", descendants);
    lp_json_uint(json, "stack", zone->notes ? zone->notes->stack : 0);
    reply_cores(json, zone->notes ? zone->notes->begin_core : 0,
                zone->notes ? zone->notes->end_core : 0);
    double less = (double)(zone->end - zone->begin) - (double)descendants * facts->zone_cost_ns;
    lp_json_real(json, "less_overhead_ns", less < 0 ? 0 : round(less));
    lp_json_begin_array(json, "parents");
    for (const lapse_zone *parent = zone + stack->count - 1; parent > zone; parent--) {
        lp_json_begin_object(json, NULL);
        lp_reply_place_members(request, parent);
        lp_json_text(json, "name", lp_zone_name(request->trace, parent));
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_end_object(json);
}

static void route_zone(lp_request *request) {
    lp_zone_stack stack;
    if (!required_stack(request, &stack))
        return;
    if (stack.count)
        reply_details(request, &stack);
    else
        lp_json_null(&request->reply, "zone");
    lp_zone_stack_free(&stack);
}

static void route_zone_children(lp_request *request) {
    lp_json *json = &request->reply;
    lp_zone_stack stack;
    if (!required_stack(request, &stack))
        return;
    lp_child_groups children = {0};
    if (stack.count)
        lp_request_check(request, lp_zone_children(request->trace, stack.zones, &children));
    lp_json_uint(json, "total", children.count);
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; i < LP_MIN(children.count, MAX_CHILD_GROUPS); i++) {
        const lp_child_group *group = &children.groups[i];
        lp_json_begin_object(json, NULL);
        lp_reply_site(request, "site", group->site);
        lp_json_uint(json, "count", group->count);
        lp_json_int(json, "total_ns", group->total_ns);
        lp_reply_place(request, "longest", &group->longest);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    free(children.groups);
    lp_zone_stack_free(&stack);
}

static void route_zone_step(lp_request *request) {
    static const char *const steps[] = {"child", "next", "previous", NULL};
    lp_zone_step step = lp_required_choice(request, "step", steps);
    lp_zone_stack stack;
    if (!required_stack(request, &stack))
        return;
    lapse_zone found = {0};
    if (stack.count)
        lp_request_check(request, lp_zone_take_step(request->trace, stack.zones, step, &found));
    lp_reply_place(request, "zone", &found);
    lp_zone_stack_free(&stack);
}

static bool measure_states(lapse_trace *trace, const lapse_zone *zone, lp_state_times *times) {
    lp_state_reader reader;
    if (!lp_state_reader_open(trace, &reader))
        return false;
    lp_state_meter meter = {.reader = &reader};
    bool measured = lp_state_meter_add(&meter, zone->track, zone->begin, zone->end, times);
    lp_state_meter_free(&meter);
    lp_state_reader_close(&reader);
    return measured;
}

static void route_zone_running(lp_request *request) {
    lp_zone_stack stack;
    if (!required_stack(request, &stack))
        return;
    lp_zone_schedule schedule = {0};
    lp_state_times states = {0};
    if (stack.count) {
        lp_run_meter *meter = lp_run_meter_for_zone(request->trace, stack.zones);
        lp_request_check(request, meter && lp_run_meter_measure(meter, stack.zones, &schedule) &&
                                      measure_states(request->trace, stack.zones, &states));
        lp_run_meter_destroy(meter);
    }
    lp_stats_row row = {.summary.durations.count = 1, .run_times = schedule.times};
    lp_reply_columns(request, lp_stats_columns, &row,
                     "running_ns waiting_ns unknown_ns preempted_ns blocked_ns waits migrations");
    lp_reply_states(&request->reply, &states);
    reply_cores(&request->reply, schedule.begin_core, schedule.end_core);
    lp_zone_stack_free(&stack);
}

static void put_span(void *context, const lp_span *span) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, span->depth, span->begin, span->end, (int64_t)span->count, span->site,
                  span->flags);
    if (span->color || span->name.size) {
        lp_json_uint(tiles->json, NULL, span->color);
        lp_json_text(tiles->json, NULL, span->name);
    }
    lp_json_end_array(tiles->json);
    lp_named_ids_add(&tiles->named, span->site);
}

static bool draw_zones(lp_tiles *tiles, lapse_id track) {
    const lp_window *window = &tiles->window;
    lp_store_tile(tiles->request->trace, track, window->from, window->to, window->resolution,
                  *(const lp_depths *)tiles->context, put_span, tiles);
    return true;
}

static void route_timeline_zones(lp_request *request) {
    lp_depths depths = lp_optional_depths(request);
    lp_named_ids sites = lp_reply_tiles(request, LP_TRACK_KINDS, 0, draw_zones, &depths);
    lp_reply_named_ids(request, "sites", &sites, lp_reply_site);
}

static const lp_route routes[] = {LP_GET("counts", lp_route_counts, SCAN),
                                  LP_GET("timeline/zones", route_timeline_zones, QUICK),
                                  LP_GET("zone", route_zone, QUICK),
                                  LP_GET("zone/children", route_zone_children, SCAN),
                                  LP_GET("zone/step", route_zone_step, SCAN),
                                  LP_GET("zone/running", route_zone_running, SCAN),
                                  LP_GET("zones/open", lp_route_open_zones, QUICK),
                                  LP_GET("site", lp_route_site, QUICK),
                                  LP_GET("sites", lp_route_sites, SCAN),
                                  LP_GET("statistics", lp_route_statistics, SCAN),
                                  LP_GET("self_times", lp_route_self_times, SCAN),
                                  LP_GET("tree", lp_route_tree, SCAN),
                                  LP_GET("find/histogram", lp_route_find_histogram, SCAN),
                                  LP_GET("find/groups", lp_route_find_groups, SCAN),
                                  LP_GET("find/zones", lp_route_find_zones, SCAN),
                                  LP_GET("live/sites", lp_route_live_sites, SCAN),
                                  LP_POST("live/site", lp_route_live_site, NO_TRACE),
                                  {0}};

const lp_api lp_zones_api = {.routes = routes};
