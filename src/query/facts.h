/* What the viewer's header says about a trace, from its index and its first process. */
#ifndef LAPSE_QUERY_FACTS_H
#define LAPSE_QUERY_FACTS_H

#include "query/overview.h"

typedef struct lp_facts {
    lp_counts counts;
    lapse_id first_process;                                  /* 0 if there is none */
    double start_unix_ns, timer_resolution_ns, zone_cost_ns; /* NaN if the trace does not say */
} lp_facts;

lp_facts lp_facts_of(const lapse_trace *trace);

#endif
