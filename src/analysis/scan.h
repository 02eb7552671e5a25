/* Passes over a trace, for the other modules of the analysis.
 *
 * A pass over zones runs on all cores. The work is cut into pieces, each a track or a stretch of
 * one, which workers take in turn; every worker has a state of its own that the caller merges. */
#ifndef LAPSE_ANALYSIS_SCAN_H
#define LAPSE_ANALYSIS_SCAN_H

#include "analysis/filter.h"

#define LP_MAX_WORKERS 16

typedef struct lp_scanned_zone {
    const lapse_zone *zone;
    const lapse_zone_cursor *cursor; /* for lapse_zones_ancestor */
    /* How many levels, from the outermost down, enclosed this worker's previous zone too. */
    unsigned shared_levels;
} lp_scanned_zone;

typedef struct lp_scan {
    const lp_filter *filter; /* its names are not looked at */
    bool whole_tracks;       /* a worker must see all the descendants of a zone that it sees */
    bool (*visit)(void *state, const lp_scanned_zone *scanned); /* false if memory ran out */
    void *states;                                               /* LP_MAX_WORKERS of them */
    size_t state_size;
} lp_scan;

/* Visits the zones that lie wholly within the filter's range, children before their parent. */
bool lp_scan_zones(lapse_trace *trace, const lp_scan *scan);

/* Visits a family's events from `from` to `to`, until `visit` returns false. The result is false
 * only if the cursor could not be opened or the work was cancelled. */
bool lp_scan_events(lapse_trace *trace, lapse_event_family family, int64_t from, int64_t to,
                    bool (*visit)(void *context, const lapse_event *event), void *context);

#endif
