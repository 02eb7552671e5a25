/* A row for each track, of the legs that leave it. key: the begin. detail: the flow. tag: the track
 * that it goes to. */
#include "kinds/flows/timeline.h"

#include <stdlib.h>

#define MAX_CROSSING_LEGS 16

/* The state is the last event of each flow that is open. */
typedef struct open_flow {
    uint64_t flow;
    int64_t time;
    lapse_id track;
} open_flow;

static void *create(lapse_trace *trace) {
    (void)trace;
    lp_records *open = malloc(sizeof *open);
    if (open)
        *open = LP_RECORDS_OF(uint64_t, open_flow);
    return open;
}

static void destroy(void *open) {
    lp_records_free(open);
    free(open);
}

static void *copy(const void *original) {
    lp_records *open = create(NULL);
    if (open && !lp_records_copy(open, original)) {
        destroy(open);
        return NULL;
    }
    return open;
}

static bool feed(lp_event_index *event_index, void *open, const lapse_event *event) {
    open_flow *last = lp_records_get(open, &event->number);
    if (!last)
        return false;
    lp_item leg = {last->time, event->time, last->time, .detail = last->flow, .tag = event->track};
    if (last->track && event->type != LAPSE_EVENT_FLOW_BEGIN &&
        !lp_event_index_add(event_index, last->track, &leg))
        return false;
    *last = (open_flow){event->number, event->time, event->track};
    if (event->type == LAPSE_EVENT_FLOW_END)
        lp_records_remove(open, last);
    return true;
}

const lp_event_indexer lp_flows_rows = {
    .family = LAPSE_FAMILY_FLOWS, .feed = feed, .create = create, .copy = copy, .destroy = destroy};

enum {
    LEG_BEGINS = 1,
    LEG_ENDS = 2
};

typedef struct flow_painter {
    const lp_window *window;
    uint8_t *pixels; /* what each already has */
    unsigned crossing;
    lp_run_sink *sink;
    void *context;
} flow_painter;

static uint8_t *pixel_at(const flow_painter *painting, int64_t time) {
    const lp_window *window = painting->window;
    time = LP_MAX(window->from, LP_MIN(time, window->to));
    return painting->pixels + (lp_pixel_of(window, time) - lp_pixel_of(window, window->from));
}

static bool all_have(const flow_painter *painting, int64_t from, int64_t to, uint8_t what) {
    for (const uint8_t *at = pixel_at(painting, from), *last = pixel_at(painting, to); at <= last;
         at++)
        if (!(*at & what))
            return false;
    return true;
}

static bool paint(void *context, const lp_run *run) {
    flow_painter *painting = context;
    const lp_window *window = painting->window;
    if (!lp_window_touches(window, run->begin, run->end))
        return false;
    if (run->count > 1)
        return run->min_key < window->from ||
               !all_have(painting, run->min_key, run->max_key, LEG_BEGINS);
    if (run->begin < window->from && run->end > window->to) {
        if (painting->crossing == MAX_CROSSING_LEGS)
            return false;
        painting->crossing++;
    } else {
        uint8_t what = run->begin >= window->from ? LEG_BEGINS : LEG_ENDS;
        uint8_t *pixel = pixel_at(painting, what == LEG_BEGINS ? run->begin : run->end);
        if (*pixel & what)
            return false;
        *pixel |= what;
    }
    painting->sink(painting->context, run);
    return false;
}

bool lp_flow_tile(const lp_event_index *flows, lapse_id track, const lp_window *window,
                  lp_run_sink *sink, void *context) {
    size_t width = (size_t)((window->to - window->from) / window->resolution) + 2;
    flow_painter painting = {window, calloc(width, 1), 0, sink, context};
    bool painted = painting.pixels && lp_event_index_walk(flows, track, paint, &painting);
    free(painting.pixels);
    return painted;
}
