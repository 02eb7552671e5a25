/* Each thread has a row of the spans in which it ran or waited. Each run is also its core's. */
#include "export/items.h"
#include "kinds/switches/intervals.h"

/* Apart from the ids of other rows and of counters, which have bit 63 or bit 62 alone. */
#define SWITCH_ROWS ((uint64_t)3 << 61)

static void emit_interval(lp_exporter *out, lp_export_item item,
                          const lp_sched_interval *interval) {
    item.name = lp_text_of(lp_thread_state_name(interval->state));
    if (interval->core)
        lp_item_add_number(&item, "core", (int64_t)interval->core - 1);
    if (interval->has_next)
        lp_item_add_number(&item, "next_tid", interval->next_thread);
    if (*interval->next_name)
        lp_item_add_text(&item, "next_name", lp_text_of(interval->next_name));
    lp_emit(out, &item, LP_SPAN_BEGIN, interval->begin);
    item.argument_count = 0;
    lp_emit(out, &item, LP_SPAN_END, interval->end);
}

static void export_thread(lp_exporter *out, const lapse_definition *thread) {
    out->text.size = 0;
    lp_put_track_label(&out->text, out->trace, thread);
    if (!out->text.size)
        lp_put_format(&out->text, "thread %lld", (long long)thread->number);
    lp_put_chars(&out->text, " state");
    lp_export_item row = {.track = thread->id,
                          .category = "lapse.switch",
                          .id = SWITCH_ROWS | thread->id,
                          .row_name = lp_buffer_text(&out->text)};
    lp_sched_cursor *cursor = lp_sched_cursor_open(out->trace, thread->id);
    out->failed |= !cursor;
    lp_export_item run = {.track = thread->id};
    for (const lp_sched_interval *next; !out->failed && (next = lp_sched_cursor_next(cursor));) {
        emit_interval(out, row, next);
        run.ends_preempted = next->state == LP_PREEMPTED;
        if (run.core)
            lp_emit(out, &run, LP_RUN, run.time);
        run.core = next->state == LP_RUNNING ? next->core : 0;
        run.time = LP_MAX(next->begin, 0);
        run.duration = next->end - run.time;
    }
    run.ends_preempted = false;
    if (run.core)
        lp_emit(out, &run, LP_RUN, run.time);
    lp_sched_cursor_close(cursor);
}

void lp_switches_export(lp_exporter *out) {
    const lapse_definition *thread;
    for (lapse_id id = 1; !out->failed && (thread = lapse_trace_definition(out->trace, id)); id++)
        if (thread->kind == LAPSE_DEFINES_THREAD && lp_has_switches(out->trace, id))
            export_thread(out, thread);
}
