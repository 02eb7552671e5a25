/* The calls of some zones, for questions about the time inside them. */
#ifndef LAPSE_KINDS_ZONES_CALLS_H
#define LAPSE_KINDS_ZONES_CALLS_H

#include "query/filter.h"

/* Visits the zones that pass the filter and lie wholly within its range, track after track and in
 * order of time, but for those inside another of their sites. False if `visit` returned false,
 * memory ran out or the work was cancelled. */
bool lp_visit_outermost_calls(lapse_trace *trace, const lp_filter *filter,
                              bool (*visit)(void *context, const lapse_zone *zone), void *context);

#endif
