#include "server/routes/tiles.h"

#include "format/block.h"

#define MAX_PIXELS 16384

lp_named_ids lp_reply_tiles(lp_request *request, unsigned kinds, lapse_event_family family,
                            lp_row_drawer *draw, void *context) {
    lp_json *json = &request->reply;
    lp_tiles tiles = {request, json, .context = context};
    lp_window *window = &tiles.window;
    lapse_id ids[LP_MAX_TILE_ROWS];
    unsigned count = lp_optional_ids(request, "ids", kinds, ids, LP_MAX_TILE_ROWS);
    window->from = lp_required_time(request, "from");
    window->to = lp_required_int(request, "to", window->from, LP_MAX_TIME);
    int64_t finest =
        request->takes_any_width ? 1 : LP_MAX((window->to - window->from) / MAX_PIXELS, 1);
    window->resolution = lp_required_int(request, "resolution", finest, LP_MAX_TIME);
    if (family && count)
        tiles.event_index = lp_request_rows_at(request, family, window->resolution);
    lp_json_begin_array(json, "rows");
    for (unsigned i = 0; i < count && !lp_request_failed(request); i++) {
        lp_json_begin_object(json, NULL);
        lp_json_uint(json, "id", ids[i]);
        lp_json_begin_array(json, "items");
        lp_request_check_rows(request, draw(&tiles, ids[i]));
        lp_json_end_array(json);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    return tiles.named;
}

lp_depths lp_optional_depths(lp_request *request) {
    lp_depths depths;
    depths.first = (unsigned)lp_optional_int(request, "first_depth", 0, INT32_MAX, 0);
    depths.end = (unsigned)lp_optional_int(request, "depths", 1, INT32_MAX, INT32_MAX);
    return depths;
}

void lp_begin_item(lp_tiles *tiles, const int64_t *numbers, size_t count) {
    lp_json_begin_array(tiles->json, NULL);
    lp_json_ints(tiles->json, numbers, count);
}

void lp_put_item_text(lp_tiles *tiles, const lp_item *item) {
    lp_item_text room;
    lp_json_text(tiles->json, NULL, lp_event_index_text(tiles->event_index, item, &room));
}
