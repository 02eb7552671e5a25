/* Each format has its own way to write a sample with its stack. */
#include "export/items.h"
#include "store/calls.h"

void lp_samples_export(lp_exporter *out, const lapse_event *event) {
    lp_export_item item = {.track = event->track,
                           .category = "lapse.sample",
                           .duration = lp_sample_weight(event),
                           .stack = event->stack,
                           .core = event->core,
                           .is_in_kernel = event->flags & LAPSE_SAMPLE_IN_KERNEL};
    if (event->type == LAPSE_EVENT_SAMPLE)
        lp_emit(out, &item, LP_SAMPLE, event->time);
}
