#include "kinds/switches/schedules.h"

#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/store.h"

#include <inttypes.h>
#include <stdlib.h>

#define MARGIN_BEFORE_NS 100000000
#define MARGIN_AFTER_NS 20000000
#define EVENTS_IN_WINDOW 262144.0
#define ZONES_PER_EVENT 16 /* few zones are kept, but all are read */
#define SPANS_NEARBY 64
#define SHORTEST_WINDOW_NS (4LL * MARGIN_BEFORE_NS)

typedef struct known_thread {
    lapse_id id;
    lp_state_spans *spans; /* apart, since records move */
} known_thread;

typedef struct known_process {
    lapse_id id;
    bool has_cover, has_neighbours;
    lp_switch_cover cover;
    lapse_id *neighbours;
    size_t neighbour_count, neighbour_capacity;
} known_process;

struct lp_schedules {
    lapse_trace *trace;
    int64_t from, to, read_from, read_to;
    lp_records threads, processes;
};

size_t lp_first_span_until(const lp_state_spans *spans, int64_t time) {
    size_t place;
    LP_LOWER_BOUND(place, spans->count, spans->all[place].end < time);
    return place;
}

const lp_state_span *lp_span_before(const lp_state_spans *spans, int64_t time) {
    size_t place = lp_first_span_until(spans, time);
    return place < spans->count && spans->all[place].begin < time ? &spans->all[place] : NULL;
}

int64_t lp_running_within(const lp_state_spans *spans, int64_t from, int64_t to) {
    int64_t ns = 0;
    for (size_t i = lp_first_span_until(spans, from); i < spans->count && spans->all[i].begin < to;
         i++)
        if (spans->all[i].state == LP_RUNNING)
            ns += lp_overlap(spans->all[i].begin, spans->all[i].end, from, to);
    return ns;
}

bool lp_could_lack_core(const lp_state_spans *schedule, const lp_state_span *around, int64_t ns) {
    const lp_state_span *first = around - LP_MIN(around - schedule->all, SPANS_NEARBY);
    const lp_state_span *end =
        around + LP_MIN(schedule->all + schedule->count - around, SPANS_NEARBY);
    for (const lp_state_span *span = first; span < end; span++)
        if (span->state == LP_PREEMPTED && span->end - span->begin >= ns / 4)
            return true;
    return false;
}

lp_schedules *lp_schedules_create(lapse_trace *trace) {
    lp_schedules *schedules = malloc(sizeof *schedules);
    if (schedules)
        *schedules = (lp_schedules){trace, INT64_MAX, INT64_MIN,
                                    .threads = LP_RECORDS_OF(lapse_id, known_thread),
                                    .processes = LP_RECORDS_OF(lapse_id, known_process)};
    return schedules;
}

static void move_window(lp_schedules *schedules, int64_t from, int64_t to) {
    known_thread *threads = schedules->threads.all;
    for (size_t i = 0; i < schedules->threads.count; i++) {
        if (threads[i].spans)
            free(threads[i].spans->all);
        free(threads[i].spans);
    }
    lp_records_free(&schedules->threads);
    known_process *processes = schedules->processes.all;
    for (size_t i = 0; i < schedules->processes.count; i++)
        processes[i].has_neighbours = false;
    schedules->from = from;
    schedules->to = to;
    schedules->read_from = lp_clamp_time(from) - MARGIN_BEFORE_NS;
    schedules->read_to = lp_clamp_time(to) + MARGIN_AFTER_NS;
}

void lp_schedules_destroy(lp_schedules *schedules) {
    if (!schedules)
        return;
    move_window(schedules, 0, 0);
    known_process *processes = schedules->processes.all;
    for (size_t i = 0; i < schedules->processes.count; i++) {
        free(processes[i].cover.spans);
        free(processes[i].neighbours);
    }
    lp_records_free(&schedules->processes);
    free(schedules);
}

lapse_trace *lp_schedules_trace(const lp_schedules *schedules) {
    return schedules->trace;
}

int64_t lp_window_length(const lapse_trace *trace) {
    static const lapse_event_type kept[] = {LAPSE_EVENT_SWITCH_IN, LAPSE_EVENT_SWITCH_OUT,
                                            LAPSE_EVENT_LOCK_OBTAIN, LAPSE_EVENT_FLOW_BEGIN,
                                            LAPSE_EVENT_SAMPLE};
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    double events = 1 + (double)info->zones / ZONES_PER_EVENT;
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        events += (double)lapse_trace_count_events(trace, 0, kept[i]);
    int64_t length = lp_round((double)info->end * (EVENTS_IN_WINDOW / events));
    return LP_MIN(LP_MAX(length, SHORTEST_WINDOW_NS), LP_MAX_TIME / 2);
}

void lp_schedules_hold(lp_schedules *schedules, int64_t from, int64_t to) {
    if (from < schedules->from || to > schedules->to)
        move_window(schedules, from, to);
}

void lp_schedules_include(lp_schedules *schedules, int64_t time) {
    if (time < schedules->from || time > schedules->to)
        move_window(schedules, time, lp_clamp_time(time) + lp_window_length(schedules->trace));
}

/* It looks ever further back. */
bool lp_find_last_event(lapse_trace *trace, lapse_event_family family, lapse_id track, int64_t time,
                        lapse_event *found) {
    *found = (lapse_event){0};
    for (int64_t reach = MARGIN_BEFORE_NS, to = lp_clamp_time(time) - 1; !found->type && to >= 0;
         to -= reach + 1, reach = LP_MIN(reach, LP_MAX_TIME / 16) * 8) {
        lapse_event_cursor *events = lapse_events_open(trace, family, track, to - reach, to);
        if (!events)
            return false;
        for (const lapse_event *event; (event = lapse_events_next(events));)
            *found = *event;
        lapse_events_close(events);
    }
    found->text = (lapse_text){0};
    return true;
}

static bool keep(lp_state_spans *spans, const lp_sched_interval *intervals, unsigned count) {
    if (!LP_RESERVE(spans->all, spans->capacity, spans->count + count))
        return false;
    for (const lp_sched_interval *one = intervals; one < intervals + count; one++)
        if (one->end > one->begin &&
            (!spans->count || one->begin >= spans->all[spans->count - 1].end))
            spans->all[spans->count++] =
                (lp_state_span){one->begin, one->end, one->core, (uint8_t)one->state, false};
    return true;
}

static known_process *process_of(lp_schedules *schedules, lapse_id thread) {
    lapse_id id = lp_process_of(schedules->trace, thread);
    known_process *process = lp_records_get(&schedules->processes, &id);
    if (process && !process->has_cover)
        process->has_cover = lp_switch_cover_load(schedules->trace, id, &process->cover);
    return process && process->has_cover ? process : NULL;
}

/* A thread that never switched, and yet has zones, ran whenever it had one. */
static bool add_unbroken_runs(lp_schedules *schedules, lapse_id thread,
                              const lp_switch_cover *cover, lp_state_spans *spans) {
    lp_track_extent extent = lp_store_track_extent(schedules->trace, thread);
    bool is_main = lapse_trace_definition(schedules->trace, thread)->flags & LAPSE_THREAD_IS_MAIN;
    if (cover->is_assumed || (!extent.rows && !is_main) ||
        lapse_trace_count_events(schedules->trace, thread, LAPSE_EVENT_SWITCHES_END))
        return true;
    int64_t from = is_main ? 0 : extent.begin;
    int64_t to = is_main ? lapse_trace_get_info(schedules->trace)->end : extent.end;
    for (const lp_covered_span *span = cover->spans; span < cover->spans + cover->count; span++)
        if (!keep(spans,
                  &(lp_sched_interval){LP_MAX(span->begin, from), .end = LP_MIN(span->end, to)}, 1))
            return false;
    return true;
}

static bool add_last_span(lapse_trace *trace, lapse_id thread, const lp_switch_follower *follower,
                          const lp_switch_cover *cover, lp_state_spans *spans) {
    bool exits = lapse_trace_count_events(trace, thread, LAPSE_EVENT_EXIT);
    lp_sched_interval last;
    if (!lp_open_interval(follower, cover, trace, thread, INT64_MAX, &last)) {
        /* A thread says that it exits a little before it does, and may switch in between. */
        if (!exits || !follower->has_begun || follower->open.begin == INT64_MIN)
            return true;
        last.end = last.begin + 1;
    }
    if (!keep(spans, &last, 1))
        return false;
    if (spans->count)
        spans->all[spans->count - 1].ends_thread = exits;
    return true;
}

/* The first switch after the window is read too, since it may be the only one that tells what the
 * thread did in it. */
static bool read_thread(lp_schedules *schedules, lapse_id thread, lp_state_spans *spans) {
    lapse_trace *trace = schedules->trace;
    if (lapse_trace_definition(trace, thread)->kind != LAPSE_DEFINES_THREAD)
        return true;
    const known_process *process = process_of(schedules, thread);
    if (!process)
        return false;
    const lp_switch_cover *cover = &process->cover;
    if (!lp_has_switches(trace, thread))
        return add_unbroken_runs(schedules, thread, cover, spans);
    lapse_event_cursor *events =
        lapse_events_open(trace, LAPSE_FAMILY_SWITCHES, thread, schedules->read_from, INT64_MAX);
    const lapse_event *event = events ? lapse_events_next(events) : NULL;
    lapse_event earlier = {0};
    bool needs_earlier = !event || (event->type != LAPSE_EVENT_SWITCH_OUT &&
                                    event->time > schedules->read_from + MARGIN_BEFORE_NS / 2);
    bool going =
        events && (!needs_earlier || lp_find_last_event(trace, LAPSE_FAMILY_SWITCHES, thread,
                                                        schedules->read_from, &earlier));
    lp_switch_follower follower = {0};
    lp_sched_interval ended[LP_MAX_INTERVALS_PER_SWITCH];
    if (earlier.type)
        lp_follow_switch(&follower, cover, &earlier, ended);
    for (; going && event; event = lapse_events_next(events)) {
        going = keep(spans, ended, lp_follow_switch(&follower, cover, event, ended));
        if (event->time > schedules->read_to)
            break;
    }
    bool is_last = !event;
    lapse_events_close(events);
    going = going && (!is_last || add_last_span(trace, thread, &follower, cover, spans));
    return going && !lp_progress_is_cancelled();
}

const lp_state_spans *lp_schedule_of(lp_schedules *schedules, lapse_id thread) {
    known_thread *known = lp_records_get(&schedules->threads, &thread);
    if (!known || known->spans)
        return known ? known->spans : NULL;
    lp_state_spans *spans = calloc(1, sizeof *spans);
    if (spans && !read_thread(schedules, thread, spans)) {
        free(spans->all);
        free(spans);
        return NULL;
    }
    return known->spans = spans;
}

static bool is_rank(const lapse_trace *trace, lapse_id process) {
    const lapse_definition *definition = lapse_trace_definition(trace, process);
    return definition && definition->flags & LAPSE_PROCESS_HAS_RANK;
}

/* Most threads of a program that starts one for each task are over, or are yet to come. */
static bool is_active(const lp_schedules *schedules, lapse_id thread) {
    lp_track_extent extent = lp_store_track_extent(schedules->trace, thread);
    if (extent.rows && extent.begin <= schedules->read_to && extent.end >= schedules->read_from)
        return true;
    if (!lp_has_switches(schedules->trace, thread))
        return false;
    if (!lapse_trace_count_events(schedules->trace, thread, LAPSE_EVENT_EXIT))
        return true;
    bool has_event = false;
    for (int i = 0; i < 2 && !has_event; i++) {
        lapse_event_cursor *events =
            lapse_events_open(schedules->trace, i ? LAPSE_FAMILY_STATE : LAPSE_FAMILY_SWITCHES,
                              thread, schedules->read_from, schedules->read_to);
        has_event = !events || lapse_events_next(events);
        lapse_events_close(events);
    }
    return has_event;
}

const lapse_id *lp_neighbours_of(lp_schedules *schedules, lapse_id thread, size_t *count) {
    known_process *process = process_of(schedules, thread);
    if (!process || !LP_RESERVE(process->neighbours, process->neighbour_capacity, 1))
        return NULL;
    if (!process->has_neighbours) {
        bool keeps_apart = is_rank(schedules->trace, process->id);
        const lapse_definition *other;
        process->neighbour_count = 0;
        for (lapse_id id = 1; (other = lapse_trace_definition(schedules->trace, id)); id++) {
            if (other->kind != LAPSE_DEFINES_THREAD ||
                (other->parent != process->id &&
                 (keeps_apart || is_rank(schedules->trace, other->parent))) ||
                !is_active(schedules, id))
                continue;
            lapse_id *added = LP_APPEND(process->neighbours, process->neighbour_count,
                                        process->neighbour_capacity);
            if (!added)
                return NULL;
            *added = id;
        }
        process->has_neighbours = true;
    }
    *count = process->neighbour_count;
    return process->neighbours;
}

/* With privilege the switch itself names what came next. */
static bool put_next_task(lp_buffer *out, lapse_trace *trace, lapse_id thread, int64_t time) {
    lapse_event_cursor *events =
        lapse_events_open(trace, LAPSE_FAMILY_SWITCHES, thread, time, time);
    const lapse_event *event = events ? lapse_events_next(events) : NULL;
    if (event && event->flags & LAPSE_SWITCH_HAS_NEXT && event->number) {
        lp_put_bytes(out, event->text.bytes, event->text.size);
        lp_put_format(out, event->text.size ? " (thread %" PRIu64 ")" : "thread %" PRIu64,
                      event->number);
    }
    lapse_events_close(events);
    return events;
}

static int64_t time_on_core(const lp_state_spans *spans, const lp_state_span *within) {
    int64_t ns = 0;
    for (size_t i = lp_first_span_until(spans, within->begin);
         i < spans->count && spans->all[i].begin < within->end; i++)
        if (spans->all[i].state == LP_RUNNING && spans->all[i].core == within->core)
            ns += lp_overlap(spans->all[i].begin, spans->all[i].end, within->begin, within->end);
    return ns;
}

bool lp_put_preemptor(lp_buffer *out, lp_schedules *schedules, lapse_id thread,
                      const lp_state_span *span) {
    size_t count = 0, takers = 0;
    const lapse_id *others = lp_neighbours_of(schedules, thread, &count);
    int64_t most = 0, all = 0;
    lapse_id chief = 0;
    for (size_t i = 0; others && span->core && i < count; i++) {
        const lp_state_spans *spans = lp_schedule_of(schedules, others[i]);
        if (!spans)
            return false;
        int64_t ns = time_on_core(spans, span);
        takers += ns > 0;
        lp_accumulate(&all, ns);
        chief = ns > most ? others[i] : chief;
        most = LP_MAX(most, ns);
    }
    if (!others)
        return false;
    const int64_t length = span->end - span->begin;
    const size_t before = out->size;
    if (all <= length / 2 && !put_next_task(out, schedules->trace, thread, span->begin))
        return false;
    if (out->size > before || !span->core)
        return true;
    if (all > length / 10) {
        lp_put_track_name(out, schedules->trace, chief);
        if (takers > 1)
            lp_put_format(out, " and %zu other thread%s", takers - 1, takers > 2 ? "s" : "");
    }
    if (all <= length / 2)
        lp_put_format(out, "%ssomething outside the trace", all > length / 10 ? ", and by " : "");
    return true;
}
