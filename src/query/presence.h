/* What occurs within a part of a trace, for the panels that otherwise describe all of it. */
#ifndef LAPSE_QUERY_PRESENCE_H
#define LAPSE_QUERY_PRESENCE_H

#include "query/filter.h"

typedef struct lp_presence {
    bool *sites; /* by id, from malloc: it has a zone there, finished, unfinished or discarded */
    uint64_t zones, unfinished_zones, lost_zones, lost_events, frames, messages, samples;
} lp_presence;

/* As everywhere, zones and frames count if they lie wholly within the range. A gap counts in full
 * if it touches it. */
bool lp_presence_find(lapse_trace *trace, const lp_filter *filter, lp_presence *presence);

#endif
