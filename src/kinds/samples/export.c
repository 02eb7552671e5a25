/* Each format has its own way to write a sample with its stack. */
#include "export/items.h"
#include "store/calls.h"

static void map_event(lp_exporter *out, const lapse_event *event, void *unused) {
    (void)unused;
    lp_export_item item = {.track = event->track,
                           .category = "lapse.sample",
                           .duration = lp_sample_weight(event),
                           .stack = event->stack,
                           .core = event->core};
    if (event->type == LAPSE_EVENT_SAMPLE)
        lp_emit(out, &item, LP_SAMPLE, event->time);
}

void lp_samples_export(lp_exporter *out) {
    lp_export_events(out, LAPSE_FAMILY_SAMPLES, map_event, NULL);
}
