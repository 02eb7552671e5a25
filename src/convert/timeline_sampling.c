/* Samples and context switches in the shapes of timeline.h. */
#include "convert/timeline.h"
#include "convert/track_labels.h"
#include "store/calls.h"
#include "store/sched_intervals.h"

/* Apart from the rows of timeline.c, whose ids have bit 63 or bit 62 alone. */
#define SWITCH_ROWS ((uint64_t)3 << 61)

static bool visit_interval(lp_export_item item, const lp_sched_interval *interval,
                           lp_item_visitor *visit, void *context) {
    item.name = lp_text_of(lp_thread_state_name(interval->state));
    lp_export_item end = item;
    end.shape = LP_SPAN_END;
    end.time = interval->end;
    item.shape = LP_SPAN_BEGIN;
    item.time = interval->begin;
    if (interval->core)
        item.arguments[item.argument_count++] =
            (lp_argument){"core", .number = (int64_t)interval->core - 1};
    if (interval->has_next)
        item.arguments[item.argument_count++] =
            (lp_argument){"next_tid", .number = interval->next_thread};
    if (*interval->next_name)
        item.arguments[item.argument_count++] =
            (lp_argument){"next_name", .text = lp_text_of(interval->next_name)};
    return visit(context, &item) && visit(context, &end);
}

static bool walk_thread(lapse_trace *trace, const lapse_definition *thread, lp_item_visitor *visit,
                        void *context) {
    lp_buffer name = {0};
    lp_put_track_label(&name, trace, thread);
    if (!name.size)
        lp_put_format(&name, "thread %lld", (long long)thread->number);
    lp_put_chars(&name, " state");
    lp_export_item row = {.track = thread->id,
                          .category = LP_CATEGORY_SWITCH,
                          .id = SWITCH_ROWS | thread->id,
                          .row_name = lp_buffer_text(&name)};
    lp_sched_cursor *intervals = lp_sched_cursor_open(trace, thread->id);
    bool going = intervals && !name.failed;
    for (const lp_sched_interval *interval; going && (interval = lp_sched_cursor_next(intervals));)
        going = visit_interval(row, interval, visit, context);
    lp_sched_cursor_close(intervals);
    lp_buffer_free(&name);
    return going;
}

bool lp_walk_switches(lapse_trace *trace, lp_item_visitor *visit, void *context) {
    const lapse_definition *thread;
    for (lapse_id id = 1; (thread = lapse_trace_definition(trace, id)); id++)
        if (thread->kind == LAPSE_DEFINES_THREAD && lp_has_switches(trace, id) &&
            !walk_thread(trace, thread, visit, context))
            return false;
    return true;
}

bool lp_walk_samples(lapse_trace *trace, lp_item_visitor *visit, void *context) {
    lapse_event_cursor *samples =
        lapse_events_open(trace, LAPSE_FAMILY_SAMPLES, 0, INT64_MIN, INT64_MAX);
    lp_buffer stack = {0};
    bool going = samples;
    for (const lapse_event *event; going && (event = lapse_events_next(samples));) {
        if (event->type != LAPSE_EVENT_SAMPLE)
            continue;
        const lapse_symbol *innermost = lp_innermost_call(trace, event->stack).symbol;
        stack.size = 0;
        lp_put_stack(&stack, trace, event->stack);
        lp_export_item item = {
            .shape = LP_INSTANT,
            .track = event->track,
            .time = LP_MAX(event->time, 0),
            .name = lp_text_of(lp_function_of(trace, innermost ? innermost->function : 0)->name),
            .category = LP_CATEGORY_SAMPLE,
            .arguments = {{"stack", .text = lp_buffer_text(&stack)}},
            .argument_count = 1};
        going = !stack.failed && visit(context, &item);
    }
    lapse_events_close(samples);
    lp_buffer_free(&stack);
    return going;
}
