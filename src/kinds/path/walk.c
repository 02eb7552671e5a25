#include "kinds/path/walk.h"

#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "query/arithmetic.h"
#include "store/owners.h"
#include "store/store.h"

#include <stdlib.h>

/* A longer chain of waiters loses those in its middle. */
#define DEEPEST_HOP 16
/* Crossings at one instant. More can only be a cycle, from clocks that disagree. */
#define MOST_CROSSINGS 64
/* A waker whose work kept the waiter for less than this part of the range was hardly late. */
#define BRIEF_WAIT 50
#define BRIEF_WAIT_IF_INFERRED 12

typedef struct path_walk {
    lp_history *history;
    lp_path *path;
    size_t first_leg;
    int64_t from, to, now;
    lapse_id track;
    uint32_t hop;
    int64_t stays_until; /* no wait is followed before the walk is back at this time */
    unsigned crossings;  /* since `now` last changed */
    bool failed;
} path_walk;

lapse_id lp_path_track(const lapse_trace *trace, lapse_id track) {
    lapse_id owner = lp_owner_of(trace, track);
    const lapse_definition *other = lapse_trace_definition(trace, owner);
    if (other && other->kind != LAPSE_DEFINES_PROCESS)
        return owner;
    for (lapse_id id = 1; owner == track && (other = lapse_trace_definition(trace, id)); id++)
        if (other->kind == LAPSE_DEFINES_THREAD && other->parent == track &&
            other->flags & LAPSE_THREAD_IS_MAIN)
            return id;
    return track;
}

static void add_leg(path_walk *self, int64_t begin, lp_thread_state state) {
    lp_path *path = self->path;
    lp_leg leg = {begin, self->now, self->track, self->hop, state};
    if (begin >= self->now)
        return;
    self->now = begin;
    self->crossings = 0;
    lp_leg *last = path->count > self->first_leg ? &path->legs[path->count - 1] : NULL;
    if (last && last->track == leg.track && last->hop == leg.hop && last->state == state) {
        last->begin = begin;
        return;
    }
    last = LP_APPEND(path->legs, path->count, path->capacity);
    if (last)
        *last = leg;
    self->failed |= !last;
}

/* How far the walk may go on this track before it has to look again. */
static int64_t horizon(const path_walk *self) {
    const lp_hop *hop = lp_hop_of(self->path, self->hop);
    return LP_MAX(LP_MAX(self->from, self->history->window.from), hop ? hop->floor : INT64_MIN);
}

static void stay(path_walk *self, const lp_track_history *track, int64_t until, bool was_woken) {
    until = LP_MAX(until, horizon(self));
    while (self->now > until) {
        const lp_state_span *span = lp_span_before(&track->states, self->now);
        bool sleeps = span->state == LP_BLOCKED || span->state == LP_WAITING;
        add_leg(self, LP_MAX(span->begin, until), sleeps && was_woken ? LP_PREEMPTED : span->state);
    }
}

static void come_back(path_walk *self) {
    const lp_hop *hop = lp_hop_of(self->path, self->hop);
    self->track = hop->waiter;
    self->stays_until = hop->wait.begin;
    self->hop = hop->parent;
}

static void cross(path_walk *self, const lp_dependency *wait) {
    lp_path *path = self->path;
    lp_hop hop = {*wait, wait->since, self->track, self->hop, 1, wait->is_inferred};
    self->track = wait->by;
    self->stays_until =
        ++self->crossings < MOST_CROSSINGS ? INT64_MAX : LP_MIN(wait->begin, self->now - 1);
    for (const lp_hop *earlier = lp_hop_of(path, self->hop); earlier;
         earlier = lp_hop_of(path, earlier->parent)) {
        if (earlier->waiter == wait->by) {
            self->hop = earlier->parent;
            self->stays_until = LP_MIN(self->stays_until, earlier->wait.begin);
            return;
        }
    }
    const lp_hop *parent = lp_hop_of(path, hop.parent);
    if (parent) {
        hop.floor = LP_MAX(hop.floor, parent->floor);
        hop.is_inferred |= parent->is_inferred;
        hop.depth = parent->depth + 1;
    }
    if (hop.depth > DEEPEST_HOP) {
        hop.wait.begin = parent->wait.begin;
        hop.waiter = parent->waiter;
        hop.parent = parent->parent;
        hop.depth--;
    }
    lp_hop *added = LP_APPEND(path->hops, path->hop_count, path->hop_capacity);
    self->failed |= !added || path->hop_count > UINT32_MAX;
    if (added)
        *added = hop;
    self->hop = (uint32_t)path->hop_count;
}

static void follow(path_walk *self, const lp_track_history *track, const lp_dependency *wait) {
    int64_t released = wait->by ? LP_MAX(wait->released, wait->begin) : wait->begin;
    stay(self, track, released, wait->wakes);
    if (wait->by && self->now <= released && self->now > horizon(self))
        cross(self, wait);
}

/* Whether all that the waker had left to do was a moment's work, or to get a core. */
static bool was_nearly_done(path_walk *self, const lp_dependency *wait) {
    const lp_track_history *waker = lp_history_of(self->history, wait->by);
    lp_state_times times = {0};
    if (waker)
        lp_sum_states(&waker->states, wait->begin, wait->released, &times);
    self->failed |= !waker;
    return lp_state_times_total(&times) - times.ns[LP_PREEMPTED] <
           (self->to - self->from) / (wait->is_inferred ? BRIEF_WAIT_IF_INFERRED : BRIEF_WAIT);
}

/* Its `by` is 0 if no thread is known to have ended it, and `released` may still tell when. */
static lp_dependency find_waker(path_walk *self, const lp_state_span *asleep) {
    lp_blocked_wait seen = {.woken_at = asleep->end};
    if (asleep->end <= self->history->window.to)
        self->failed |= !lp_explain_wait(self->history->explainer, self->track, asleep->begin,
                                         asleep->end, &seen);
    lp_dependency wait = {asleep->begin,
                          asleep->end,
                          seen.woken_at,
                          INT64_MIN,
                          seen.waker,
                          .wakes = true,
                          .is_inferred = seen.is_inferred};
    if (wait.by && (seen.reason == LAPSE_WAIT_MUTEX || was_nearly_done(self, &wait)))
        wait.since = wait.begin;
    return wait;
}

/* Until when the track showed no sign of work in the range, for one whose switches cannot tell. */
static int64_t idle_until(path_walk *self, lp_thread_state state) {
    if (!lp_store_track_extent(self->history->window.trace, self->track).rows)
        return state == LP_STATE_UNKNOWN ? self->now : self->from;
    if (self->history->window.from > self->from)
        return self->from; /* the range's start is not in sight yet */
    const lp_state_spans *zones = lp_history_zones_of(self->history, self->track);
    size_t first = zones ? lp_first_span_until(zones, self->from + 1) : 0;
    self->failed |= !zones;
    return zones && first < zones->count ? LP_MIN(zones->all[first].begin, self->now) : self->now;
}

/* A sleep in a zone is part of the work, such as reading a file. Of a thread with no zones that is
 * taken on trust, unless only timing led there. */
static bool sleeps_at_work(path_walk *self) {
    if (!lp_store_track_extent(self->history->window.trace, self->track).rows)
        return !lp_hop_of(self->path, self->hop)->wait.is_inferred;
    const lp_state_spans *zones = lp_history_zones_of(self->history, self->track);
    self->failed |= !zones;
    return zones && lp_span_before(zones, self->now);
}

/* Leaves a track that was idle until `busy_from`, though not while it was being waited for. */
static void leave_idle_track(path_walk *self, const lp_track_history *track, int64_t busy_from) {
    int64_t until = LP_MIN(busy_from, lp_hop_of(self->path, self->hop)->wait.begin);
    stay(self, track, until, false);
    if (self->now <= until)
        come_back(self);
}

/* Goes through one span of the scheduler's, back to `until` at most. */
static void pass_span(path_walk *self, const lp_track_history *track, int64_t until) {
    const lp_state_spans *schedule = lp_schedule_of(self->history->window.schedules, self->track);
    if (!schedule) {
        self->failed = true;
        return;
    }
    const lp_state_span *found = lp_span_before(schedule, self->now);
    size_t place = lp_first_span_until(schedule, self->now);
    lp_state_span span = found ? *found
                               : (lp_state_span){place ? schedule->all[place - 1].end : INT64_MIN,
                                                 self->now, .state = LP_STATE_UNKNOWN};
    bool sleeps = span.state == LP_BLOCKED || span.state == LP_WAITING;
    lp_dependency wait = sleeps && until <= span.begin ? find_waker(self, &span)
                                                       : (lp_dependency){.released = self->now};
    const lp_hop *hop = lp_hop_of(self->path, self->hop);
    bool is_first = hop && span.begin <= self->from && until <= self->from;
    if (wait.by)
        follow(self, track, &wait);
    else if (wait.released < self->now && wait.released > span.begin)
        stay(self, track, wait.released, true);
    else if (sleeps && hop && until <= span.begin && span.begin < hop->wait.begin &&
             !sleeps_at_work(self))
        leave_idle_track(self, track, self->now);
    else if (!is_first || span.state == LP_PREEMPTED)
        stay(self, track, LP_MAX(span.begin, until), false);
    else if (!found && place == 0 && schedule->count)
        come_back(self); /* the thread had not started */
    else
        leave_idle_track(self, track, sleeps ? self->now : idle_until(self, span.state));
}

static void take_step(path_walk *self) {
    lp_history_reach(self->history, self->from, self->now);
    const lp_hop *hop = lp_hop_of(self->path, self->hop);
    if (hop && self->now <= hop->floor) {
        come_back(self);
        return;
    }
    const lp_track_history *track = lp_history_of(self->history, self->track);
    if (!track) {
        self->failed = true;
        return;
    }
    const lp_dependencies *waits = &track->dependencies;
    size_t after;
    LP_LOWER_BOUND(after, waits->count, waits->all[after].begin < self->now);
    const lp_dependency *wait = after ? &waits->all[after - 1] : NULL;
    if (self->now > self->stays_until)
        stay(self, track, self->stays_until, false);
    else if (wait && wait->end >= self->now)
        follow(self, track, wait);
    else
        pass_span(self, track, wait ? wait->end : INT64_MIN);
}

static void reverse(lp_leg *legs, size_t first, size_t end) {
    for (; first + 1 < end; first++, end--) {
        lp_leg swapped = legs[first];
        legs[first] = legs[end - 1];
        legs[end - 1] = swapped;
    }
}

/* Nothing is known outside the trace, into which only a zone from before it or damage reaches. */
bool lp_path_walk(lp_history *history, lapse_id track, int64_t from, int64_t to, lp_path *path) {
    int64_t end = lp_clamp_time(lapse_trace_get_info(history->window.trace)->end);
    path_walk self = {history,         path, path->count, LP_MAX(from, 0),
                      LP_MIN(to, end), to,   track,       .stays_until = INT64_MAX};
    add_leg(&self, LP_MAX(self.to, from), LP_STATE_UNKNOWN);
    while (!self.failed && self.now > self.from)
        take_step(&self);
    self.track = track;
    self.hop = 0;
    add_leg(&self, from, LP_STATE_UNKNOWN);
    reverse(path->legs, self.first_leg, path->count);
    return !self.failed;
}

void lp_path_free(lp_path *path) {
    free(path->legs);
    free(path->hops);
    *path = (lp_path){0};
}
