/* The event indexes of a trace, each made when it is first asked for, and what their rows hold. */
#ifndef LAPSE_QUERY_TIMELINE_INDEXES_H
#define LAPSE_QUERY_TIMELINE_INDEXES_H

#include "query/timeline/event_index.h"

typedef enum lp_rows_kind {
    /* A row for each frame set. key: the number. high: the duration, or -1 for the start-up frame.
     * flags: the event's. */
    LP_FRAME_ROWS,
    /* A row for each track, of messages and instants. high: the severity, or -1 for an instant.
     * tag: the colour. detail: the stack. text. */
    LP_MARK_ROWS,
    /* A row for each plot. low, high: the extremes of the value's finite numbers, else NaN; see
     * also lp_point_value. text: the value, where a double cannot show it. */
    LP_PLOT_ROWS,
    /* The same for each memory pool, of the bytes in use. */
    LP_MEMORY_ROWS,
    /* A row for each track, of the legs that leave it. key: the begin. detail: the flow. tag: the
     * track that it goes to. */
    LP_FLOW_ROWS,
    /* See kinds/locks/timeline.h. */
    LP_LOCK_ROWS,
    /* A row for each thread. tag: the stack. */
    LP_SAMPLE_ROWS,

    /* See kinds/switches/timeline.h. */
    LP_SCHEDULE_ROWS,

    LP_ROWS_KINDS
} lp_rows_kind;

extern const lp_event_indexer lp_frame_event_index, lp_mark_event_index, lp_plot_event_index,
    lp_memory_event_index, lp_flow_event_index, lp_lock_event_index, lp_sample_event_index,
    lp_schedule_event_index;

/* The number that an item of a plot or a pool ends on: of an array, its last finite element. */
double lp_point_value(const lp_item *item);

typedef struct lp_event_indexes lp_event_indexes;

/* `make_file` gives the files that large event indexes move out to. */
lp_event_indexes *lp_event_indexes_create(lapse_trace *trace, lp_file_maker *make_file);
void lp_event_indexes_destroy(lp_event_indexes *rows);

/* Call after the trace has grown, while no other thread uses the rows. */
void lp_event_indexes_outdate(lp_event_indexes *rows);
/* Up to date, and valid until the next lp_event_indexes_outdate; null if memory ran out or the work
 * was cancelled. Any number of threads may ask at once. */
const lp_event_index *lp_event_indexes_get(lp_event_indexes *rows, lp_rows_kind kind);

#endif
