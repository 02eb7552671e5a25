#include "kinds/states/states.h"
#include "common/containers.h"

#include "base/search.h"
#include "query/pauses.h"
#include "query/scan.h"
#include "store/store.h"

#include <stdlib.h>

static bool add(lp_states *states, lp_state state) {
    if (!lp_text_pool_keep(&states->texts, &state.text) ||
        !LP_RESERVE(states->states, states->capacity, states->count + 1))
        states->failed = true;
    else
        states->states[states->count++] = state;
    return !states->failed;
}

static bool add_pauses(lapse_trace *trace, lp_states *states) {
    static const lp_state_kind kinds[] = {[LP_PAUSE_SUSPENDED] = LP_STATE_SUSPENDED,
                                          [LP_PAUSE_GAP] = LP_STATE_GAP,
                                          [LP_PAUSE_BEFORE_ATTACH] = LP_STATE_ATTACH,
                                          [LP_PAUSE_STALL] = LP_STATE_STALL};
    lp_pauses pauses;
    if (!lp_pauses_load(trace, &pauses))
        return false;
    bool added = true;
    for (size_t i = 0; added && i < pauses.count; i++) {
        const lp_pause *pause = &pauses.pauses[i];
        lp_state_kind kind = kinds[pause->kind];
        added = add(states, (lp_state){.begin = kind == LP_STATE_ATTACH ? pause->end : pause->begin,
                                       .end = pause->end,
                                       .amount = pause->lost_zones + pause->lost_events,
                                       .track = pause->track,
                                       .kind = kind});
    }
    lp_pauses_free(&pauses);
    return added;
}

static bool add_ending(void *context, const lapse_event *event) {
    lp_states *states = context;
    lp_state ending = {event->time, event->time, .track = event->track, .kind = LP_STATE_EXIT};
    if (event->type == LAPSE_EVENT_CRASH) {
        ending.kind = LP_STATE_CRASH;
        ending.amount = event->number;
        ending.text = event->text;
        ending.stack = event->stack;
    } else if (event->type != LAPSE_EVENT_EXIT) {
        return true;
    }
    return add(states, ending);
}

static bool add_missing_ends(const lapse_trace *trace, lp_states *states) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    for (lapse_id id = 1; !info->complete && id <= info->last_id; id++) {
        lp_state missing = {.end = info->end, .track = id, .kind = LP_STATE_MISSING};
        if (lp_store_data_end(trace, id, &missing.begin) && missing.begin < missing.end &&
            !add(states, missing))
            return false;
    }
    return true;
}

LP_ORDER(compare_states, lp_state, LP_RISING(track), LP_RISING(begin), LP_RISING(kind));

bool lp_states_load(lapse_trace *trace, bool is_live, lp_states *states) {
    *states = (lp_states){.trace = trace};
    if (!add_pauses(trace, states) || (!is_live && !add_missing_ends(trace, states)) ||
        !lp_scan_unusual_states(trace, add_ending, states) || states->failed) {
        lp_states_free(states);
        return false;
    }
    lp_sort(states->states, states->count, sizeof(lp_state), compare_states, NULL);
    return true;
}

void lp_states_free(lp_states *states) {
    free(states->states);
    lp_text_pool_free(states->texts);
}

static size_t first_of_track(const lp_states *states, lapse_id track) {
    size_t place;
    LP_LOWER_BOUND(place, states->count, states->states[place].track < track);
    return place;
}

/* What begins in one pixel: one state of each kind, in the order that they first came. */
typedef struct pixel {
    int64_t index;
    lp_state states[LP_STATE_KINDS];
    unsigned count;
} pixel;

static void add_to_pixel(pixel *current, const lp_state *state) {
    for (lp_state *same = current->states; same < current->states + current->count; same++)
        if (same->kind == state->kind) {
            same->end = LP_MAX(same->end, state->end);
            same->amount += state->kind == LP_STATE_GAP ? state->amount : 0;
            return;
        }
    current->states[current->count++] = *state;
}

static void visit_exits(lapse_trace *trace, lapse_id track, const lp_window *window,
                        void (*visit)(void *context, const lp_state *state), void *context) {
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_STATE, track, window->from, window->to);
    for (const lapse_event *event; cursor && (event = lapse_events_next(cursor));)
        visit(context,
              &(lp_state){event->time, event->time, .track = track, .kind = LP_STATE_EXIT});
    lapse_events_close(cursor);
}

void lp_states_tile(const lp_states *states, lapse_id track, const lp_window *window,
                    void (*visit)(void *context, const lp_state *state), void *context) {
    size_t first = first_of_track(states, track);
    if ((first == states->count || states->states[first].track != track) &&
        lapse_trace_count_events(states->trace, track, LAPSE_EVENT_EXIT))
        visit_exits(states->trace, track, window, visit, context);
    pixel current = {0};
    for (size_t i = first;; i++) {
        const lp_state *state = i < states->count ? &states->states[i] : NULL;
        bool is_over = !state || state->track != track || state->begin > window->to;
        if (!is_over && state->end < window->from)
            continue;
        if (is_over || lp_pixel_of(window, state->begin) != current.index) {
            for (unsigned k = 0; k < current.count; k++)
                visit(context, &current.states[k]);
            current.count = 0;
        }
        if (is_over)
            return;
        current.index = lp_pixel_of(window, state->begin);
        add_to_pixel(&current, state);
    }
}
