#include "kinds/threads/states.h"

#include "common/containers.h"
#include "format/block.h"
#include "query/arithmetic.h"
#include "query/progress.h"
#include "store/owners.h"
#include "store/store.h"
#include "text/units.h"

#include <stdlib.h>

/* A sample this long after a range may still stand for time in it. */
#define LONGEST_PERIOD_NS 20000000
#define ALL_STATES (~0u)

bool lp_state_reader_open(lapse_trace *trace, lp_state_reader *reader) {
    *reader = (lp_state_reader){trace, .schedules = lp_schedules_create(trace)};
    if (reader->schedules && lp_pauses_load(trace, &reader->pauses))
        return true;
    lp_state_reader_close(reader);
    return false;
}

void lp_state_reader_close(lp_state_reader *reader) {
    lp_schedules_destroy(reader->schedules);
    lp_pauses_free(&reader->pauses);
    *reader = (lp_state_reader){0};
}

/* Appends the part of a span that is within [from, to] and after the last. */
static bool append(lp_state_spans *spans, lp_state_span span, int64_t from, int64_t to) {
    span.begin =
        LP_MAX(span.begin, spans->count ? LP_MAX(spans->all[spans->count - 1].end, from) : from);
    span.end = LP_MIN(span.end, to);
    if (span.begin >= span.end)
        return true;
    lp_state_span *added = LP_APPEND(spans->all, spans->count, spans->capacity);
    if (added)
        *added = span;
    return added;
}

static bool append_unknown(lp_state_spans *spans, int64_t from, int64_t to) {
    return append(spans, (lp_state_span){from, to, .state = LP_STATE_UNKNOWN}, from, to);
}

/* Lays spans over those whose state is among the bits `covers`, and frees them. */
static bool overlay(lp_state_spans *spans, lp_state_spans *over, unsigned covers) {
    lp_state_spans result = {0};
    bool going = true;
    for (size_t i = 0; over->count && going && i < spans->count; i++) {
        lp_state_span below = spans->all[i];
        for (size_t k = lp_first_span_until(over, below.begin);
             going && covers >> below.state & 1 && k < over->count &&
             over->all[k].begin < below.end;
             k++)
            going = append(&result, below, below.begin, over->all[k].begin) &&
                    append(&result, over->all[k], below.begin, below.end);
        going = going && append(&result, below, below.begin, below.end);
    }
    if (over->count) {
        free(spans->all);
        *spans = result;
    }
    free(over->all);
    return going;
}

#define MAY_RUN (1u << LP_RUNNING | 1u << LP_STATE_UNKNOWN)

/* When the thread had `ns` of running still to do until `time`. */
static int64_t go_back(const lp_state_spans *spans, int64_t time, int64_t ns) {
    for (size_t i = LP_MIN(lp_first_span_until(spans, time) + 1, spans->count);
         ns > 0 && i-- > 0;) {
        const lp_state_span *span = &spans->all[i];
        time = LP_MIN(time, span->end);
        int64_t part = MAY_RUN >> span->state & 1 ? LP_MIN(lp_length(span->begin, time), ns) : 0;
        ns -= part;
        time -= part;
    }
    return time;
}

static bool add_kernel_time(lapse_trace *trace, lapse_id thread, int64_t from, int64_t to,
                            lp_state_spans *spans) {
    if (!lapse_trace_count_events(trace, thread, LAPSE_EVENT_SAMPLE))
        return true;
    lp_state_spans kernel = {0};
    lapse_event_cursor *samples = lapse_events_open(trace, LAPSE_FAMILY_SAMPLES, thread, from, to);
    bool going = samples;
    for (const lapse_event *sample; going && (sample = lapse_events_next(samples));) {
        if (sample->type != LAPSE_EVENT_SAMPLE || !(sample->flags & LAPSE_SAMPLE_IN_KERNEL))
            continue;
        int64_t begin = go_back(spans, sample->time, (int64_t)LP_MIN(sample->number, LP_MAX_TIME));
        going =
            append(&kernel, (lp_state_span){begin, sample->time, .state = LP_IN_KERNEL}, from, to);
    }
    lapse_events_close(samples);
    return overlay(spans, &kernel, MAY_RUN) && going;
}

static bool add_pauses(const lp_state_reader *reader, lapse_id track, int64_t from, int64_t to,
                       lp_state_spans *spans) {
    lp_state_spans paused = {0};
    lapse_id process = lp_process_of(reader->trace, track);
    bool going = true;
    for (size_t i = 0; going && i < reader->pauses.count; i++) {
        const lp_pause *pause = &reader->pauses.pauses[i];
        if (pause->begin >= to)
            break;
        bool is_stall = pause->kind == LP_PAUSE_STALL;
        if ((is_stall || pause->kind == LP_PAUSE_SUSPENDED) &&
            (pause->track == track || pause->track == process))
            going = append(&paused,
                           (lp_state_span){pause->begin, pause->end,
                                           .state = is_stall ? LP_STALLED : LP_SUSPENDED},
                           from, to);
    }
    return overlay(spans, &paused, ALL_STATES) && going;
}

static bool read_queue(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                       lp_state_spans *spans) {
    const lp_state_span idle = {from, to, .state = LP_BLOCKED};
    lapse_zone_cursor *zones = lapse_zones_open(trace, track, from, to);
    bool going = zones;
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(zones));)
        going =
            zone->depth ||
            (append(spans, idle, from, LP_MIN(zone->begin, to)) &&
             append(spans, (lp_state_span){zone->begin, zone->end, .state = LP_RUNNING}, from, to));
    lapse_zones_close(zones);
    return going && append(spans, idle, from, to) && !lp_progress_is_cancelled();
}

bool lp_read_states(lp_state_reader *reader, lapse_id track, int64_t from, int64_t to,
                    lp_state_spans *spans) {
    spans->count = 0;
    if (from >= to)
        return true;
    if (lp_is_on_gpu(reader->trace, track))
        return read_queue(reader->trace, track, from, to, spans);
    track = lp_owner_of(reader->trace, track);
    const lp_state_spans *schedule = lp_schedule_of(reader->schedules, track);
    int64_t until = lp_clamp_time(to) + LONGEST_PERIOD_NS;
    bool going = schedule;
    for (size_t i = going ? lp_first_span_until(schedule, from) : 0;
         going && i < schedule->count && schedule->all[i].begin < until; i++)
        going = append_unknown(spans, from, schedule->all[i].begin) &&
                append(spans, schedule->all[i], from, until);
    if (!going || !append_unknown(spans, from, LP_MAX(until, to)) ||
        !add_kernel_time(reader->trace, track, from, until, spans) ||
        !add_pauses(reader, track, from, to, spans))
        return false;
    spans->count = lp_first_span_until(spans, to) + 1;
    spans->all[spans->count - 1].end = to;
    return !lp_progress_is_cancelled();
}

int64_t lp_state_times_total(const lp_state_times *times) {
    int64_t total = 0;
    for (unsigned state = 0; state < LP_THREAD_STATES; state++)
        lp_accumulate(&total, times->ns[state]);
    return total;
}

void lp_state_times_add(lp_state_times *sum, const lp_state_times *times) {
    for (unsigned state = 0; state < LP_THREAD_STATES; state++)
        lp_accumulate(&sum->ns[state], times->ns[state]);
}

void lp_sum_states(const lp_state_spans *spans, int64_t from, int64_t to, lp_state_times *times) {
    for (size_t i = lp_first_span_until(spans, from); i < spans->count && spans->all[i].begin < to;
         i++)
        lp_accumulate(&times->ns[spans->all[i].state],
                      lp_overlap(spans->all[i].begin, spans->all[i].end, from, to));
}

bool lp_state_meter_add(lp_state_meter *meter, lapse_id track, int64_t from, int64_t to,
                        lp_state_times *times) {
    lp_state_spans *spans = &meter->spans;
    lapse_trace *trace = meter->reader->trace;
    /* Only a damaged file has times far outside the trace. */
    int64_t end = LP_MIN(to, lapse_trace_get_info(trace)->end), begin = LP_MAX(from, 0);
    lp_accumulate(&times->ns[LP_STATE_UNKNOWN], lp_length(from, to) - lp_length(begin, end));
    while (begin < end) {
        if (meter->track != track || !lp_span_before(spans, begin + 1)) {
            int64_t until = lp_clamp_time(begin) + lp_window_length(trace);
            until = meter->reads_ahead ? until : LP_MIN(until, end);
            lp_schedules_hold(meter->reader->schedules, begin, until);
            meter->track = track;
            if (!lp_read_states(meter->reader, track, begin, until, spans) || !spans->count)
                return false;
        }
        lp_sum_states(spans, begin, end, times);
        begin = spans->all[spans->count - 1].end;
    }
    return true;
}

void lp_state_meter_free(lp_state_meter *meter) {
    free(meter->spans.all);
    meter->spans = (lp_state_spans){0};
}

/* Leaves `*time` if there is none. */
static bool find_first(lapse_trace *trace, lapse_event_family family, lapse_id track,
                       lapse_event_type type, int64_t *time) {
    if (!lapse_trace_count_events(trace, track, type))
        return true;
    lapse_event_cursor *events = lapse_events_open(trace, family, track, INT64_MIN, *time);
    const lapse_event *event = NULL;
    while (events && (event = lapse_events_next(events)) && event->type != type)
        continue;
    *time = event ? event->time : *time;
    lapse_events_close(events);
    return events;
}

bool lp_thread_life(lapse_trace *trace, lapse_id thread, int64_t *begin, int64_t *end) {
    const lapse_definition *definition = lapse_trace_definition(trace, thread);
    lp_track_extent extent = lp_store_track_extent(trace, thread);
    *end = lapse_trace_get_info(trace)->end;
    *begin = extent.rows ? LP_MIN(extent.begin, *end) : *end;
    bool found = find_first(trace, LAPSE_FAMILY_STATE, thread, LAPSE_EVENT_EXIT, end) &&
                 (!definition->parent || find_first(trace, LAPSE_FAMILY_STATE, definition->parent,
                                                    LAPSE_EVENT_EXIT, end)) &&
                 find_first(trace, LAPSE_FAMILY_SWITCHES, thread, LAPSE_EVENT_SWITCH_IN, begin) &&
                 find_first(trace, LAPSE_FAMILY_SWITCHES, thread, LAPSE_EVENT_SWITCH_OUT, begin) &&
                 find_first(trace, LAPSE_FAMILY_SAMPLES, thread, LAPSE_EVENT_SAMPLE, begin);
    if (found && definition->flags & LAPSE_THREAD_IS_MAIN && definition->parent)
        found = find_first(trace, LAPSE_FAMILY_SWITCHES, definition->parent,
                           LAPSE_EVENT_SWITCHES_BEGIN, begin);
    *begin = LP_MAX(*begin, 0);
    *end = LP_MAX(*end, extent.rows ? LP_MAX(extent.end, *begin) : *begin);
    return found;
}

const char *lp_thread_state_words(lp_thread_state state) {
    return state == LP_IN_KERNEL ? "in the kernel"
           : state == LP_STALLED ? "waiting for the profiler"
                                 : lp_thread_state_name(state);
}

void lp_put_state_times(lp_buffer *out, const lp_state_times *times) {
    lp_state_times left = *times;
    for (const char *before = "";; before = ", ") {
        lp_thread_state longest = LP_RUNNING;
        for (lp_thread_state state = 0; state < LP_THREAD_STATES; state++)
            longest = left.ns[state] > left.ns[longest] ? state : longest;
        if (left.ns[longest] <= 0)
            return;
        lp_put_format(out, "%s%s %s", before, lp_thread_state_words(longest),
                      lp_duration_label(left.ns[longest]).text);
        left.ns[longest] = 0;
    }
}

const lp_column lp_state_columns[] = {LP_STATE_COLUMNS, {0}};

unsigned lp_states_present(const lp_state_times *times) {
    unsigned bits = 0;
    for (unsigned state = 0; state < LP_THREAD_STATES; state++)
        bits |= times->ns[state] ? 1u << state : 0;
    return bits;
}
