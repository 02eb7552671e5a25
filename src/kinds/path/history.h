/* The states and dependencies of tracks within a window of time, read as they are asked for. So a
 * path costs what its range and its tracks do, and a long one no more memory than a window. It is
 * for one thread at a time, and must be gone before the trace is refreshed. */
#ifndef LAPSE_KINDS_PATH_HISTORY_H
#define LAPSE_KINDS_PATH_HISTORY_H

#include "base/map.h"
#include "kinds/threads/dependency.h"
#include "kinds/threads/states.h"
#include "kinds/waits/explain.h"

typedef struct lp_track_history {
    lp_state_spans states;        /* they cover the window */
    lp_dependencies dependencies; /* in order, and they do not overlap */
    bool has_zones_read;
    lp_state_spans zones;
} lp_track_history;

typedef struct lp_history {
    lp_state_reader reader;
    lp_wait_explainer *explainer;
    lp_dependency_window window;
    int64_t window_length;
    bool reads_ahead; /* later ranges follow */
    lp_records tracks;
    void **source_states; /* by kind */
} lp_history;

bool lp_history_open(lapse_trace *trace, lp_history *history);
void lp_history_close(lp_history *history);

/* What released a wait comes before its end, so this much of a window always lies behind a walk. */
static inline int64_t lp_history_least_reach(const lp_history *history) {
    return history->window_length / 4;
}

/* Makes the window hold `time`, and the least reach before it as far as that is after `from`. */
void lp_history_reach(lp_history *history, int64_t from, int64_t time);
/* It lasts until the window moves. Null if memory ran out or the work was cancelled. */
const lp_track_history *lp_history_of(lp_history *history, lapse_id id);
/* When the track was inside any zone, likewise. The spans' states mean nothing. */
const lp_state_spans *lp_history_zones_of(lp_history *history, lapse_id id);

#endif
