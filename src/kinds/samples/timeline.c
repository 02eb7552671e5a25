/* A row for each thread. tag: the stack. detail: the weight. */
#include "query/timeline/event_index.h"
#include "store/calls.h"

static bool feed(lp_event_index *event_index, void *state, const lapse_event *event) {
    (void)state;
    return event->type != LAPSE_EVENT_SAMPLE ||
           lp_event_index_add(event_index, event->track,
                              &(lp_item){event->time, event->time,
                                         .detail = (uint64_t)lp_sample_weight(event),
                                         .tag = event->stack});
}

const lp_event_indexer lp_samples_rows = {.family = LAPSE_FAMILY_SAMPLES, .feed = feed};
