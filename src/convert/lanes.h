/* Chooses lanes for zones that may overlap. Zones come in order of beginning, and each takes the
 * first lane that is free by then, in logarithmic time. A zeroed struct has no lanes. */
#ifndef LAPSE_CONVERT_LANES_H
#define LAPSE_CONVERT_LANES_H

#include <stddef.h>
#include <stdint.h>

#define LP_NO_LANE SIZE_MAX
#define LP_MAX_LANES 65536

typedef struct lp_lane_chooser {
    /* A binary tree with its root at 1 and a leaf per lane: the earliest moment at which a lane
     * below the node is free. */
    int64_t *free_at;
    size_t leaves;
} lp_lane_chooser;

/* Returns the lane's number, which is at most one more than any before; or LP_NO_LANE if
 * LP_MAX_LANES are busy or memory ran out. */
size_t lp_lanes_take(lp_lane_chooser *lanes, int64_t begin, int64_t end);
void lp_lanes_free(lp_lane_chooser *lanes);

#endif
