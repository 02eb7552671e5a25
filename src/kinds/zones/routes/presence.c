#include "kinds/zones/routes/presence.h"

#include "kinds/zones/stats/stats.h"
#include "query/scan.h"

#include <stdlib.h>

typedef struct counter {
    const lp_filter *filter;
    lp_presence *presence;
    lapse_event_type type;
} counter;

static bool count_event(void *context, const lapse_event *event) {
    const counter *self = context;
    lp_presence *presence = self->presence;
    int64_t begin = lp_wrapping_subtract(event->time, event->duration);
    if (!lp_filter_has_track(self->filter, event->track))
        return true;
    presence->events[LAPSE_FAMILY_OF(event->type)] +=
        event->type == self->type && begin >= self->filter->from;
    if (event->type == LAPSE_EVENT_GAP && begin <= self->filter->to) {
        presence->lost_zones += event->number;
        presence->lost_events += event->size;
    }
    return true;
}

static bool count_zones(lapse_trace *trace, const lp_filter *filter, lp_presence *presence) {
    lp_stats stats;
    if (!lp_stats_compute(trace, &(lp_stats_request){.filter = *filter}, &stats))
        return false;
    for (size_t i = 0; i < stats.count; i++) {
        const lp_stats_row *row = &stats.rows[i];
        presence->sites[row->key.site] = true;
        presence->zones += row->summary.durations.count;
        presence->unfinished_zones += row->summary.unfinished;
    }
    lp_stats_free(&stats);
    return true;
}

bool lp_presence_find(lapse_trace *trace, const lp_filter *filter, lp_presence *presence) {
    size_t ids = (size_t)lapse_trace_get_info(trace)->last_id + 1;
    *presence = (lp_presence){.sites = calloc(ids, sizeof(bool))};
    bool found = presence->sites && count_zones(trace, filter, presence);
    LP_FOR_EACH_KIND (kind)
        if (found && kind->is_headline)
            found = lp_scan_events(trace, kind->family, filter->from, filter->to, count_event,
                                   &(counter){filter, presence, kind->counts->type});
    if (found && lp_scan_events(trace, LAPSE_FAMILY_STATE, filter->from, INT64_MAX, count_event,
                                &(counter){filter, presence, 0}))
        return true;
    free(presence->sites);
    return false;
}
