/* What there is to say about a trace as a whole. */
#ifndef LAPSE_QUERY_OVERVIEW_H
#define LAPSE_QUERY_OVERVIEW_H

#include "query/filter.h"
#include "query/warnings.h"
#include "text/units.h"

/* From the index alone. */
typedef struct lp_counts {
    uint64_t processes, sites;
    uint64_t threads, fibers; /* that recorded anything */
} lp_counts;

lp_counts lp_count_contents(const lapse_trace *trace);
/* As lapse_trace_count_events, for the types from `first` to `last`. */
uint64_t lp_count_types(const lapse_trace *trace, lapse_id track, lapse_event_type first,
                        lapse_event_type last);
/* Whether a thread, a fiber or a lane recorded anything. To end or be suspended is not enough. */
bool lp_track_has_data(const lapse_trace *trace, lapse_id track);
/* The first value of a property of a process, or for 0 of the first that has it; else null. */
const char *lp_property(const lapse_trace *trace, lapse_id process, const char *name);

/* Adds the trace's own warnings, that of gaps, and those that the kinds find by reading all of
 * their events. The caller frees `warnings` also after a failure. */
bool lp_collect_warnings(lapse_trace *trace, lp_warnings *warnings);
/* Adds those that bear on some topics: of misuse, of gaps, and the trace's own. */
void lp_collect_warnings_about(lapse_trace *trace, unsigned topics, lp_warnings *warnings);
/* "SIGSEGV", or "signal 77". */
lp_label lp_signal_label(uint64_t number);

#endif
