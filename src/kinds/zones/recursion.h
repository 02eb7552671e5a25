/* Counts recursion once among any choice of one site's zones, within each of any groups.
 *
 * Zones come children first. Each leaves the time of the outermost chosen zones in it, by group,
 * with the nearest zone of the site around it, which finds there what its own time repeats. */
#ifndef LAPSE_KINDS_ZONES_RECURSION_H
#define LAPSE_KINDS_ZONES_RECURSION_H

#include "base/map.h"
#include "store/store.h"

/* A zeroed struct is ready. */
typedef struct lp_recursion {
    lp_map repeated_ns; /* the result, by group */
    lp_map *inside;     /* by depth */
    lapse_id track;
    int64_t last_end;
} lp_recursion;

/* Takes every zone of the site that a track has in turn; `group` is 0 if it is not chosen. False if
 * memory runs out. */
bool lp_recursion_add(lp_recursion *recursion, const lp_zone_run *run, const lp_ended_zone *zone,
                      uint64_t group, int64_t ns);
void lp_recursion_free(lp_recursion *recursion);

#endif
