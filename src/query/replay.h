/* What the replays of locks and of memory share: one family's events in order of time, with the
 * suspends and gaps between them, in one go or in steps.
 *
 * Between two steps no cursor is open, so the trace may be refreshed. */
#ifndef LAPSE_QUERY_REPLAY_H
#define LAPSE_QUERY_REPLAY_H

#include "query/pauses.h"

/* How a replay stands after a step. */
typedef struct lp_step {
    uint64_t events; /* taken since the start */
    /* The trace has gained something that bears on earlier steps, such as a gap that began in one,
     * so what those gave no longer holds. Events that came too late are not noticed. */
    bool is_outdated;
    /* Cancelling ends a step early but in good order: the next one goes on at `rest_from`. */
    bool is_cut_short;
    int64_t rest_from;
} lp_step;

typedef struct lp_event_replay {
    lapse_trace *trace;
    lapse_event_family family;
    lp_pauses pauses;
    size_t next_pause;
    uint64_t breaks;            /* taken since the start */
    lapse_event_cursor *events; /* null between steps and at the end */
    int64_t from, until; /* of the step under way; once it is over, `from` is the next one's */
    lp_step step;
} lp_event_replay;

#define LP_REPLAY_OF(of_trace, of_family) \
    ((lp_event_replay){.trace = (of_trace), .family = (of_family), .from = INT64_MIN})

/* Starts the next step, which takes in what is up to this time. INT64_MAX is the last. */
bool lp_replay_step_to(lp_event_replay *replay, int64_t until);
/* Null at the end of the step. Take the breaks before the event first. */
const lapse_event *lp_replay_next_event(lp_event_replay *replay);
/* Each suspend or gap that begins before the event, or for null within the step; then null. */
const lp_pause *lp_replay_next_break(lp_event_replay *replay, const lapse_event *event);
void lp_replay_end_step(lp_event_replay *replay);
/* Between steps. The copy needs a step before anything else. */
lp_event_replay lp_replay_copy(const lp_event_replay *replay);
void lp_replay_free(lp_event_replay *replay);

#endif
