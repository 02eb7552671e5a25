/* The part of a measurement that is about zones. */
#ifndef LAPSE_COMPARE_MEASURE_ZONE_PASS_H
#define LAPSE_COMPARE_MEASURE_ZONE_PASS_H

#include "compare/measure/measurement.h"
#include "query/filter.h"

/* Where the finest slices of frames end. What follows the last frame counts as one more. */
typedef struct lp_frame_edges {
    int64_t ends[LP_MOST_SLICES];
    size_t count;
    unsigned shift;
} lp_frame_edges;

/* The run has its frames already. After a failure it is still to be freed. */
bool lp_measure_zones(lapse_trace *trace, const lp_filter *filter, const lp_frame_edges *edges,
                      lp_measurement *run);

#endif
