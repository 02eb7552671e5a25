/* A row for each plot. low, high: the extremes of the value's finite numbers, else NaN; see also
 * lp_point_value. text: the value, where a double cannot show it. */
#include "query/timeline/event_index.h"
#include "text/values.h"

#include <math.h>

#define LARGEST_EXACT_INTEGER 0x1p53

static void span_elements(lp_item *point, const lapse_event *event) {
    unsigned type = event->flags & ~LAPSE_VALUE_IS_ARRAY;
    size_t count = type < LAPSE_STRING ? event->text.size / lp_value_width(type) : 0;
    double last = NAN, element;
    for (size_t i = 0; i < count; i++) {
        const char *bytes = event->text.bytes + i * lp_value_width(type);
        lapse_event single = {.flags = type, .number = lp_value_widen(type, bytes)};
        if (!lp_value_number(&single, &element) || !isfinite(element))
            continue;
        point->low = fmin(point->low, element);
        point->high = fmax(point->high, element);
        last = element;
    }
    point->flags = LAPSE_VALUE_IS_ARRAY;
    memcpy(&point->detail, &last, sizeof last);
}

static bool is_shown_by(double number, lapse_value_type type) {
    if (type == LAPSE_INT64 || type == LAPSE_UINT64)
        return fabs(number) < LARGEST_EXACT_INTEGER;
    return isfinite(number) && type != LAPSE_BOOL && type != LAPSE_CHAR;
}

static bool keep_as_text(lp_event_index *event_index, lp_item *point, lapse_event event) {
    event.text.size = LP_MIN(event.text.size, LP_MAX_ITEM_TEXT * sizeof(double));
    lp_buffer text = {0};
    lp_value_format(&text, &event);
    point->text = lp_event_index_keep_text(event_index, lp_buffer_text(&text));
    bool kept = !text.failed;
    lp_buffer_free(&text);
    return kept;
}

static bool feed(lp_event_index *event_index, void *state, const lapse_event *event) {
    (void)state;
    if (event->type != LAPSE_EVENT_VALUE)
        return true;
    lp_item point = {.begin = event->time, .end = event->time, .low = NAN, .high = NAN};
    double number = NAN;
    if (!lp_value_number(event, &number))
        span_elements(&point, event);
    else if (isfinite(number))
        point.low = point.high = number;
    return (is_shown_by(number, event->flags) || keep_as_text(event_index, &point, *event)) &&
           lp_event_index_add(event_index, event->subject, &point);
}

const lp_event_indexer lp_plots_rows = {
    .family = LAPSE_FAMILY_PLOTS, .feed = feed, .is_stored = true};
