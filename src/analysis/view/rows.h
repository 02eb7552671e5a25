/* The digests of a trace, each made when it is first asked for, and what their rows hold. */
#ifndef LAPSE_ANALYSIS_VIEW_ROWS_H
#define LAPSE_ANALYSIS_VIEW_ROWS_H

#include "analysis/view/digest.h"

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
    /* See lock_rows.h. */
    LP_LOCK_ROWS,
    /* A row for each thread. tag: the stack. */
    LP_SAMPLE_ROWS,

    /* See schedule_rows.h. */
    LP_SCHEDULE_ROWS,

    LP_ROWS_KINDS
} lp_rows_kind;

extern const lp_digest_kind lp_frame_digest, lp_mark_digest, lp_plot_digest, lp_memory_digest,
    lp_flow_digest, lp_lock_digest, lp_sample_digest, lp_schedule_digest;

/* The number that an item of a plot or a pool ends on: of an array, its last finite element. */
double lp_point_value(const lp_item *item);

typedef struct lp_rows lp_rows;

/* `make_file` gives the files that large digests move out to. */
lp_rows *lp_rows_create(lapse_trace *trace, lp_file_maker *make_file);
void lp_rows_destroy(lp_rows *rows);

/* Call after the trace has grown, while no other thread uses the rows. */
void lp_rows_outdate(lp_rows *rows);
/* Up to date, and valid until the next lp_rows_outdate; null if memory ran out or the work was
 * cancelled. Any number of threads may ask at once. */
const lp_digest *lp_rows_get(lp_rows *rows, lp_rows_kind kind);

#endif
