/* Flows as links, each from one event of a flow to the next. A step or an end whose begin was not
 * recorded has no link to it. Memory grows with the flows that are open at once. */
#ifndef LAPSE_ANALYSIS_FLOWS_H
#define LAPSE_ANALYSIS_FLOWS_H

#include "analysis/filter.h"

typedef struct lp_flow_point {
    int64_t time;
    lapse_id track, zone_site;
} lp_flow_point;

typedef struct lp_flow_link {
    uint64_t flow;
    lp_flow_point from, to;
    bool is_last;
} lp_flow_link;

/* Visits the links that overlap the filter's range and have an end on one of its tracks, in order
 * of arrival, until `visit` returns false. */
bool lp_flows_visit(lapse_trace *trace, const lp_filter *filter,
                    bool (*visit)(void *context, const lp_flow_link *link), void *context);

#endif
