/* Goes through a track's zones as the program did, and knows all about each zone at its begin.
 *
 * The store gives a zone only after its children. So the zones are read in batches, each turned
 * round in memory, after a first pass has set aside the few that are open between batches. */
#ifndef LAPSE_CONVERT_ZONE_WALK_H
#define LAPSE_CONVERT_ZONE_WALK_H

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
