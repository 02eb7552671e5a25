/* A message is an instant named after its text. */
#include "convert/chrome/categories.h"
#include "export/items.h"

void lp_messages_export(lp_exporter *out, const lapse_event *event) {
    lp_export_item item = {.track = event->track};
    if (event->type == LAPSE_EVENT_MESSAGE) {
        item.name = event->text;
        item.category = LP_CATEGORY_MESSAGE;
        lp_item_add_number(&item, "severity", event->flags);
        if (event->number)
            lp_item_add_number(&item, "color", (int64_t)event->number);
    } else {
        lp_item_name_after_site(out, &item, event->subject, event->text);
    }
    lp_emit(out, &item, LP_INSTANT, event->time);
}
