#include "analysis/flows.h"

#include "analysis/containers.h"
#include "analysis/scan.h"

typedef struct open_flow {
    uint64_t flow;
    lp_flow_point last;
} open_flow;

typedef struct linker {
    const lp_filter *filter;
    bool (*visit)(void *context, const lp_flow_link *link);
    void *context;
    lp_records open;
    bool failed;
} linker;

static bool take_event(void *context, const lapse_event *event) {
    linker *self = context;
    const lp_filter *filter = self->filter;
    lp_flow_point here = {event->time, event->track, event->zone_site};
    bool is_last = event->type == LAPSE_EVENT_FLOW_END;
    open_flow *flow = lp_records_find(&self->open, &event->number);
    if (flow && event->type != LAPSE_EVENT_FLOW_BEGIN && here.time >= filter->from &&
        (lp_filter_has_track(filter, flow->last.track) ||
         lp_filter_has_track(filter, here.track)) &&
        !self->visit(self->context, &(lp_flow_link){event->number, flow->last, here, is_last}))
        return false;

    /* A link that starts after the range is of no use, so such flows are let go. */
    if (is_last || here.time > filter->to) {
        if (flow)
            lp_records_remove(&self->open, flow);
        return here.time <= filter->to || self->open.count > 0;
    }
    flow = lp_records_get(&self->open, &event->number);
    if (flow)
        flow->last = here;
    self->failed = !flow;
    return flow;
}

bool lp_flows_visit(lapse_trace *trace, const lp_filter *filter,
                    bool (*visit)(void *context, const lp_flow_link *link), void *context) {
    linker self = {filter, visit, context, LP_RECORDS_OF(uint64_t, open_flow), false};
    bool succeeded =
        lp_scan_events(trace, LAPSE_FAMILY_FLOWS, INT64_MIN, INT64_MAX, take_event, &self);
    lp_records_free(&self.open);
    return succeeded && !self.failed;
}
