/* A track depends on a flow that reaches it only if it had nothing else to do when the flow left:
 * it was in a zone that waits, such as MPI_Recv, or asleep, or between zones. A job that lay in a
 * queue while its worker was busy decided nothing. */
#include "base/search.h"
#include "common/containers.h"
#include "kinds/threads/dependency.h"
#include "query/arithmetic.h"
#include "store/owners.h"

#include <stdlib.h>

/* How long a thread may run from waking to taking the flow, or from the flow's leaving if it spins.
 */
#define PROMPT_NS 200000
/* It may have to sleep again on the way, for the queue's lock. */
#define SPANS_ON_THE_WAY 16

typedef struct arrival {
    int64_t time, left;
    lapse_id track, sender;
    /* What the track's zones say of that moment. */
    int64_t last_end;
    lapse_zone around; /* its site is 0 if there is none */
} arrival;

typedef struct flow_history {
    bool is_read;
    arrival *arrivals; /* in order of track and then time */
    size_t count, capacity;
} flow_history;

typedef struct flow_under_way {
    uint64_t flow;
    int64_t time;
    lapse_id track;
    bool has_ended;
} flow_under_way;

/* Between hosts a message may seem to arrive before it left. */
static bool take_event(flow_history *history, lp_records *open, const lapse_event *event) {
    flow_under_way *last = lp_records_get(open, &event->number);
    if (!last)
        return false;
    bool begins = event->type == LAPSE_EVENT_FLOW_BEGIN, ends = event->type == LAPSE_EVENT_FLOW_END;
    bool is_paired = last->track && begins == last->has_ended;
    if (is_paired && last->track != event->track) {
        arrival *added = LP_APPEND(history->arrivals, history->count, history->capacity);
        if (!added)
            return false;
        *added = begins ? (arrival){last->time, event->time, last->track, .sender = event->track}
                        : (arrival){event->time, last->time, event->track, .sender = last->track};
    }
    *last = (flow_under_way){event->number, event->time, event->track, ends};
    if (is_paired && ends)
        lp_records_remove(open, last);
    return true;
}

LP_ORDER(compare_arrivals, arrival, LP_RISING(track), LP_RISING(time));

static bool read_window(flow_history *history, const lp_dependency_window *window) {
    lp_records open = LP_RECORDS_OF(uint64_t, flow_under_way);
    lapse_event_cursor *events =
        lapse_events_open(window->trace, LAPSE_FAMILY_FLOWS, 0, window->from, window->to);
    bool going = events;
    for (const lapse_event *event; going && (event = lapse_events_next(events));)
        going = take_event(history, &open, event);
    lapse_events_close(events);
    lp_records_free(&open);
    lp_sort(history->arrivals, history->count, sizeof(arrival), compare_arrivals, NULL);
    return history->is_read = going;
}

/* Zones come in order of ending, so the first that holds a moment is its innermost. */
static bool place_among_zones(const lp_dependency_window *window, arrival *arrivals, size_t count) {
    size_t *unplaced = malloc(count * sizeof *unplaced), depth = 0, next = 0;
    lapse_zone_cursor *zones = unplaced ? lapse_zones_open(window->trace, arrivals->track,
                                                           window->from, arrivals[count - 1].time)
                                        : NULL;
    int64_t last_end = INT64_MIN;
    for (const lapse_zone *zone; zones && (zone = lapse_zones_next(zones)); last_end = zone->end) {
        for (; next < count && arrivals[next].time <= zone->end; unplaced[depth++] = next++)
            arrivals[next].last_end = last_end;
        while (depth && arrivals[unplaced[depth - 1]].time >= zone->begin)
            arrivals[unplaced[--depth]].around = *zone;
    }
    for (; next < count; next++)
        arrivals[next].last_end = last_end;
    lapse_zones_close(zones);
    free(unplaced);
    return zones;
}

/* The sleep during which the flow left, if the track took it straight after. */
static const lp_state_span *sleep_before(const lp_state_spans *schedule, const arrival *flow) {
    const lp_state_span *asleep = lp_span_before(schedule, flow->left);
    if (!asleep || asleep->state <= LP_PREEMPTED || asleep->end > flow->time)
        return NULL;
    int64_t ran = 0;
    for (const lp_state_span *span = asleep + 1;
         span < schedule->all + schedule->count && span->begin < flow->time; span++) {
        ran += span->state == LP_RUNNING ? LP_MIN(span->end, flow->time) - span->begin : 0;
        if (ran > PROMPT_NS || span - asleep > SPANS_ON_THE_WAY)
            return NULL;
    }
    return asleep;
}

/* It is empty if the track did not wait for it. */
static lp_dependency wait_for(const lapse_trace *trace, const lp_state_spans *schedule,
                              const arrival *flow) {
    lp_dependency wait = {.released = flow->left, .since = INT64_MIN, .by = flow->sender};
    const lapse_zone *zone = &flow->around;
    const lp_state_span *asleep = sleep_before(schedule, flow);
    if (zone->site && lapse_trace_definition(trace, zone->site)->flags & LAPSE_SITE_WAITS) {
        wait.begin = zone->begin;
        wait.end = flow->left > zone->begin ? zone->end : zone->begin;
    } else if (asleep) {
        wait.begin = asleep->begin;
        wait.end = asleep->end;
        /* If cores were not short, a long delay was a sleep between polls. */
        int64_t delay = asleep->end - flow->left;
        wait.wakes = delay <= PROMPT_NS || lp_could_lack_core(schedule, asleep, delay);
    } else if (flow->last_end < flow->left && flow->left <= flow->time) {
        bool is_between_zones =
            zone->site ? zone->begin >= flow->left : flow->last_end != INT64_MIN;
        const lp_state_span *then = lp_span_before(schedule, flow->left);
        bool is_prompt = flow->time - flow->left <= PROMPT_NS;
        if (is_prompt || (is_between_zones && (!then || then->state == LP_PREEMPTED))) {
            wait.begin = zone->site && zone->begin < flow->left
                             ? LP_MAX(zone->begin, flow->last_end)
                             : flow->last_end;
            wait.end = flow->time;
            wait.is_inferred = true;
        }
    }
    return wait;
}

static bool add_dependencies(void *state, const lp_dependency_window *window, lapse_id track,
                             lp_dependencies *list) {
    flow_history *history = state;
    if (lp_is_on_gpu(window->trace, track) ||
        (!lapse_trace_count_events(window->trace, track, LAPSE_EVENT_FLOW_END) &&
         !lapse_trace_count_events(window->trace, track, LAPSE_EVENT_FLOW_STEP)))
        return true;
    if (!history->is_read && !read_window(history, window))
        return false;
    size_t first, end;
    LP_LOWER_BOUND(first, history->count, history->arrivals[first].track < track);
    LP_LOWER_BOUND(end, history->count, history->arrivals[end].track <= track);
    if (first == end)
        return true;
    const lp_state_spans *schedule = lp_schedule_of(window->schedules, track);
    bool going = schedule && place_among_zones(window, history->arrivals + first, end - first);
    for (size_t i = first; going && i < end; i++)
        going = lp_depend(list, wait_for(window->trace, schedule, &history->arrivals[i]));
    return going;
}

static void release(void *state) {
    free(((flow_history *)state)->arrivals);
}

const lp_dependency_source lp_flows_dependencies = {sizeof(flow_history), add_dependencies,
                                                    release};
