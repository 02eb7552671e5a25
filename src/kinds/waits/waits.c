#include "kinds/waits/waits.h"

#include "common/containers.h"
#include "format/block.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/store.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct thread_progress {
    lapse_id id;
    int64_t gathered_until; /* the end of its last wait that has been */
    int64_t next_switch;    /* after the last window that it was read in */
} thread_progress;

typedef struct blocked_span {
    int64_t begin, end;
    lapse_id thread;
} blocked_span;

struct lp_wait_cursor {
    lapse_trace *trace;
    lp_filter filter;
    lp_schedules *schedules;
    lp_wait_explainer *explainer;
    thread_progress *threads;
    size_t thread_count, thread_capacity;
    /* In order of their ends. Those that end after the window stay for a later one. */
    blocked_span *spans;
    size_t count, capacity, next;
    int64_t first, last; /* of the range, within the trace */
    int64_t window_end;
    bool has_window, failed;
    lp_listed_wait listed;
};

lp_wait_cursor *lp_wait_cursor_open(lapse_trace *trace, const lp_filter *filter) {
    lp_wait_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor)
        return NULL;
    *cursor = (lp_wait_cursor){trace, *filter, .schedules = lp_schedules_create(trace)};
    cursor->explainer =
        cursor->schedules ? lp_wait_explainer_create(trace, cursor->schedules) : NULL;
    cursor->failed = !cursor->explainer;
    cursor->first = lp_clamp_time(LP_MAX(filter->from, 0));
    cursor->last = lp_clamp_time(LP_MIN(filter->to, lapse_trace_get_info(trace)->end));
    const lapse_definition *thread;
    for (lapse_id id = 1; !cursor->failed && (thread = lapse_trace_definition(trace, id)); id++) {
        if (thread->kind != LAPSE_DEFINES_THREAD || !lp_filter_has_track(filter, id) ||
            !lp_has_switches(trace, id))
            continue;
        thread_progress *added =
            LP_APPEND(cursor->threads, cursor->thread_count, cursor->thread_capacity);
        cursor->failed = !added;
        if (added)
            *added = (thread_progress){id, INT64_MIN, INT64_MIN};
    }
    return cursor;
}

static bool gather_spans(lp_wait_cursor *cursor, thread_progress *thread) {
    const lp_state_spans *spans = lp_schedule_of(cursor->schedules, thread->id);
    for (size_t i = 0; spans && i < spans->count && spans->all[i].begin <= cursor->window_end;
         i++) {
        const lp_state_span *span = &spans->all[i];
        if (span->state < LP_BLOCKED || span->end <= thread->gathered_until ||
            span->end < cursor->filter.from)
            continue;
        blocked_span *added = LP_APPEND(cursor->spans, cursor->count, cursor->capacity);
        if (!added)
            return false;
        *added = (blocked_span){LP_MAX(span->begin, thread->gathered_until), span->end, thread->id};
        thread->gathered_until = span->end;
    }
    lapse_event_cursor *later =
        spans ? lapse_events_open(cursor->trace, LAPSE_FAMILY_SWITCHES, thread->id,
                                  cursor->window_end + 1, INT64_MAX)
              : NULL;
    const lapse_event *next = later ? lapse_events_next(later) : NULL;
    thread->next_switch = next ? next->time : INT64_MAX;
    lapse_events_close(later);
    return later;
}

LP_ORDER(compare_ends, blocked_span, LP_RISING(end), LP_RISING(thread));

/* Time in which nobody switches is passed over. */
static bool open_next_window(lp_wait_cursor *cursor) {
    int64_t from = cursor->last;
    for (size_t i = 0; i < cursor->thread_count; i++)
        from = LP_MIN(from, LP_MAX(cursor->threads[i].next_switch, cursor->first));
    cursor->window_end = LP_MIN(from + lp_window_length(cursor->trace), cursor->last);
    cursor->has_window = true;
    lp_schedules_hold(cursor->schedules, from, cursor->window_end);
    cursor->count -= cursor->next;
    if (cursor->spans)
        memmove(cursor->spans, cursor->spans + cursor->next, cursor->count * sizeof *cursor->spans);
    cursor->next = 0;
    for (size_t i = 0; i < cursor->thread_count; i++)
        if (cursor->threads[i].next_switch <= cursor->window_end &&
            !gather_spans(cursor, &cursor->threads[i]))
            return false;
    lp_sort(cursor->spans, cursor->count, sizeof *cursor->spans, compare_ends, NULL);
    return lp_progress_report((double)lp_length(cursor->first, from) /
                              (double)LP_MAX(lp_length(cursor->first, cursor->last), 1));
}

/* Zones come in order of depth. */
static void note_zone_around(void *context, const lp_span *zone) {
    lp_listed_wait *listed = context;
    int64_t middle = listed->wait.begin + (listed->wait.end - listed->wait.begin) / 2;
    if (zone->count == 1 && zone->begin <= middle && zone->end > middle)
        listed->zone_site = zone->site;
}

static bool explain_span(lp_wait_cursor *cursor, const blocked_span *span) {
    const lapse_text nothing = {"", 0};
    lp_listed_wait *listed = &cursor->listed;
    const int64_t length = span->end - span->begin, middle = span->begin + length / 2;
    *listed = (lp_listed_wait){
        {span->thread, span->begin, span->end, LP_WAIT_SHORT, .call = nothing, .object = nothing,
         .outside_waker = nothing},
        .ns = lp_overlap(span->begin, span->end, cursor->filter.from, cursor->filter.to)};
    if (length < LP_LONG_WAIT_NS)
        return true;
    lp_store_tile(cursor->trace, span->thread, middle, middle, length / 2,
                  (lp_depths){0, LAPSE_MAX_DEPTH}, note_zone_around, listed);
    return lp_explain_wait(cursor->explainer, span->thread, span->begin, span->end, &listed->wait);
}

const lp_listed_wait *lp_wait_cursor_next(lp_wait_cursor *cursor) {
    while (!cursor->failed && cursor->first <= cursor->last) {
        const bool is_last = cursor->has_window && cursor->window_end >= cursor->last;
        const blocked_span *span =
            cursor->next < cursor->count ? &cursor->spans[cursor->next] : NULL;
        if (span && (is_last || span->end <= cursor->window_end)) {
            cursor->next++;
            cursor->failed = !explain_span(cursor, span);
            return cursor->failed ? NULL : &cursor->listed;
        }
        if (is_last)
            break;
        cursor->failed = !open_next_window(cursor);
    }
    return NULL;
}

bool lp_wait_cursor_close(lp_wait_cursor *cursor) {
    if (!cursor)
        return false;
    bool succeeded = !cursor->failed && !lp_progress_is_cancelled();
    lp_wait_explainer_destroy(cursor->explainer);
    lp_schedules_destroy(cursor->schedules);
    free(cursor->threads);
    free(cursor->spans);
    free(cursor);
    return succeeded;
}

void lp_put_wait_object(lp_buffer *out, const lp_blocked_wait *wait) {
    if (wait->object.size)
        lp_put_bytes(out, wait->object.bytes, wait->object.size);
    else if (wait->address)
        lp_put_format(out, "0x%" PRIx64, wait->address);
}

void lp_put_waker(lp_buffer *out, const lapse_trace *trace, const lp_blocked_wait *wait) {
    lp_put_track_name(out, trace, wait->waker);
    lp_put_bytes(out, wait->outside_waker.bytes, wait->outside_waker.size);
}

const char *lp_wait_ending_name(lp_wait_ending ending) {
    static const char *const names[] = {NULL, "thread", "timeout", "interrupt"};
    return names[ending];
}
