/* The states on the timeline, and the list of crashes. */
#include "kinds/states/states.h"
#include "server/routes/tiles.h"

static void put_state(void *context, const lp_state *state) {
    static const char *const kinds[LP_STATE_KINDS] = {"suspended", "gap",   "stall",  "attach",
                                                      "exit",      "crash", "missing"};
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, state->begin, state->end);
    lp_json_string(tiles->json, NULL, kinds[state->kind]);
    lp_json_uint(tiles->json, NULL, state->amount);
    lp_json_text(tiles->json, NULL, state->text);
    if (state->stack)
        lp_json_uint(tiles->json, NULL, state->stack);
    lp_json_end_array(tiles->json);
}

LP_RESULT_KIND(all_states, lp_states, void,
               lp_states_load(request->trace, request->service->live, result),
               lp_states_free(result), {NULL});

static bool draw_states(lp_tiles *tiles, lapse_id track) {
    const lp_states *states = lp_request_result(tiles->request, &all_states, NULL);
    if (states)
        lp_states_tile(states, track, &tiles->window, put_state, tiles);
    return states;
}

static void route_timeline_states(lp_request *request) {
    lp_reply_tiles(request,
                   LP_TRACK_KINDS | LP_KIND(PROCESS) | LP_KIND(PLOT) | LP_KIND(MEMORY_POOL) |
                       LP_KIND(FRAME_SET),
                   0, draw_states, NULL);
}

static void route_crashes(lp_request *request) {
    lp_json *json = &request->reply;
    lp_page page = lp_required_page(request);
    const lp_states *states = lp_request_result(request, &all_states, NULL);
    uint64_t total = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; states && i < states->count; i++) {
        const lp_state *state = &states->states[i];
        if (state->kind != LP_STATE_CRASH || !lp_page_has(page, total++))
            continue;
        lp_json_begin_object(json, NULL);
        lp_json_int(json, "time", state->begin);
        lp_json_uint(json, "track", state->track);
        lp_json_uint(json, "signal", state->amount);
        lp_json_text(json, "open_zones", state->text);
        lp_json_uint(json, "stack", state->stack);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", total);
}

static const lp_route routes[] = {LP_GET("timeline/states", route_timeline_states, ROWS),
                                  LP_GET("crashes", route_crashes, ROWS),
                                  {0}};

const lp_api lp_states_api = {.routes = routes};
