/* A row of an event index as a timeline shows it: items that are too short to draw one by one
 * merge. */
#ifndef LAPSE_QUERY_TIMELINE_TILE_H
#define LAPSE_QUERY_TIMELINE_TILE_H

#include "query/timeline/event_index.h"

/* A stretch of time, both ends included, in which a pixel is `resolution` nanoseconds wide. */
typedef struct lp_window {
    int64_t from, to, resolution;
} lp_window;

/* Pixels are counted from time 0 and not from the window's edge, so that what merges does not
 * change, and flicker, while the window moves. */
static inline int64_t lp_pixel_of(const lp_window *window, int64_t time) {
    return time / window->resolution - (time % window->resolution < 0);
}

static inline bool lp_window_touches(const lp_window *window, int64_t begin, int64_t end) {
    return begin <= window->to && end >= window->from;
}

typedef void lp_run_sink(void *context, const lp_run *run);

/* Gives what touches the window, in order of ending: about two runs a pixel at most. With
 * `neighbours` the nearest item on each side comes too, for lines to be drawn to.
 * False if the event index's file cannot be read. */
bool lp_tile(const lp_event_index *event_index, uint64_t row, const lp_window *window,
             bool neighbours, lp_run_sink *sink, void *context);

#endif
