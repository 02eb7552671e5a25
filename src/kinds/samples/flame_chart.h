/* The samples of a thread as nested calls on its timeline, wherever it has no zone.
 *
 * A sample stands for the time around it, and neighbours that share their outer calls join. Where
 * a pixel holds several samples the first speaks for all, so a call's width stays in proportion to
 * its time at any zoom, and the work to the pixels. Under a zone, the calls start below the
 * function that opened it. */
#ifndef LAPSE_KINDS_SAMPLES_FLAME_CHART_H
#define LAPSE_KINDS_SAMPLES_FLAME_CHART_H

#include "query/timeline/tile.h"
#include "store/store.h"

typedef struct lp_sampled_call {
    int64_t begin, end;
    uint64_t samples;
    lapse_function_id function;
    unsigned depth; /* counted as that of zones */
    lapse_stack_id first_stack;
    bool goes_on; /* beyond the window, perhaps, so all these are only what was seen of it */
} lp_sampled_call;

typedef struct lp_flame_chart {
    lp_window window;
    lp_depths depths;
    /* The calls of one depth come in order of time. */
    void (*visit)(void *context, const lp_sampled_call *call);
    void *context;
} lp_flame_chart;

/* `levels` gets at least one more than the deepest depth that was visited, and more if deeper calls
 * may have been left out. False if memory runs out or `samples` cannot be read. */
bool lp_draw_flame_chart(lapse_trace *trace, const lp_event_index *samples, lapse_id track,
                         const lp_flame_chart *chart, unsigned *levels);

#endif
