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
/* Only this much of a long wait is looked at. */
#define EVIDENCE_NS 100000000
/* The greatest chance of a coincidence, as one in so many. A thread that worked through the wait
 * also accounts for its length. */
#define ODDS 20
#define ODDS_IF_BUSY 2

typedef struct wait {
    int64_t begin, end;
} wait;

/* What a candidate did from the wait's begin until it has run for a moment after the end. */
typedef struct conduct {
    int64_t last_ran; /* in the wait; INT64_MIN if it did not */
    int64_t busy_ns, wound_down;
    int64_t finish, distance; /* of the finish that is nearest to the wait's end */
    int64_t finishes;
    bool has_exited;
} conduct;

/* After the wait's end, distance is the candidate's running time, since the waiter may well have
 * taken its core. */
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
        if (span->state > LP_PREEMPTED)
            continue;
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
            note_finish(&seen, span->end, ran_after + lp_length(span->end, of.end));
        seen.has_exited |= span->ends_thread;
    }
    return seen;
}

typedef struct zone_search {
    conduct *seen;
    wait of;
    int64_t shortest;
} zone_search;

static void note_long_zone(void *context, const lp_span *zone) {
    const zone_search *search = context;
    wait of = search->of;
    if (zone->count > 1 || zone->flags & LAPSE_ZONE_UNFINISHED ||
        zone->end > search->seen->wound_down ||
        lp_overlap(zone->begin, zone->end, of.begin, of.end) < search->shortest)
        return;
    int64_t distance =
        zone->end > of.end ? LP_MIN(zone->end - of.end, WIND_DOWN_NS) : of.end - zone->end;
    if (distance < search->seen->distance)
        note_finish(search->seen, zone->end, distance);
}

static bool is_telling(const conduct *seen, wait of) {
    int64_t length = of.end - of.begin;
    int64_t odds = seen->has_exited || seen->busy_ns >= length / 2 ? ODDS_IF_BUSY : ODDS;
    return seen->distance <= USUAL_LATENCY_NS || (seen->distance <= LONGEST_LATENCY_NS &&
                                                  seen->distance * seen->finishes * odds <= length);
}

bool lp_infer_waker(lp_schedules *schedules, lapse_id thread, int64_t begin, int64_t end,
                    lp_waker *waker) {
    *waker = (lp_waker){0};
    end = lp_clamp_time(end);
    wait of = {LP_MAX(begin, end - EVIDENCE_NS), end};
    lp_schedules_include(schedules, end);
    size_t count = 0;
    const lapse_id *others = lp_neighbours_of(schedules, thread, &count);
    int64_t nearest = INT64_MAX;
    for (size_t i = 0; others && of.begin < of.end && i < count; i++) {
        const lp_state_spans *spans = lp_schedule_of(schedules, others[i]);
        if (!spans)
            return false;
        conduct seen = observe(spans, of);
        if (others[i] == thread || seen.last_ran == INT64_MIN)
            continue;
        zone_search search = {&seen, of, LP_MAX((of.end - of.begin) / 2, 1)};
        if (seen.distance > USUAL_LATENCY_NS && seen.busy_ns >= search.shortest)
            lp_store_tile(lp_schedules_trace(schedules), others[i], of.begin, seen.wound_down,
                          search.shortest, (lp_depths){0, LAPSE_MAX_DEPTH}, note_long_zone,
                          &search);
        if (seen.distance < nearest && is_telling(&seen, of)) {
            nearest = seen.distance;
            *waker = (lp_waker){others[i], LP_MIN(seen.finish, seen.last_ran)};
        }
    }
    return others;
}
