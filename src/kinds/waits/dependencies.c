/* A wait on a recorded condition variable depends on the thread that notified it. Where there are
 * context switches, the path learns that and more from each sleep in the wait (explain.h). */
#include "kinds/threads/dependency.h"
#include "kinds/waits/evidence.h"

static bool add_wait(lp_wait_evidence *notifications, const lp_wait_event *begun, int64_t end,
                     lp_dependencies *list) {
    lp_notifier notifier;
    if (!lp_find_notifier(notifications, begun->track, begun->number, begun->time, end, &notifier))
        return false;
    return !notifier.thread ||
           lp_depend(list,
                     (lp_dependency){begun->time, end, notifier.time, INT64_MIN, notifier.thread,
                                     .stack = begun->stack, .is_inferred = notifier.is_inferred});
}

static bool add_dependencies(void *state, const lp_dependency_window *window, lapse_id track,
                             lp_dependencies *list) {
    lapse_trace *trace = window->trace;
    lp_wait_evidence *notifications = state;
    notifications->trace = trace;
    if (!lapse_trace_count_events(trace, track, LAPSE_EVENT_CONDITION_WAIT))
        return true;
    const lp_state_spans *schedule = lp_schedule_of(window->schedules, track);
    lapse_event before;
    if (!schedule || !lp_find_last_event(trace, LAPSE_FAMILY_WAITS, track, window->from, &before))
        return false;
    lapse_event_cursor *events = lapse_events_open(
        trace, LAPSE_FAMILY_WAITS, track, before.type ? before.time : window->from, window->to);
    lp_wait_event begun = {0};
    bool going = events;
    for (const lapse_event *event; going && (event = lapse_events_next(events));) {
        if (event->type == LAPSE_EVENT_CONDITION_WAIT)
            begun =
                (lp_wait_event){event->time, event->number, .track = track, .stack = event->stack};
        if (event->type != LAPSE_EVENT_CONDITION_RETURN)
            continue;
        if (begun.track && !(event->flags & LAPSE_CONDITION_TIMED_OUT) &&
            !lp_span_before(schedule, event->time))
            going = add_wait(notifications, &begun, event->time, list);
        begun.track = 0;
    }
    lapse_events_close(events);
    return going;
}

static void release(void *state) {
    lp_wait_evidence_free(state);
}

const lp_dependency_source lp_waits_dependencies = {sizeof(lp_wait_evidence), add_dependencies,
                                                    release};
