#include "kinds/switches/wakers.h"

#include "format/block.h"
#include "query/arithmetic.h"
#include "store/store.h"

/* From a wake-up to running, on an idle core. */
#define USUAL_LATENCY_NS 150000
/* The same behind other threads' time slices. */
#define LONGEST_LATENCY_NS 20000000
/* How long a waker may go on running before it has finished. */
#define WIND_DOWN_NS 100000
/* Looking for zones is dear, and a shorter one's end is little evidence. */
#define SHORTEST_LONG_ZONE_NS 250000
/* Only this much of a long wait is looked at. */
#define EVIDENCE_NS 100000000
/* The greatest chance of a coincidence, as one in so many. A thread that worked through the wait
 * also accounts for its length. */
#define ODDS 20
#define ODDS_IF_BUSY 2
/* How many spans on either side show a thread's habits, and how many sleeps make one. */
#define SPANS_NEARBY 48
#define FEWEST_SLEEPS 4
/* The most threads in a row that may have slept through a wait. */
#define LONGEST_CHAIN 3
/* The most threads that are looked at for the chains of one wait. At a barrier every thread leads
 * to every other, and the search would grow with their number to the power of the chain's length.
 */
#define MOST_LOOKS 4096

typedef struct wait {
    int64_t begin, end;
} wait;

/* What a candidate did from the wait's begin until it has run for a moment after the end. */
typedef struct conduct {
    int64_t last_ran; /* in the wait; INT64_MIN if it did not */
    int64_t busy_ns, wound_down;
    int64_t finish, distance; /* of the finish that is nearest to the wait's end */
    int64_t finishes;
    wait longest_sleep;
    bool has_exited;
} conduct;

/* Distance counts from the candidate's last moment on a core in the wait. After the wait's end it
 * is its running time, since the waiter may well have taken its core. */
static void note_finish(conduct *seen, int64_t time, int64_t distance) {
    seen->finishes++;
    if (distance <= seen->distance) {
        seen->finish = time;
        seen->distance = distance;
    }
}

static conduct observe(const lp_state_spans *spans, wait of) {
    conduct seen = {.last_ran = INT64_MIN, .wound_down = of.end, .distance = INT64_MAX};
    int64_t ran_after = 0;
    for (size_t i = lp_first_span_until(spans, of.begin + 1); i < spans->count; i++) {
        const lp_state_span *span = &spans->all[i];
        if (span->begin >= of.end &&
            (seen.last_ran == INT64_MIN || span->begin - of.end > LONGEST_LATENCY_NS))
            break;
        if (span->state > LP_PREEMPTED && span->end >= of.end)
            break;
        if (span->state > LP_PREEMPTED) {
            int64_t begin = LP_MAX(span->begin, of.begin);
            if (span->end - begin > seen.longest_sleep.end - seen.longest_sleep.begin)
                seen.longest_sleep = (wait){begin, span->end};
            continue;
        }
        seen.busy_ns += lp_overlap(span->begin, span->end, of.begin, of.end);
        if (span->state != LP_RUNNING)
            continue;
        if (span->begin < of.end)
            seen.last_ran = LP_MIN(span->end, of.end);
        int64_t from = LP_MAX(span->begin, of.end), after = lp_length(from, span->end);
        if (after)
            seen.wound_down = from + LP_MIN(after, WIND_DOWN_NS - ran_after);
        if ((ran_after += after) > WIND_DOWN_NS)
            break;
        bool sleeps = i + 1 < spans->count && span[1].state > LP_PREEMPTED;
        if (span->ends_thread || sleeps)
            note_finish(&seen, span->end, ran_after + of.end - seen.last_ran);
        seen.has_exited |= span->ends_thread;
    }
    return seen;
}

typedef struct zone_search {
    conduct *seen;
    const lp_state_spans *spans;
    wait of;
    int64_t shortest;
} zone_search;

/* A zone that only preemption made long is one of many. */
static void note_long_zone(void *context, const lp_span *zone) {
    const zone_search *search = context;
    wait of = search->of;
    if (zone->count > 1 || zone->flags & LAPSE_ZONE_UNFINISHED ||
        zone->end > search->seen->wound_down ||
        lp_overlap(zone->begin, zone->end, of.begin, of.end) < search->shortest ||
        lp_running_within(search->spans, LP_MAX(zone->begin, of.begin), zone->end) <
            lp_running_within(search->spans, of.begin, of.end) / 2)
        return;
    int64_t distance = of.end - LP_MIN(zone->end, search->seen->last_ran) +
                       LP_MIN(lp_length(of.end, zone->end), WIND_DOWN_NS);
    if (distance < search->seen->distance)
        note_finish(search->seen, zone->end, distance);
}

static bool has_worked(const conduct *seen, wait of) {
    return seen->has_exited || seen->busy_ns >= (of.end - of.begin) / 2;
}

static bool is_near_enough(const conduct *seen, wait of) {
    int64_t odds = has_worked(seen, of) ? ODDS_IF_BUSY : ODDS;
    return seen->distance <= USUAL_LATENCY_NS ||
           (seen->distance <= LONGEST_LATENCY_NS &&
            seen->distance * seen->finishes * odds <= of.end - of.begin);
}

/* Counts the sleeps around a time, and those at whose end, or else begin, a sleep of the other
 * thread begins, or else ends. */
static void count_hand_overs(const lp_state_spans *spans, const lp_state_spans *other, int64_t time,
                             bool at_ends, unsigned *sleeps, unsigned *hand_overs) {
    size_t middle = lp_first_span_until(spans, time);
    size_t end = LP_MIN(middle + SPANS_NEARBY, spans->count);
    *sleeps = *hand_overs = 0;
    for (size_t i = middle - LP_MIN(middle, SPANS_NEARBY); i < end; i++) {
        if (spans->all[i].state <= LP_PREEMPTED)
            continue;
        int64_t edge = lp_clamp_time(at_ends ? spans->all[i].end : spans->all[i].begin);
        bool is_near = false;
        for (size_t k = lp_first_span_until(other, edge - USUAL_LATENCY_NS);
             !is_near && k < other->count && other->all[k].begin <= edge + USUAL_LATENCY_NS; k++) {
            const lp_state_span *span = &other->all[k];
            is_near =
                span->state > LP_PREEMPTED && (at_ends ? span->begin >= edge - USUAL_LATENCY_NS
                                                       : span->end <= edge + USUAL_LATENCY_NS);
        }
        ++*sleeps;
        *hand_overs += is_near;
    }
}

/* Whether most of its sleeps begin as the waiter wakes, or the waiter mostly wakes as one begins;
 * or it has too few for a coincidence. */
static bool is_usual_partner(const lp_state_spans *spans, const lp_state_spans *waiter,
                             int64_t time) {
    unsigned sleeps, hand_overs;
    count_hand_overs(spans, waiter, time, false, &sleeps, &hand_overs);
    if (sleeps < FEWEST_SLEEPS || 3 * hand_overs >= 2 * sleeps)
        return true;
    count_hand_overs(waiter, spans, time, true, &sleeps, &hand_overs);
    return sleeps >= FEWEST_SLEEPS && 3 * hand_overs >= 2 * sleeps;
}

static bool is_started_for(const lp_state_spans *spans, wait whole) {
    return spans->all->state == LP_RUNNING && spans->all->begin >= whole.begin - USUAL_LATENCY_NS;
}

static bool find_waker(lp_schedules *schedules, lapse_id thread, wait whole, unsigned depth,
                       size_t *looks, lp_waker *waker);

/* Whether a sleep that fills most of the wait was for a recorded lock or for another thread. */
static bool find_whether_held_up(lp_schedules *schedules, lapse_id thread, wait asleep, wait of,
                                 unsigned depth, size_t *looks, bool *is_held_up) {
    lapse_trace *trace = lp_schedules_trace(schedules);
    lapse_event last = {0};
    lp_waker waker = {0};
    *is_held_up = false;
    if (depth == LONGEST_CHAIN || asleep.end - asleep.begin < (of.end - of.begin) / 4)
        return true;
    if (lapse_trace_count_events(trace, thread, LAPSE_EVENT_LOCK_WAIT) &&
        !lp_find_last_event(trace, LAPSE_FAMILY_LOCKS, thread, asleep.end, &last))
        return false;
    bool going = last.type == LAPSE_EVENT_LOCK_WAIT || *looks >= MOST_LOOKS ||
                 find_waker(schedules, thread, asleep, depth + 1, looks, &waker);
    *is_held_up = last.type == LAPSE_EVENT_LOCK_WAIT || waker.thread;
    return going;
}

static bool find_waker(lp_schedules *schedules, lapse_id thread, wait whole, unsigned depth,
                       size_t *looks, lp_waker *waker) {
    const wait of = {LP_MAX(whole.begin, whole.end - EVIDENCE_NS), whole.end};
    size_t count = 0;
    const lp_state_spans *own = lp_schedule_of(schedules, thread);
    const lapse_id *others = own ? lp_neighbours_of(schedules, thread, &count) : NULL;
    int64_t nearest = INT64_MAX;
    *looks += depth ? count : 0;
    for (size_t i = 0; others && of.begin < of.end && i < count; i++) {
        const lp_state_spans *spans = lp_schedule_of(schedules, others[i]);
        if (!spans)
            return false;
        conduct seen = observe(spans, of);
        if (others[i] == thread || seen.last_ran == INT64_MIN)
            continue;
        zone_search search = {&seen, spans, of, LP_MAX((of.end - of.begin) / 2, 1)};
        if (seen.distance > USUAL_LATENCY_NS && seen.busy_ns >= search.shortest &&
            search.shortest >= SHORTEST_LONG_ZONE_NS)
            lp_store_tile(lp_schedules_trace(schedules), others[i], of.begin, seen.wound_down,
                          search.shortest, (lp_depths){0, LAPSE_MAX_DEPTH}, note_long_zone,
                          &search);
        if (!is_near_enough(&seen, of))
            continue;
        /* A thread that is started for a wait, and ends with it, is being joined. */
        if (seen.has_exited && is_started_for(spans, whole))
            seen.distance -= LONGEST_LATENCY_NS;
        if (seen.distance >= nearest)
            continue;
        bool counts = has_worked(&seen, of) || is_usual_partner(spans, own, of.end);
        if (!counts && !find_whether_held_up(schedules, others[i], seen.longest_sleep, of, depth,
                                             looks, &counts))
            return false;
        if (counts) {
            nearest = seen.distance;
            *waker = (lp_waker){others[i], LP_MIN(seen.finish, seen.last_ran)};
        }
    }
    return others;
}

bool lp_infer_waker(lp_schedules *schedules, lapse_id thread, int64_t begin, int64_t end,
                    lp_waker *waker) {
    *waker = (lp_waker){0};
    end = lp_clamp_time(end);
    lp_schedules_include(schedules, end);
    size_t looks = 0;
    return find_waker(schedules, thread, (wait){LP_MAX(begin, 0), end}, 0, &looks, waker);
}
