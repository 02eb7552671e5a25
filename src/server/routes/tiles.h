/* For the routes that draw the timeline: the tiles of a stretch of time, one row for each id that
 * is asked for. */
#ifndef LAPSE_SERVER_ROUTES_TILES_H
#define LAPSE_SERVER_ROUTES_TILES_H

#include "query/timeline/tile.h"
#include "server/routes/routes.h"
#include "store/store.h"

#define LP_MAX_TILE_ROWS 64

typedef struct lp_tiles {
    lp_request *request;
    lp_json *json;
    lp_window window;
    const lp_event_index *event_index; /* that of the family, if any */
    lp_named_ids named;
    void *context;
} lp_tiles;

/* Writes the items of a row. False if memory ran out or the event index's file cannot be read. */
typedef bool lp_row_drawer(lp_tiles *tiles, lapse_id id);

/* Reads the window, and the ids, which are of these `kinds`, and writes their rows. `family` may be
 * 0. Returns the ids that `draw` has named. */
lp_named_ids lp_reply_tiles(lp_request *request, unsigned kinds, lapse_event_family family,
                            lp_row_drawer *draw, void *context);

/* From `first_depth` and `depths`; by default all. */
lp_depths lp_optional_depths(lp_request *request);

/* Opens an item's array, with its first numbers. */
#define LP_BEGIN_ITEM(tiles, ...)                  \
    lp_begin_item(tiles, (int64_t[]){__VA_ARGS__}, \
                  sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
void lp_begin_item(lp_tiles *tiles, const int64_t *numbers, size_t count);
void lp_put_item_text(lp_tiles *tiles, const lp_item *item);

#endif
