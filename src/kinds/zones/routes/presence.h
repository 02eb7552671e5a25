/* What occurs within a part of a trace, for the panels that otherwise describe all of it. */
#ifndef LAPSE_KINDS_ZONES_ROUTES_PRESENCE_H
#define LAPSE_KINDS_ZONES_ROUTES_PRESENCE_H

#include "query/filter.h"
#include "query/kind.h"

typedef struct lp_presence {
    bool *sites; /* by id, from malloc: it has a zone there, finished, unfinished or discarded */
    uint64_t zones, unfinished_zones, lost_zones, lost_events;
    uint64_t events[LP_MOST_FAMILIES]; /* of each headline kind */
} lp_presence;

/* As everywhere, zones and frames count if they lie wholly within the range. A gap counts in full
 * if it touches it. */
bool lp_presence_find(lapse_trace *trace, const lp_filter *filter, lp_presence *presence);

#endif
