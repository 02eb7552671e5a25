/* Reduces a trace to a measurement. */
#ifndef LAPSE_COMPARE_MEASURE_MEASURING_H
#define LAPSE_COMPARE_MEASURE_MEASURING_H

#include "compare/measure/measurement.h"
#include "query/filter.h"

typedef struct lp_measuring {
    lp_filter filter;
    const char *frame_set; /* null for the one with the most frames */
    bool uses_switches;    /* the same for all runs of a comparison */
} lp_measuring;

/* It makes one pass over the zones. */
bool lp_measure(lapse_trace *trace, const lp_measuring *request, lp_measurement *run);
void lp_measurement_free(lp_measurement *run);

#endif
