/* Passes over a trace, for the other modules of the analysis.
 *
 * A pass over zones runs on all cores. The work is cut into stretches of tracks, which workers take
 * in turn; every worker has a state of its own that the caller merges. It gets the zones a block at
 * a time, so that what depends only on the site is worked out once for each of the block's codes.
 */
#ifndef LAPSE_QUERY_SCAN_H
#define LAPSE_QUERY_SCAN_H

#include "query/filter.h"
#include "store/store.h"

#define LP_MAX_WORKERS 64

typedef struct lp_scan {
    const lp_filter *filter;      /* its names are not looked at */
    const lp_site_choice *choice; /* may be null */
    bool whole_tracks;            /* a worker must see all the descendants of a zone that it sees */
    bool (*visit)(void *state, const lp_zone_run *run); /* false ends the scan, as a failure */
    void *states;                                       /* LP_MAX_WORKERS of them */
    size_t state_size;
    lp_note_detail notes; /* how much of them `visit` looks at */
} lp_scan;

/* Visits the zones that end in the filter's range, children before their parent. Those that begin
 * before the run's `from` do not lie wholly within it. */
bool lp_scan_zones(lapse_trace *trace, const lp_scan *scan);

/* Visits a family's events from `from` to `to`, until `visit` returns false. The result is false
 * only if the cursor could not be opened or the work was cancelled. */
bool lp_scan_events(lapse_trace *trace, lapse_event_family family, int64_t from, int64_t to,
                    bool (*visit)(void *context, const lapse_event *event), void *context);
/* The same for all state events, but for those of the tracks that did nothing but exit. There may
 * be millions of these, with a block each. */
bool lp_scan_unusual_states(lapse_trace *trace,
                            bool (*visit)(void *context, const lapse_event *event), void *context);

#endif
