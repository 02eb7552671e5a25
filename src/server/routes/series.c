#include "server/routes/series.h"

#include "query/names.h"
#include "server/routes/tiles.h"

#include <math.h>

static const lp_api *api_of(const lapse_definition *series) {
    const lp_api *const *api = lp_apis;
    while ((*api)->series.defines != series->kind)
        api++;
    return *api;
}

unsigned lp_series_kinds(void) {
    unsigned kinds = 0;
    LP_FOR_EACH_API (api)
        if (api->series.defines)
            kinds |= 1u << api->series.defines;
    return kinds;
}

void lp_reply_series(lp_request *request, const lapse_definition *series) {
    lp_json *json = &request->reply;
    lp_begin_definition(json, series);
    lp_json_uint(json, "process", lp_process_of(request->trace, series->id));
    lp_json_uint(json, "color", series->color);
    api_of(series)->series.add_style(json, series);
    lp_json_end_object(json);
}

/* Searching for the shortest spelling, as lp_json_real does, would be most of a tile's time. */
static void put_value(lp_json *json, double value) {
    char digits[32] = "null";
    if (isfinite(value))
        (void)snprintf(digits, sizeof digits, "%.17g", value);
    lp_json_raw(json, NULL, digits);
}

static void put_points(void *context, const lp_run *run) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, run->begin, (int64_t)run->count);
    put_value(tiles->json, run->low);
    put_value(tiles->json, run->peak.high);
    put_value(tiles->json, lp_point_value(&run->last));
    if (run->last.text)
        lp_put_item_text(tiles, &run->last);
    lp_json_end_array(tiles->json);
}

static bool draw_series(lp_tiles *tiles, lapse_id id) {
    const lp_api *api = api_of(lapse_trace_definition(tiles->request->trace, id));
    tiles->event_index =
        lp_request_rows_at(tiles->request, api->series.family, tiles->window.resolution);
    return tiles->event_index &&
           lp_tile(tiles->event_index, id, &tiles->window, true, put_points, tiles);
}

static void route_timeline_series(lp_request *request) {
    lp_reply_tiles(request, lp_series_kinds(), 0, draw_series, NULL);
}

static const lp_route routes[] = {LP_GET("timeline/series", route_timeline_series, ROWS), {0}};

const lp_api lp_series_api = {.routes = routes};
