/* Chrome's and Perfetto's formats have the same few shapes: slices, instants, counters and flows.
 * This turns every kind of event into those, so that the two exports differ only in spelling. */
#ifndef LAPSE_CONVERT_TIMELINE_H
#define LAPSE_CONVERT_TIMELINE_H

#include <lapse/reader.h>
#include <stdbool.h>

/* The categories of what is not a zone. An import knows the first four again. */
#define LP_CATEGORY_FRAME "lapse.frame"
#define LP_CATEGORY_STARTUP_FRAME "lapse.startup_frame"
#define LP_CATEGORY_MESSAGE "lapse.message"
#define LP_CATEGORY_FLOW "lapse.flow"
#define LP_CATEGORY_STATE "lapse.state"
#define LP_CATEGORY_VALUE "lapse.value"
#define LP_CATEGORY_LOCK "lapse.lock"
#define LP_CATEGORY_MEMORY "lapse.memory"
#define LP_CATEGORY_SAMPLE "lapse.sample"
#define LP_CATEGORY_SWITCH "lapse.switch"
/* The name that stands for the main frame set. */
#define LP_MAIN_FRAMES "frame"

typedef enum lp_shape {
    LP_ZONE_BEGIN,
    LP_ZONE_END,   /* none follows for an unfinished zone */
    LP_SPAN_BEGIN, /* spans nest on a row of their own */
    LP_SPAN_END,
    LP_INSTANT,
    LP_COUNTER,
    LP_FLOW_BEGIN,
    LP_FLOW_STEP,
    LP_FLOW_END
} lp_shape;

typedef struct lp_argument {
    const char *key;
    lapse_text text; /* null bytes: it is the number */
    int64_t number;
} lp_argument;

typedef struct lp_export_item {
    lp_shape shape;
    lapse_id track; /* or a process */
    int64_t time;
    lapse_text name;
    const char *category; /* may be null */

    lapse_id site; /* of a zone or an instant, or 0 */
    bool has_run_time_name;
    int64_t duration; /* at a zone's begin; -1 if it is unfinished */

    uint64_t id;         /* of a flow, a span's row or a counter; the last two are above any id */
    lapse_text row_name; /* of a span */

    bool is_integer; /* of a counter; its value is finite */
    int64_t integer;
    double real;
    lapse_plot_format format;

    lp_argument arguments[3];
    unsigned argument_count;
} lp_export_item;

/* False stops the walk. */
typedef bool lp_item_visitor(void *context, const lp_export_item *item);

/* Each track's zones come in order of time, and so does each row. False if memory ran out or the
 * visitor stopped it. */
bool lp_walk_timeline(lapse_trace *trace, lp_item_visitor *visit, void *context);
/* For each thread a row of spans in which it ran or waited. */
bool lp_walk_switches(lapse_trace *trace, lp_item_visitor *visit, void *context);
/* For a format with no shape for samples: an instant each, named after its innermost function. */
bool lp_walk_samples(lapse_trace *trace, lp_item_visitor *visit, void *context);

#endif
