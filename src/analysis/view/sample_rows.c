#include "analysis/view/rows.h"

static bool feed(lp_digest *digest, void *state, const lapse_event *event) {
    (void)state;
    return event->type != LAPSE_EVENT_SAMPLE ||
           lp_digest_add(digest, event->track,
                         &(lp_item){event->time, event->time, .tag = event->stack});
}

const lp_digest_kind lp_sample_digest = {.family = LAPSE_FAMILY_SAMPLES, .feed = feed};
