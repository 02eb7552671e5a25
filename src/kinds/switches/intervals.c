#include "kinds/switches/intervals.h"

#include "base/search.h"
#include "format/block.h"

#include <stdlib.h>

static bool begin_span(lp_switch_cover *cover, int64_t time) {
    if (cover->count && cover->spans[cover->count - 1].end == LP_MAX_TIME)
        return true;
    if (!LP_RESERVE(cover->spans, cover->capacity, cover->count + 1))
        return false;
    cover->spans[cover->count++] = (lp_covered_span){time, LP_MAX_TIME};
    return true;
}

/* Returns whether the recording was on. */
static bool end_spans(lp_switch_cover *cover, int64_t time) {
    bool was_on = cover->count && cover->spans[cover->count - 1].end == LP_MAX_TIME;
    while (cover->count && cover->spans[cover->count - 1].begin >= time)
        cover->count--;
    if (cover->count && cover->spans[cover->count - 1].end > time)
        cover->spans[cover->count - 1].end = time;
    return was_on;
}

static bool take_mark(lp_switch_cover *cover, const lapse_event *event) {
    int64_t time = LP_MAX(lp_clamp_time(event->time), 0);
    if (event->type == LAPSE_EVENT_SWITCHES_BEGIN) {
        cover->count = cover->is_assumed ? 0 : cover->count;
        cover->is_assumed = false;
        return begin_span(cover, time);
    }
    if (event->type != LAPSE_EVENT_SWITCHES_END && event->type != LAPSE_EVENT_SWITCHES_LOST)
        return true;
    cover->is_assumed = false;
    bool is_loss = event->type == LAPSE_EVENT_SWITCHES_LOST;
    bool was_on = end_spans(cover, time - (is_loss ? LP_MIN(LP_MAX(event->duration, 0), time) : 0));
    return !is_loss || !was_on || begin_span(cover, time);
}

bool lp_switch_cover_load(lapse_trace *trace, lapse_id process, lp_switch_cover *cover) {
    cover->count = 0;
    cover->is_assumed = true;
    if (!begin_span(cover, 0))
        return false;
    if (!process)
        return true;
    lapse_event_cursor *marks =
        lapse_events_open(trace, LAPSE_FAMILY_SWITCHES, process, INT64_MIN, INT64_MAX);
    bool loaded = marks;
    for (const lapse_event *event; loaded && (event = lapse_events_next(marks));)
        loaded = take_mark(cover, event);
    lapse_events_close(marks);
    return loaded;
}

const lp_covered_span *lp_covered_span_at(const lp_switch_cover *cover, int64_t time) {
    size_t after;
    LP_LOWER_BOUND(after, cover->count, cover->spans[after].begin <= time);
    return after && time <= cover->spans[after - 1].end ? &cover->spans[after - 1] : NULL;
}

const char *lp_thread_state_name(lp_thread_state state) {
    static const char *const names[] = {"running", "preempted", "blocked",   "waiting",
                                        "kernel",  "profiler",  "suspended", "unknown"};
    return names[state];
}

static lp_sched_interval interval_after(const lapse_event *event, int64_t time,
                                        lapse_core_id last_core) {
    lp_sched_interval interval = {.begin = time, .core = event->core};
    if (event->type == LAPSE_EVENT_SWITCH_IN) {
        interval.has_migrated = last_core && event->core && last_core != event->core;
        return interval;
    }
    interval.state = event->flags & LAPSE_SWITCH_PREEMPTED ? LP_PREEMPTED
                     : event->flags & LAPSE_SWITCH_BLOCKED ? LP_BLOCKED
                                                           : LP_WAITING;
    interval.has_next = event->flags & LAPSE_SWITCH_HAS_NEXT;
    if (interval.has_next) {
        interval.next_thread = (int64_t)event->number;
        interval.next_process = (int64_t)event->size;
        if (event->text.size)
            memcpy(interval.next_name, event->text.bytes,
                   LP_MIN(event->text.size, LP_MAX_TASK_NAME));
    }
    return interval;
}

static bool cut_open_interval(const lp_switch_follower *follower, const lp_switch_cover *cover,
                              int64_t until, lp_sched_interval *interval) {
    const lp_covered_span *span = lp_covered_span_at(cover, follower->open.begin);
    *interval = follower->open;
    interval->end = span ? LP_MIN(span->end, until) : INT64_MIN;
    interval->is_cut = true;
    return follower->has_begun && interval->end > interval->begin;
}

/* On a thread's track these stand for lapse_suspend_thread() and its end. */
static unsigned follow_mark(lp_switch_follower *follower, const lp_switch_cover *cover,
                            lapse_event_type type, int64_t time, lp_sched_interval *ended) {
    if (type == LAPSE_EVENT_SWITCHES_BEGIN)
        follower->resumed = time;
    if (type != LAPSE_EVENT_SWITCHES_END)
        return 0;
    bool has_ended = cut_open_interval(follower, cover, time, ended);
    *follower = LP_FOLLOWER_OF_OLD_THREAD;
    follower->resumed = LP_MAX_TIME;
    return has_ended;
}

unsigned lp_follow_switch(lp_switch_follower *follower, const lp_switch_cover *cover,
                          const lapse_event *event,
                          lp_sched_interval ended[LP_MAX_INTERVALS_PER_SWITCH]) {
    bool is_in = event->type == LAPSE_EVENT_SWITCH_IN;
    const lp_sched_interval *open = &follower->open;
    int64_t time = lp_clamp_time(event->time);
    if (!is_in && event->type != LAPSE_EVENT_SWITCH_OUT)
        return follow_mark(follower, cover, event->type, time, ended);
    const lp_covered_span *span = lp_covered_span_at(cover, time);
    bool is_unbroken = follower->has_begun && span && open->begin >= span->begin;
    unsigned count = 0;
    if (is_unbroken) {
        /* Two switches of one direction mean that one between them is missing. */
        count = is_in != (open->state == LP_RUNNING);
        ended[0] = *open;
    } else {
        count = cut_open_interval(follower, cover, time, ended);
        /* A thread whose first switch is in may just have started. */
        int64_t known_from = span ? LP_MAX(span->begin, follower->resumed) : time;
        if (time > known_from && (follower->has_begun || !is_in))
            ended[count++] = (lp_sched_interval){.begin = known_from,
                                                 .state = is_in ? LP_WAITING : LP_RUNNING,
                                                 .core = is_in ? 0 : event->core};
    }
    if (count && !ended[count - 1].is_cut) {
        ended[count - 1].end = time;
        ended[count - 1].next_core = is_in ? event->core : 0;
    }
    follower->open = interval_after(event, time, is_unbroken ? open->core : 0);
    follower->has_begun = true;
    return count;
}

static int64_t end_of(lapse_trace *trace, lapse_id track, int64_t until) {
    if (!track || !lapse_trace_count_events(trace, track, LAPSE_EVENT_EXIT))
        return until;
    lapse_event_cursor *states =
        lapse_events_open(trace, LAPSE_FAMILY_STATE, track, INT64_MIN, until);
    for (const lapse_event *event; states && (event = lapse_events_next(states));)
        if (event->type == LAPSE_EVENT_EXIT)
            until = LP_MIN(until, event->time);
    lapse_events_close(states);
    return until;
}

bool lp_open_interval(const lp_switch_follower *follower, const lp_switch_cover *cover,
                      lapse_trace *trace, lapse_id thread, int64_t until,
                      lp_sched_interval *interval) {
    until = end_of(trace, thread, LP_MIN(until, lapse_trace_get_info(trace)->end));
    until = end_of(trace, lapse_trace_definition(trace, thread)->parent, until);
    return cut_open_interval(follower, cover, until, interval);
}

bool lp_has_switches(const lapse_trace *trace, lapse_id track) {
    return lapse_trace_count_events(trace, track, LAPSE_EVENT_SWITCH_IN) ||
           lapse_trace_count_events(trace, track, LAPSE_EVENT_SWITCH_OUT);
}

bool lp_trace_has_switches(const lapse_trace *trace) {
    return lp_has_switches(trace, 0) ||
           lapse_trace_count_events(trace, 0, LAPSE_EVENT_SWITCHES_BEGIN);
}

struct lp_sched_cursor {
    lapse_trace *trace;
    lapse_id thread;
    lapse_event_cursor *events; /* null once they are over */
    lp_switch_cover cover;
    lp_switch_follower follower;
    lp_sched_interval ended[LP_MAX_INTERVALS_PER_SWITCH];
    unsigned count, next;
};

lp_sched_cursor *lp_sched_cursor_open(lapse_trace *trace, lapse_id thread) {
    lp_sched_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor)
        return NULL;
    *cursor = (lp_sched_cursor){.trace = trace, .thread = thread};
    if (lp_switch_cover_load(trace, lapse_trace_definition(trace, thread)->parent, &cursor->cover))
        cursor->events =
            lapse_events_open(trace, LAPSE_FAMILY_SWITCHES, thread, INT64_MIN, INT64_MAX);
    if (cursor->events)
        return cursor;
    lp_sched_cursor_close(cursor);
    return NULL;
}

const lp_sched_interval *lp_sched_cursor_next(lp_sched_cursor *cursor) {
    while (cursor->next == cursor->count && cursor->events) {
        const lapse_event *event = lapse_events_next(cursor->events);
        cursor->next = 0;
        if (event) {
            cursor->count =
                lp_follow_switch(&cursor->follower, &cursor->cover, event, cursor->ended);
            continue;
        }
        lapse_events_close(cursor->events);
        cursor->events = NULL;
        cursor->count = lp_open_interval(&cursor->follower, &cursor->cover, cursor->trace,
                                         cursor->thread, INT64_MAX, cursor->ended);
    }
    return cursor->next < cursor->count ? &cursor->ended[cursor->next++] : NULL;
}

void lp_sched_cursor_close(lp_sched_cursor *cursor) {
    if (!cursor)
        return;
    lapse_events_close(cursor->events);
    free(cursor->cover.spans);
    free(cursor);
}
