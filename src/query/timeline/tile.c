#include "query/timeline/tile.h"

typedef struct tile_painter {
    const lp_window *window;
    bool wants_before, wants_after;
    bool has_parts; /* a run of several items can be shown in them */
    lp_run_sink *sink;
    void *context;
    lp_run pending;
    enum {
        BEFORE,
        SHORT,
        LONG,
        AFTER
    } pending_kind;
    int64_t pending_pixel;
} tile_painter;

static void flush(tile_painter *painting) {
    if (painting->pending.count)
        painting->sink(painting->context, &painting->pending);
    painting->pending.count = 0;
}

static void start(tile_painter *painting, const lp_run *run, unsigned kind) {
    flush(painting);
    painting->pending = *run;
    painting->pending_kind = kind;
}

static bool paint(void *context, const lp_run *run) {
    tile_painter *painting = context;
    const lp_window *window = painting->window;
    if (run->end < window->from) {
        if (painting->wants_before && painting->pending_kind == BEFORE)
            painting->pending = lp_run_of(&run->last);
        return false;
    }
    if (run->begin > window->to) {
        if (painting->wants_after && (run->count == 1 || !painting->has_parts)) {
            start(painting, run, AFTER);
            painting->wants_after = false;
        }
        return painting->wants_after;
    }
    unsigned kind = run->end - run->begin < window->resolution ? SHORT : LONG;
    bool is_inside = run->begin >= window->from && run->end <= window->to;
    if (run->count > 1 && !painting->has_parts)
        kind = SHORT;
    else if (run->count > 1 && (kind == LONG || !is_inside))
        return true;

    /* Long items can end in one pixel only if they overlap. They merge too, to keep the bound. */
    int64_t pixel = lp_pixel_of(window, run->end);
    if (painting->pending_kind == kind && pixel == painting->pending_pixel)
        lp_run_merge(&painting->pending, run);
    else
        start(painting, run, kind);
    painting->pending_pixel = pixel;
    return false;
}

bool lp_tile(const lp_event_index *event_index, uint64_t row, const lp_window *window,
             bool neighbours, lp_run_sink *sink, void *context) {
    tile_painter painting = {.window = window,
                             .wants_before = neighbours,
                             .wants_after = neighbours,
                             .has_parts = lp_event_index_resolution(event_index) == 0,
                             .sink = sink,
                             .context = context,
                             .pending_kind = BEFORE};
    bool read = lp_event_index_walk(event_index, row, paint, &painting);
    flush(&painting);
    return read;
}
