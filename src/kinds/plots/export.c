/* A finite number is a point of a counter, and any other value an instant. */
#include "export/items.h"
#include "text/values.h"

#include <math.h>

void lp_plots_export(lp_exporter *out, const lapse_event *event) {
    const lapse_definition *plot = lapse_trace_definition(out->trace, event->subject);
    lp_export_item item = {.track = event->track,
                           .name = lp_text_of(lp_subject_name(out, event, "(unnamed)"))};
    if (lp_value_number(event, &item.real) && isfinite(item.real)) {
        item.is_integer = lp_value_integer(event, &item.integer);
        if (plot && plot->kind == LAPSE_DEFINES_PLOT)
            item.format = (lapse_plot_format)plot->number;
        lp_emit_counter(out, &item, event);
    } else {
        out->text.size = 0;
        lp_value_format(&out->text, event);
        item.category = "lapse.value";
        lp_item_add_text(&item, "text", lp_buffer_text(&out->text));
        lp_emit(out, &item, LP_INSTANT, event->time);
    }
}
