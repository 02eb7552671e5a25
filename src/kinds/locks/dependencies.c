/* A wait for a lock depends on each hold that kept it out, back to where that began.
 *
 * This is no replay from the start, as in locks.h: a path may cost only what its range does. A hold
 * that began before the window shows by its release, and a wait by a look at the event before. */
#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "kinds/threads/dependency.h"
#include "store/owners.h"

#include <stdlib.h>

/* A begin before the window, and one that was not recorded at all. */
#define UNSEEN INT64_MIN
#define UNTOLD (INT64_MIN + 1)

/* A hold or a wait. */
typedef struct period {
    uint64_t address;
    int64_t begin, end;
    lapse_id process, track, lock;
    lapse_stack_id stack;
    bool is_shared;
} period;

typedef struct periods {
    period *all;
    size_t count, capacity;
} periods;

typedef struct lock_history {
    bool is_read;
    periods holds; /* in order of lock and then end */
    periods waits; /* in order of track */
} lock_history;

/* One track's dealings with one lock. */
typedef struct dealing {
    struct claim_key {
        uint64_t track, address;
    } key;
    period open;
    uint32_t depth;
    bool is_waiting, releases_late, is_overtaken;
} dealing;

typedef struct lock_reader {
    const lp_dependency_window *window;
    lock_history *history;
    lp_records claims;
    lp_records last_holders; /* claims with a process for a track; `open.track` holds the lock */
    lp_map seen_tracks;
    bool failed;
} lock_reader;

static void keep(lock_reader *self, periods *list, period ended, int64_t end) {
    period *kept = LP_APPEND(list->all, list->count, list->capacity);
    ended.end = end;
    if (kept)
        *kept = ended;
    self->failed |= !kept;
}

/* Tracy's wrappers record a release only after the fact, so the next obtain may come first. */
static void overtake(lock_reader *self, const period *taken) {
    struct claim_key key = {taken->process, taken->address};
    dealing *last = lp_records_get(&self->last_holders, &key);
    self->failed |= !last;
    if (!last)
        return;
    key.track = last->open.track;
    last->open.track = taken->track;
    dealing *holder = key.track != taken->track ? lp_records_find(&self->claims, &key) : NULL;
    if (!holder || !holder->depth || (holder->open.is_shared && taken->is_shared))
        return;
    if (holder->releases_late)
        keep(self, &self->history->holds, holder->open, taken->begin);
    holder->depth = 0;
    holder->is_overtaken = true;
}

static void take_event(lock_reader *self, const lapse_event *event) {
    dealing *own = lp_records_get(&self->claims, &(struct claim_key){event->track, event->number});
    uint64_t *seen = lp_map_insert(&self->seen_tracks, event->track);
    self->failed |= !own || !seen;
    if (!own || !seen)
        return;
    period begun = {event->number, event->time,
                    event->time,   lp_process_of(self->window->trace, event->track),
                    event->track,  event->subject,
                    event->stack,  event->flags & LAPSE_LOCK_SHARED};
    period unseen = begun;
    unseen.begin = UNSEEN;
    bool is_first = !(*seen)++;
    switch (event->type) {
    case LAPSE_EVENT_LOCK_WAIT:
        own->is_waiting = !own->depth;
        own->open = own->depth ? own->open : begun;
        return;
    case LAPSE_EVENT_LOCK_OBTAIN:
    case LAPSE_EVENT_LOCK_GIVE_UP:
        if (own->is_waiting || is_first)
            keep(self, &self->history->waits, own->is_waiting ? own->open : unseen, event->time);
        own->is_waiting = false;
        if (event->type == LAPSE_EVENT_LOCK_OBTAIN && !own->depth++) {
            *own = (dealing){own->key, begun, 1,
                             .releases_late = event->flags & LAPSE_LOCK_LATE_RELEASE};
            overtake(self, &begun);
        }
        break;
    case LAPSE_EVENT_LOCK_RELEASE:
        if (event->flags & LAPSE_LOCK_UNANNOUNCED && event->size)
            unseen.begin = lp_clamp_time(event->time) - (int64_t)LP_MIN(event->size, LP_MAX_TIME);
        else if (event->flags & LAPSE_LOCK_UNANNOUNCED)
            unseen.begin = UNTOLD;
        if (!own->is_overtaken && own->depth <= 1)
            keep(self, &self->history->holds, own->depth ? own->open : unseen, event->time);
        own->depth -= own->depth > 0;
        break;
    default:
        break;
    }
    if (!own->depth && !own->is_waiting)
        lp_records_remove(&self->claims, own);
}

LP_ORDER(compare_holds, period, LP_RISING(process), LP_RISING(address), LP_RISING(end),
         LP_FALLING(begin));

LP_ORDER(compare_waits, period, LP_RISING(track));

static bool read_window(lock_history *history, const lp_dependency_window *window) {
    lock_reader self = {window, history, .claims = LP_RECORDS_OF(struct claim_key, dealing),
                        .last_holders = LP_RECORDS_OF(struct claim_key, dealing)};
    lapse_event_cursor *events =
        lapse_events_open(window->trace, LAPSE_FAMILY_LOCKS, 0, window->from, window->to);
    self.failed = !events;
    for (const lapse_event *event; !self.failed && (event = lapse_events_next(events));)
        take_event(&self, event);
    lapse_events_close(events);
    const dealing *open = self.claims.all;
    for (size_t i = 0; i < self.claims.count; i++)
        if (open[i].is_waiting || open[i].depth)
            keep(&self, open[i].is_waiting ? &history->waits : &history->holds, open[i].open,
                 open[i].is_waiting ? window->to : INT64_MAX);
    lp_records_free(&self.claims);
    lp_records_free(&self.last_holders);
    lp_map_free(&self.seen_tracks);
    lp_sort(history->holds.all, history->holds.count, sizeof(period), compare_holds, NULL);
    lp_sort(history->waits.all, history->waits.count, sizeof(period), compare_waits, NULL);
    return history->is_read = !self.failed;
}

/* Each hold accounts for the wait up to where the next begins. One that outlasts the wait, which
 * then gave up or goes on, released nothing. */
static bool add_wait(const periods *holds, const period *wait, lp_dependencies *list) {
    size_t first;
    period start = *wait;
    start.end = wait->begin;
    start.begin = INT64_MIN;
    LP_LOWER_BOUND(first, holds->count, compare_holds(&holds->all[first], &start, NULL) <= 0);
    lp_dependency last = {.released = wait->begin};
    for (size_t i = first; i < holds->count && last.released < wait->end; i++) {
        const period *hold = &holds->all[i];
        if (hold->process != wait->process || hold->address != wait->address ||
            hold->begin >= wait->end)
            break;
        if (hold->track == wait->track || (hold->is_shared && wait->is_shared))
            continue;
        int64_t begin = LP_MAX(hold->begin, last.released);
        last.end = begin;
        if (last.by && !lp_depend(list, last))
            return false;
        last = (lp_dependency){begin,
                               wait->end,
                               LP_MIN(hold->end, wait->end),
                               hold->begin == UNTOLD ? begin : hold->begin,
                               hold->track,
                               wait->lock,
                               wait->stack,
                               .wakes = true};
    }
    return !last.by || lp_depend(list, last);
}

static bool add_dependencies(void *state, const lp_dependency_window *window, lapse_id track,
                             lp_dependencies *list) {
    lock_history *history = state;
    if (!lapse_trace_count_events(window->trace, track, LAPSE_EVENT_LOCK_WAIT))
        return true;
    bool going = history->is_read || read_window(history, window);
    const periods *waits = &history->waits;
    size_t first;
    LP_LOWER_BOUND(first, waits->count, waits->all[first].track < track);
    for (size_t i = first; going && i < waits->count && waits->all[i].track == track; i++) {
        period wait = waits->all[i];
        lapse_event before = {.type = LAPSE_EVENT_LOCK_WAIT,
                              .time = wait.begin,
                              .number = wait.address,
                              .stack = wait.stack};
        if (wait.begin == UNSEEN)
            going =
                lp_find_last_event(window->trace, LAPSE_FAMILY_LOCKS, track, window->from, &before);
        wait.begin = before.time;
        wait.stack = before.stack;
        if (going && before.type == LAPSE_EVENT_LOCK_WAIT && before.number == wait.address)
            going = add_wait(&history->holds, &wait, list);
    }
    return going;
}

static void release(void *state) {
    lock_history *history = state;
    free(history->holds.all);
    free(history->waits.all);
}

const lp_dependency_source lp_locks_dependencies = {sizeof(lock_history), add_dependencies,
                                                    release};
