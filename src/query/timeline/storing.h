/* Gives a finished file the levels of detail of its events, so that no viewer has to replay them
 * for its first view. */
#ifndef LAPSE_QUERY_TIMELINE_STORING_H
#define LAPSE_QUERY_TIMELINE_STORING_H

#include <stdint.h>

/* Fewer of a family are replayed in a few hundredths of a second. */
#define LP_FEWEST_EVENTS_FOR_LOD 250000

/* Does what it can for each family with at least so many events, and otherwise leaves the file as
 * it is, which costs a reader only time. It reports progress, and can be cancelled. */
void lp_add_event_lods(const char *path, uint64_t fewest_events);

#endif
