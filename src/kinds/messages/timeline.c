/* A row for each track, of messages and instants. high: the severity, or -1 for an instant. tag:
 * the colour. detail: the stack. text. */
#include "query/names.h"
#include "query/timeline/event_index.h"

static bool feed(lp_event_index *event_index, void *state, const lapse_event *event) {
    (void)state;
    lp_item mark = {.begin = event->time, .end = event->time, .detail = event->stack};
    lapse_text text = event->text;
    if (event->type == LAPSE_EVENT_MESSAGE) {
        mark.high = event->flags;
        mark.tag = (uint32_t)event->number;
    } else if (event->type == LAPSE_EVENT_INSTANT) {
        const lapse_trace *trace = lp_event_index_trace(event_index);
        mark.high = -1;
        mark.tag = event->subject ? lapse_trace_definition(trace, event->subject)->color : 0;
        if (!text.size)
            text = lp_text_of(lp_name_of(trace, event->subject));
    } else {
        return true;
    }
    mark.text = lp_event_index_keep_text(event_index, text);
    return lp_event_index_add(event_index, event->track, &mark);
}

const lp_event_indexer lp_messages_rows = {.family = LAPSE_FAMILY_MESSAGES, .feed = feed};
