/* Where a trace is blind or was disturbed: suspended spans, gaps, the time before an attach, and
 * stalls. One pass over the state events. */
#ifndef LAPSE_QUERY_PAUSES_H
#define LAPSE_QUERY_PAUSES_H

#include "query/filter.h"

typedef enum lp_pause_kind {
    LP_PAUSE_SUSPENDED,
    LP_PAUSE_GAP,
    LP_PAUSE_BEFORE_ATTACH,
    LP_PAUSE_STALL /* the thread waited for the drain; nothing is missing */
} lp_pause_kind;

typedef struct lp_pause {
    int64_t begin, end; /* one never resumed ends with its track or with the trace */
    lp_pause_kind kind;
    lapse_id track; /* a thread, or the process itself */
    lapse_id process;
    uint64_t lost_zones, lost_events;
} lp_pause;

typedef struct lp_pauses {
    lp_pause *pauses; /* in order of begin */
    size_t count;
    struct lp_cover *covers; /* for the two questions below */
    size_t cover_count;
} lp_pauses;

bool lp_pauses_load(lapse_trace *trace, lp_pauses *pauses);
void lp_pauses_free(lp_pauses *pauses);

typedef struct lp_pause_totals {
    uint64_t count;
    int64_t total_ns; /* summed over tracks */
} lp_pause_totals;

lp_pause_totals lp_pauses_total(const lp_pauses *pauses, lp_pause_kind kind);

/* Whether events of some thread of the process may be missing from [from, to]. Touching counts. */
bool lp_pauses_hide_events(const lp_pauses *pauses, lapse_id process, int64_t from, int64_t to);

typedef enum lp_interruption {
    LP_UNINTERRUPTED,
    LP_BY_SUSPENSION, /* of the track or of its whole process */
    LP_BY_GAP         /* on any track of its process */
} lp_interruption;

/* What interrupted the recording of a track within (from, to). Touching does not count. */
lp_interruption lp_pauses_interrupt(const lp_pauses *pauses, const lapse_trace *trace,
                                    lapse_id track, int64_t from, int64_t to);

/* For a replay of events: each suspended span or gap in turn that begins before a time, and then
 * null. `position` starts at 0. */
const lp_pause *lp_pauses_next_break(const lp_pauses *pauses, size_t *position, int64_t before);

#endif
