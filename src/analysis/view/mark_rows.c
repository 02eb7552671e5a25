#include "analysis/names.h"
#include "analysis/view/rows.h"

static bool feed(lp_digest *digest, void *state, const lapse_event *event) {
    (void)state;
    lp_item mark = {.begin = event->time, .end = event->time, .detail = event->stack};
    lapse_text text = event->text;
    if (event->type == LAPSE_EVENT_MESSAGE) {
        mark.high = event->flags;
        mark.tag = (uint32_t)event->number;
    } else if (event->type == LAPSE_EVENT_INSTANT) {
        const lapse_trace *trace = lp_digest_trace(digest);
        mark.high = -1;
        mark.tag = event->subject ? lapse_trace_definition(trace, event->subject)->color : 0;
        if (!text.size)
            text = lp_text_of(lp_name_of(trace, event->subject));
    } else {
        return true;
    }
    mark.text = lp_digest_keep_text(digest, text);
    return lp_digest_add(digest, event->track, &mark);
}

const lp_digest_kind lp_mark_digest = {.family = LAPSE_FAMILY_MESSAGES, .feed = feed};
