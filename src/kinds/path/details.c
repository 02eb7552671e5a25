#include "kinds/path/details.h"

#include "base/search.h"
#include "kinds/samples/samples.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/own_call.h"
#include "store/calls.h"

#include <stdlib.h>

#define FEWEST_SAMPLES 3

bool lp_find_longest_sleep(lp_history *history, lapse_id thread, int64_t from, int64_t to,
                           lp_sleep *sleep) {
    *sleep = (lp_sleep){0};
    from = LP_MAX(from, to - history->window_length);
    lp_schedules_hold(history->window.schedules, from, to);
    const lp_state_spans *schedule = lp_schedule_of(history->window.schedules, thread);
    const lp_state_span *longest = NULL;
    int64_t most = 0;
    for (size_t i = schedule ? lp_first_span_until(schedule, from) : 0;
         schedule && i < schedule->count && schedule->all[i].begin < to; i++) {
        const lp_state_span *span = &schedule->all[i];
        int64_t ns = span->state > LP_PREEMPTED ? lp_overlap(span->begin, span->end, from, to) : 0;
        longest = ns > most ? span : longest;
        most = LP_MAX(most, ns);
    }
    if (!longest)
        return schedule;
    bool is_crowded = lp_could_lack_core(schedule, longest, most / 2);
    if (!lp_explain_wait(history->explainer, thread, longest->begin, longest->end, &sleep->wait))
        return false;
    sleep->may_lack_core =
        is_crowded && most >= LP_LONG_WAIT_NS && sleep->wait.ending == LP_ENDING_UNKNOWN;
    return true;
}

bool lp_find_held_lock(lp_history *history, const lp_leg *leg, lp_dependency *found) {
    const lapse_trace *trace = history->window.trace;
    *found = (lp_dependency){0};
    if (leg->begin < 0 || leg->end > lapse_trace_get_info(trace)->end ||
        !lapse_trace_count_events(trace, leg->track, LAPSE_EVENT_LOCK_RELEASE))
        return true;
    const int64_t from = LP_MAX(leg->begin, leg->end - lp_history_least_reach(history));
    int64_t most = (leg->end - from) / 2;
    lp_history_reach(history, from, leg->end);
    for (lapse_id id = lapse_trace_get_info(trace)->last_id; id > 0; id--) {
        if (!lapse_trace_count_events(trace, id, LAPSE_EVENT_LOCK_WAIT) ||
            lp_process_of(trace, id) != lp_process_of(trace, leg->track))
            continue;
        const lp_track_history *other = lp_history_of(history, id);
        if (!other)
            return false;
        for (size_t i = 0; i < other->dependencies.count; i++) {
            const lp_dependency *wait = &other->dependencies.all[i];
            int64_t ns = lp_overlap(wait->begin, wait->released, from, leg->end);
            if (wait->lock && wait->by == leg->track && ns > most) {
                most = ns;
                *found = *wait;
            }
        }
    }
    return true;
}

const char *lp_own_function(const lapse_trace *trace, lapse_stack_id stack) {
    const lapse_symbol *symbol = lp_programs_own_call(trace, stack).symbol;
    return symbol ? lp_function_of(trace, symbol->function)->name : "";
}

static bool is_in_kernel(const lapse_trace *trace, const lapse_symbol *symbol) {
    return strcmp(lp_name_of(trace, lp_function_of(trace, symbol->function)->module), "[kernel]") ==
           0;
}

static bool is_on_path(const lp_path *path, const lp_sample *sample) {
    size_t at;
    LP_LOWER_BOUND(at, path->count, path->legs[at].end < sample->time);
    return at < path->count && path->legs[at].track == sample->track;
}

bool lp_find_chief_function(lapse_trace *trace, const lp_path *path, const lp_path_share *share,
                            const char **name) {
    const lapse_id track = share->longest.track;
    *name = "";
    if (!lapse_trace_count_events(trace, track, LAPSE_EVENT_SAMPLE))
        return true;
    bool *tracks = calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof *tracks);
    if (!tracks)
        return false;
    tracks[track] = true;
    lp_filter filter = {path->legs->begin, path->legs[path->count - 1].end, .tracks = tracks};
    lp_sample_cursor *samples = lp_sample_cursor_open(trace, &filter, (lp_zone_kinds){0});
    lp_map counts = LP_EMPTY_MAP; /* by function */
    uint64_t all = 0, most = 0, *count = &all;
    lapse_function_id chief = 0;
    for (const lp_sample *one; samples && count && (one = lp_sample_cursor_next(samples));) {
        if (!is_on_path(path, one) || lp_sample_cursor_zone(samples) != share->key.site)
            continue;
        const lapse_symbol *symbol = lp_programs_own_call(trace, one->stack).symbol;
        all++;
        if (symbol && !is_in_kernel(trace, symbol) &&
            (count = lp_map_insert(&counts, symbol->function)) && ++*count > most) {
            most = *count;
            chief = symbol->function;
        }
    }
    if (most >= FEWEST_SAMPLES && most > all / 2)
        *name = lp_function_of(trace, chief)->name;
    lp_map_free(&counts);
    free(tracks);
    return lp_sample_cursor_close(samples) && count;
}
