/* A zone's waiting is the difference between two readings of its thread's running total.
 *
 * A thread's switches are read once, as far as needed, and cut into chunks. Of each chunk only the
 * state at its start is kept for good; its intervals are in a small cache, and are made again from
 * that state if a long zone reaches back to them. */
#include "kinds/switches/run_times.h"

#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "kinds/switches/intervals.h"
#include "query/arithmetic.h"
#include "query/progress.h"

#include <stdlib.h>

#define CHUNK_INTERVALS 4096
#define CACHED_CHUNKS 16
#define FIRST_REACH_NS 1000000

/* From the thread's first switch on. */
typedef struct reading {
    int64_t in_state[LP_SCHEDULER_STATES];
    int64_t waits, migrations;
} reading;

typedef struct measured_interval {
    int64_t begin, end;
    reading before;
    lapse_core_id core;
    uint8_t state;
    bool has_migrated;
} measured_interval;

/* It has the switches from `from` to the next chunk's, and so the intervals that those end. */
typedef struct chunk {
    int64_t from;
    lp_switch_follower follower;
    reading before;
} chunk;

typedef struct thread {
    lapse_id id;
    bool is_known, was_suspended, is_read_to_end;
    lp_switch_cover cover;
    chunk *chunks;
    size_t chunk_count, chunk_capacity;
} thread;

typedef struct cached_chunk {
    lapse_id thread;
    size_t index;
    uint64_t last_use;
    measured_interval *intervals;
    size_t count, capacity;
    reading after;
} cached_chunk;

struct lp_run_meter {
    lapse_trace *trace;
    int64_t from, to;
    lp_records threads;
    thread *last_thread;
    cached_chunk cache[CACHED_CHUNKS], *last_chunk;
    uint64_t uses;
    lp_unbroken_run last_run;
};

void lp_run_times_add(lp_run_times *sum, const lp_run_times *times, int sign) {
    int64_t (*const add)(int64_t, int64_t) = sign < 0 ? lp_wrapping_subtract : lp_wrapping_add;
    *sum = (lp_run_times){
        add(sum->running_ns, times->running_ns), add(sum->waiting_ns, times->waiting_ns),
        add(sum->unknown_ns, times->unknown_ns), add(sum->preempted_ns, times->preempted_ns),
        add(sum->blocked_ns, times->blocked_ns), add(sum->waits, times->waits),
        add(sum->migrations, times->migrations)};
}

lp_run_meter *lp_run_meter_create(lapse_trace *trace, int64_t from, int64_t to) {
    lp_run_meter *meter = malloc(sizeof *meter);
    if (meter)
        *meter = (lp_run_meter){trace, from, to, .threads = LP_RECORDS_OF(lapse_id, thread)};
    return meter;
}

/* It starts at a switch before the zone, looked for ever further back. */
lp_run_meter *lp_run_meter_for_zone(lapse_trace *trace, const lapse_zone *zone) {
    int64_t from = zone->begin;
    bool is_found = false;
    for (int64_t reach = FIRST_REACH_NS; !is_found && from > 0;
         reach = LP_MIN(reach, LP_MAX_TIME / 4) * 4) {
        from = lp_length(reach, zone->begin);
        lapse_event_cursor *events =
            lapse_events_open(trace, LAPSE_FAMILY_SWITCHES, zone->track, from, zone->begin);
        is_found = !events || lapse_events_next(events);
        lapse_events_close(events);
    }
    return lp_run_meter_create(trace, from, zone->end);
}

void lp_run_meter_destroy(lp_run_meter *meter) {
    if (!meter)
        return;
    thread *threads = meter->threads.all;
    for (size_t i = 0; i < meter->threads.count; i++) {
        free(threads[i].cover.spans);
        free(threads[i].chunks);
    }
    for (size_t i = 0; i < CACHED_CHUNKS; i++)
        free(meter->cache[i].intervals);
    lp_records_free(&meter->threads);
    free(meter);
}

static bool set_up_thread(const lp_run_meter *meter, thread *of) {
    const lapse_definition *track = lapse_trace_definition(meter->trace, of->id);
    chunk *first = LP_APPEND(of->chunks, of->chunk_count, of->chunk_capacity);
    if (!first || track->kind != LAPSE_DEFINES_THREAD)
        return first;
    *first = (chunk){.from = meter->from, .follower = LP_FOLLOWER_OF_OLD_THREAD};
    bool loaded = lp_switch_cover_load(meter->trace, track->parent, &of->cover);
    of->is_known = loaded && (!of->cover.is_assumed || lp_has_switches(meter->trace, of->id));
    of->was_suspended = lapse_trace_count_events(meter->trace, of->id, LAPSE_EVENT_SWITCHES_END);
    return loaded;
}

static thread *find_thread(lp_run_meter *meter, lapse_id id) {
    if (meter->last_thread && meter->last_thread->id == id)
        return meter->last_thread;
    thread *found = meter->last_thread = lp_records_get(&meter->threads, &id);
    return found && (found->chunk_count || set_up_thread(meter, found)) ? found : NULL;
}

static void advance_reading(reading *total, const measured_interval *interval, int64_t time) {
    total->in_state[interval->state] += LP_MIN(time, interval->end) - interval->begin;
    total->waits += interval->state != LP_RUNNING;
    total->migrations += interval->has_migrated;
}

static bool keep_intervals(cached_chunk *into, const lp_sched_interval *intervals, unsigned count) {
    if (!LP_RESERVE(into->intervals, into->capacity, into->count + count))
        return false;
    for (const lp_sched_interval *one = intervals; one < intervals + count; one++) {
        measured_interval *kept = &into->intervals[into->count++];
        *kept = (measured_interval){one->begin,          one->end,         into->after, one->core,
                                    (uint8_t)one->state, one->has_migrated};
        advance_reading(&into->after, kept, kept->end);
    }
    return true;
}

/* Reading the last chunk that is known finds where the next begins. */
static bool read_chunk(const lp_run_meter *meter, thread *of, size_t index, cached_chunk *into) {
    chunk at = of->chunks[index];
    lapse_event_cursor *events =
        lapse_events_open(meter->trace, LAPSE_FAMILY_SWITCHES, of->id, at.from, meter->to);
    lp_sched_interval ended[LP_MAX_INTERVALS_PER_SWITCH];
    const lapse_event *event = NULL;
    bool going = events;
    into->count = 0;
    into->after = at.before;
    while (going && (event = lapse_events_next(events)) &&
           (into->count < CHUNK_INTERVALS || event->time == at.from)) {
        at.from = event->time;
        going =
            keep_intervals(into, ended, lp_follow_switch(&at.follower, &of->cover, event, ended));
    }
    bool is_last = !event;
    lapse_events_close(events);
    if (!going || lp_progress_is_cancelled())
        return false;
    if (is_last) {
        of->is_read_to_end = true;
        return keep_intervals(
            into, ended,
            lp_open_interval(&at.follower, &of->cover, meter->trace, of->id, meter->to, ended));
    }
    if (index + 1 < of->chunk_count)
        return true;
    chunk *next = LP_APPEND(of->chunks, of->chunk_count, of->chunk_capacity);
    if (next)
        *next = (chunk){at.from + 1, at.follower, into->after};
    return next;
}

static const cached_chunk *get_chunk(lp_run_meter *meter, thread *of, size_t index) {
    cached_chunk *found = meter->last_chunk;
    if (found && found->thread == of->id && found->index == index)
        return found;
    found = meter->cache;
    for (cached_chunk *other = meter->cache; other < meter->cache + CACHED_CHUNKS; other++) {
        if (other->thread == of->id && other->index == index) {
            other->last_use = ++meter->uses;
            return meter->last_chunk = other;
        }
        found = other->last_use < found->last_use ? other : found;
    }
    found->thread = 0;
    if (!read_chunk(meter, of, index, found))
        return NULL;
    found->thread = of->id;
    found->index = index;
    found->last_use = ++meter->uses;
    return meter->last_chunk = found;
}

static const cached_chunk *chunk_at(lp_run_meter *meter, thread *of, int64_t time) {
    while (!of->is_read_to_end && of->chunks[of->chunk_count - 1].from <= time)
        if (!get_chunk(meter, of, of->chunk_count - 1))
            return NULL;
    size_t place;
    LP_LOWER_BOUND(place, of->chunk_count - 1, of->chunks[place + 1].from <= time);
    return get_chunk(meter, of, place);
}

typedef struct zone_moment {
    reading total;
    bool is_in_interval;
    lapse_core_id core;
} zone_moment;

static bool read_at(lp_run_meter *meter, thread *of, int64_t time, zone_moment *found) {
    const cached_chunk *holder = chunk_at(meter, of, time);
    if (!holder)
        return false;
    size_t place;
    LP_LOWER_BOUND(place, holder->count, holder->intervals[place].end < time);
    const measured_interval *interval = place < holder->count ? &holder->intervals[place] : NULL;
    *found = (zone_moment){.total = interval ? interval->before : holder->after,
                           .is_in_interval = interval && interval->begin <= time};
    if (!found->is_in_interval)
        return true;
    found->core = interval->core;
    if (interval->state == LP_RUNNING)
        meter->last_run = (lp_unbroken_run){interval->begin, interval->end, of->id};
    if (interval->begin < time)
        advance_reading(&found->total, interval, time);
    return true;
}

/* A thread has no intervals in a span in which it never switched. But if it began or ended a zone
 * there it was running, and so ran throughout. */
static int64_t running_without_switches(const thread *of, const lapse_zone *zone,
                                        const zone_moment *first, const zone_moment *last) {
    const lp_covered_span *at_begin =
        first->is_in_interval ? NULL : lp_covered_span_at(&of->cover, zone->begin);
    const lp_covered_span *at_end = last->is_in_interval || zone->flags & LAPSE_ZONE_UNFINISHED
                                        ? NULL
                                        : lp_covered_span_at(&of->cover, zone->end);
    return (at_begin ? lp_overlap(zone->begin, zone->end, at_begin->begin, at_begin->end) : 0) +
           (at_end && at_end != at_begin
                ? lp_overlap(zone->begin, zone->end, at_end->begin, at_end->end)
                : 0);
}

lp_unbroken_run lp_run_meter_last_run(const lp_run_meter *meter) {
    return meter->last_run;
}

bool lp_run_meter_measure(lp_run_meter *meter, const lapse_zone *zone, lp_zone_schedule *run) {
    int64_t duration = lp_length(zone->begin, zone->end);
    *run = (lp_zone_schedule){.times.unknown_ns = duration,
                              .begin_core = zone->notes ? zone->notes->begin_core : 0,
                              .end_core = zone->notes ? zone->notes->end_core : 0};
    thread *of = find_thread(meter, zone->track);
    if (!of || !of->is_known)
        return of;
    zone_moment first, last;
    if (!read_at(meter, of, zone->begin, &first) || !read_at(meter, of, zone->end, &last))
        return false;
    run->begin_core = run->begin_core ? run->begin_core : first.core;
    run->end_core = run->end_core ? run->end_core : last.core;
    int64_t in_state[LP_SCHEDULER_STATES];
    for (unsigned i = 0; i < LP_SCHEDULER_STATES; i++)
        in_state[i] = last.total.in_state[i] - first.total.in_state[i];
    lp_run_times *times = &run->times;
    times->preempted_ns = in_state[LP_PREEMPTED];
    times->blocked_ns = in_state[LP_BLOCKED];
    times->waiting_ns = in_state[LP_PREEMPTED] + in_state[LP_BLOCKED] + in_state[LP_WAITING];
    int64_t rest = duration - times->waiting_ns - in_state[LP_RUNNING];
    times->unknown_ns = of->was_suspended
                            ? rest
                            : lp_length(running_without_switches(of, zone, &first, &last), rest);
    times->running_ns = duration - times->waiting_ns - times->unknown_ns;
    times->waits = last.total.waits - first.total.waits;
    times->migrations = last.total.migrations - first.total.migrations;
    return true;
}
