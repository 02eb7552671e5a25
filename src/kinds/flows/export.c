/* Both formats have flows of their own. */
#include "convert/chrome/categories.h"
#include "export/items.h"

void lp_flows_export(lp_exporter *out, const lapse_event *event) {
    lp_export_item item = {.track = event->track,
                           .name = lp_text_of("flow"),
                           .category = LP_CATEGORY_FLOW,
                           .id = event->number};
    lp_shape shape = event->type == LAPSE_EVENT_FLOW_BEGIN ? LP_FLOW_BEGIN
                     : event->type == LAPSE_EVENT_FLOW_END ? LP_FLOW_END
                                                           : LP_FLOW_STEP;
    lp_emit(out, &item, shape, event->time);
}
