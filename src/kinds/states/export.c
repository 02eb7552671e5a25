/* Suspensions, gaps and stalls are spans, and what begins or ends a recording is an instant. */
#include "export/items.h"

static void map_pause(lp_exporter *out, lp_export_item *item, const lapse_event *event) {
    item->row_name = item->name = lp_text_of("suspended");
    item->id = lp_row_id(event, LAPSE_EVENT_SUSPEND);
    uint64_t *was = lp_map_insert(&out->state, event->track),
             is = event->type == LAPSE_EVENT_SUSPEND;
    out->failed |= !was;
    if (was && *was != is) {
        lp_emit(out, item, is ? LP_SPAN_BEGIN : LP_SPAN_END, event->time);
        *was = is;
    }
}

void lp_states_export(lp_exporter *out, const lapse_event *event) {
    lp_export_item item = {.track = event->track, .category = "lapse.state"};
    switch (event->type) {
    case LAPSE_EVENT_SUSPEND:
    case LAPSE_EVENT_RESUME:
        map_pause(out, &item, event);
        break;
    case LAPSE_EVENT_GAP:
        item.name = lp_text_of("data lost");
        lp_item_add_number(&item, "zones", (int64_t)event->number);
        lp_item_add_number(&item, "events", (int64_t)event->size);
        lp_emit_past_span(out, &item, event, event->type);
        break;
    case LAPSE_EVENT_STALL:
        item.name = lp_text_of("waiting for the profiler");
        lp_emit_past_span(out, &item, event, event->type);
        break;
    case LAPSE_EVENT_CRASH:
        item.name = lp_text_of("crash");
        lp_item_add_number(&item, "signal", (int64_t)event->number);
        lp_item_add_address(out, &item, event->size);
        lp_item_add_text(&item, "zones", event->text);
        lp_emit(out, &item, LP_INSTANT, event->time);
        break;
    case LAPSE_EVENT_ATTACH:
    case LAPSE_EVENT_EXIT:
        item.name = lp_text_of(event->type == LAPSE_EVENT_EXIT ? "exit" : "attach");
        lp_emit(out, &item, LP_INSTANT, event->time);
        break;
    default:
        break;
    }
}
