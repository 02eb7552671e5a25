/* Goes through a track's begins and ends in the order of the file, and knows all about each zone at
 * its begin. A zone whose end was in a damaged block is left out, and its children stay. */
#ifndef LAPSE_STORE_CURSORS_ZONE_WALK_H
#define LAPSE_STORE_CURSORS_ZONE_WALK_H

#include <lapse/reader.h>
#include <stdbool.h>

/* A zone stays valid from its begin to its end. They nest at most LAPSE_MAX_DEPTH deep. */
typedef struct lp_zone_visitor {
    bool (*begin)(void *context, const lapse_zone *zone); /* false stops the walk */
    void (*end)(void *context, const lapse_zone *zone);
    void *context;
} lp_zone_visitor;

/* Visits the zones that touch [from, to], track after track; `tracks` is indexed by id, or null
 * for all. False if memory ran out or the visitor stopped it. */
bool lp_walk_zones(lapse_trace *trace, const bool *tracks, int64_t from, int64_t to,
                   const lp_zone_visitor *visitor);

#endif
