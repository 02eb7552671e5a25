/* A frame is a span on its set's row. */
#include "convert/chrome/categories.h"
#include "export/items.h"

void lp_frames_export(lp_exporter *out, const lapse_event *event) {
    const lapse_definition *set = lapse_trace_definition(out->trace, event->subject);
    bool is_startup = event->flags & LAPSE_FRAME_IS_STARTUP;
    lp_export_item item = {.track = set && set->parent ? set->parent : event->track,
                           .name = lp_text_of(lp_subject_name(out, event, LP_MAIN_FRAMES)),
                           .category = is_startup ? LP_CATEGORY_STARTUP_FRAME : LP_CATEGORY_FRAME};
    lp_item_add_number(&item, "value", (int64_t)event->number);
    lp_emit_past_span(out, &item, event, event->subject);
}
