/* Chrome's and Perfetto's formats have the same few shapes: slices, instants, counters, flows and
 * samples. Each kind turns its events into items of those shapes, in its export.c, so that the two
 * exports know no kind and differ only in spelling. */
#ifndef LAPSE_EXPORT_ITEMS_H
#define LAPSE_EXPORT_ITEMS_H

#include "base/map.h"
#include "convert/track_labels.h"
#include "query/kind.h"

typedef enum lp_shape {
    LP_ZONE_BEGIN,
    LP_ZONE_END,   /* none follows for an unfinished zone */
    LP_SPAN_BEGIN, /* spans nest on a row of their own */
    LP_SPAN_END,
    LP_INSTANT,
    LP_COUNTER,
    LP_FLOW_BEGIN,
    LP_FLOW_STEP,
    LP_FLOW_END,
    LP_SAMPLE,
    LP_RUN /* a thread had a core for `duration`; a format may leave these out */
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
    int64_t duration; /* at a zone's begin, -1 if it is unfinished; or a sample's weight */

    lapse_stack_id stack; /* of a sample */
    uint32_t core;        /* as in lapse_event */
    bool is_in_kernel;    /* of a sample */
    bool ends_preempted;  /* of a run */

    uint64_t id;         /* of a flow, a span's row or a counter; the last two are above any id */
    lapse_text row_name; /* of a span */

    bool is_integer; /* of a counter; its value is finite */
    int64_t integer;
    double real;
    lapse_plot_format format;

    lp_argument arguments[3];
    unsigned argument_count;
} lp_export_item;

/* An export in progress. A format fills in the first three. */
typedef struct lp_exporter {
    lapse_trace *trace;
    bool (*write)(void *context, const lp_export_item *item); /* false stops the export */
    void *context;

    bool failed;    /* a kind sets it when memory runs out */
    lp_buffer text; /* for a kind to build the next item's text in */
    lp_map state;   /* and to remember things from event to event; it starts empty */
} lp_exporter;

/* For the formats: have every kind emit its items, or its samples. Each track's zones come in order
 * of time, and so does each row. False if the export failed. */
bool lp_export_items(lp_exporter *out);
bool lp_export_samples(lp_exporter *out);

/* The rest is for the kinds. */

/* Calls `map` for each event of the family, until the export fails. */
void lp_export_events(lp_exporter *out, lapse_event_family family, lp_event_mapping *map);

void lp_emit(lp_exporter *out, lp_export_item *item, lp_shape shape, int64_t time);
/* For an event that tells of the time before it. The row is named after the item. */
void lp_emit_past_span(lp_exporter *out, lp_export_item *item, const lapse_event *event,
                       uint64_t row);
/* On the counter of the event's subject. The item has its name and its value. */
void lp_emit_counter(lp_exporter *out, lp_export_item *item, const lapse_event *event);

/* The id of one of the rows of the event's track and family. */
uint64_t lp_row_id(const lapse_event *event, uint64_t row);
const char *lp_subject_name(const lp_exporter *out, const lapse_event *event, const char *unnamed);
/* In the exporter's `text`. */
lapse_text lp_export_join(lp_exporter *out, const char *first, const char *second);

void lp_item_name_after_site(const lp_exporter *out, lp_export_item *item, lapse_id site,
                             lapse_text run_time_name);
void lp_item_add_number(lp_export_item *item, const char *key, int64_t number);
void lp_item_add_text(lp_export_item *item, const char *key, lapse_text text);
/* In hexadecimal, under "address". It uses the exporter's `text`. */
void lp_item_add_address(lp_exporter *out, lp_export_item *item, uint64_t address);

#endif
