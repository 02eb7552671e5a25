/* What befell each track or process: pauses, attaches, exits and crashes, for the timeline.
 * Plots, memory pools and frame sets have only missing ends. */
#ifndef LAPSE_KINDS_STATES_STATES_H
#define LAPSE_KINDS_STATES_STATES_H

#include "common/containers.h"
#include "query/timeline/tile.h"

typedef enum lp_state_kind {
    LP_STATE_SUSPENDED,
    LP_STATE_GAP,
    LP_STATE_STALL,
    LP_STATE_ATTACH,
    LP_STATE_EXIT,
    LP_STATE_CRASH,
    LP_STATE_MISSING, /* from where its data ends in a file that was cut short */
    LP_STATE_KINDS
} lp_state_kind;

typedef struct lp_state {
    int64_t begin, end;
    uint64_t amount;      /* the zones and events lost in a gap; the signal of a crash */
    lapse_text text;      /* the open zones at a crash */
    lapse_stack_id stack; /* at a crash */
    lapse_id track;
    lp_state_kind kind;
} lp_state;

typedef struct lp_states {
    lp_state *states; /* by track and begin */
    size_t count, capacity;
    lapse_trace *trace; /* has the exit of any track with no state here */
    lp_text_pool *texts;
    bool failed; /* while loading: memory ran out */
} lp_states;

/* What a live trace lacks is yet to come, so nothing of it is missing. */
bool lp_states_load(lapse_trace *trace, bool is_live, lp_states *states);
void lp_states_free(lp_states *states);

/* Visits those of one track or process that touch the window, in order of begin. Those of one
 * kind that begin in one pixel merge. */
void lp_states_tile(const lp_states *states, lapse_id track, const lp_window *window,
                    void (*visit)(void *context, const lp_state *state), void *context);

#endif
