/* The rows of threads and of cores on the timeline. */
#include "kinds/switches/timeline.h"
#include "server/routes/live.h"
#include "server/routes/tiles.h"

#define MAX_CORES 16384

static void put_schedule_span(void *context, const lp_schedule_span *span) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, span->begin, span->end, (int64_t)span->count, span->state,
                  span->running_ns, span->preempted_ns, (int64_t)span->migrations,
                  (int64_t)span->core - 1, span->thread);
    if (span->instead.size)
        lp_json_text(tiles->json, NULL, span->instead);
    lp_json_end_array(tiles->json);
}

static bool draw_schedule(lp_tiles *tiles, lapse_id row) {
    return lp_schedule_tile(tiles->event_index, row, &tiles->window, put_schedule_span, tiles);
}

static void route_timeline_running(lp_request *request) {
    lp_reply_tiles(request, LP_TRACK_KINDS, LAPSE_FAMILY_SWITCHES, draw_schedule, NULL);
}

static void route_timeline_cores(lp_request *request) {
    lp_reply_tiles(request, LP_ANY_ID, LAPSE_FAMILY_SWITCHES, draw_schedule, NULL);
}

static void route_cores(lp_request *request) {
    lp_json *json = &request->reply;
    const lp_event_index *event_index = lp_request_rows(request, LAPSE_FAMILY_SWITCHES);
    size_t count = 0;
    const uint64_t *rows =
        event_index ? lp_event_index_rows(event_index, LP_FIRST_CORE_ROW, LP_LAST_CORE_ROW, &count)
                    : NULL;
    lp_core_name core = {0};
    lp_json_begin_array(json, "cores");
    for (size_t i = 0; i < LP_MIN(count, MAX_CORES); i++) {
        lp_name_core(event_index, (uint32_t)rows[i], &core);
        lp_json_begin_object(json, NULL);
        lp_json_uint(json, "id", rows[i]);
        lp_json_uint(json, "number", core.number);
        lp_json_string(json, "host", core.host);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static void add_to_trace(lp_request *request) {
    lp_json_bool(&request->reply, "has_switches", lp_trace_has_switches(request->trace));
}

static int set_switches(lp_request *request, lp_session *session, lapse_error *error) {
    bool on = lp_required_int(request, "on", 0, 1);
    return lp_request_failed(request) ? 0 : lp_session_set_context_switches(session, on, error);
}

static void route_live_switches(lp_request *request) {
    lp_command_session(request, set_switches);
}

static const lp_route routes[] = {LP_GET("timeline/running", route_timeline_running, ROWS),
                                  LP_GET("timeline/cores", route_timeline_cores, ROWS),
                                  LP_GET("cores", route_cores, ROWS),
                                  LP_POST("live/switches", route_live_switches, NO_TRACE),
                                  {0}};

const lp_api lp_switches_api = {
    .routes = routes,
    .add_to_trace = add_to_trace,
    .track_count = {"switches", LAPSE_EVENT_SWITCH_OUT, LAPSE_EVENT_SWITCH_IN}};
