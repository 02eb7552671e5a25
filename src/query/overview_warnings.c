/* The part of overview.h that reads events, to find what went wrong. */
#include "query/overview.h"

#include "kinds/locks/locks.h"
#include "kinds/memory/memory.h"
#include "kinds/plots/plots.h"
#include "query/names.h"
#include "query/scan.h"

typedef struct collector {
    const lapse_trace *trace;
    lp_warnings *warnings;
} collector;

static bool warn_of_crash(void *context, const lapse_event *event) {
    collector *self = context;
    if (event->type != LAPSE_EVENT_CRASH)
        return true;
    lp_buffer text = {0};
    lp_put_format(&text, "The program was ended by %s", lp_signal_label(event->number).text);
    if (event->track != lp_process_of(self->trace, event->track)) {
        lp_put_chars(&text, " on ");
        lp_put_track_name(&text, self->trace, event->track);
    }
    lp_put_chars(&text, event->text.size ? ", in " : "");
    for (size_t i = 0; i < event->text.size; i++) {
        if (event->text.bytes[i] != '\n')
            lp_put_bytes(&text, &event->text.bytes[i], 1);
        else if (i + 1 < event->text.size)
            lp_put_chars(&text, " > ");
    }
    lp_put_chars(&text, ".");
    lp_warnings_add_built(self->warnings, "crash", &text, 1);
    return true;
}

static void warn_of_gaps(const lapse_trace *trace, lp_warnings *warnings) {
    uint64_t gaps = lapse_trace_count_events(trace, 0, LAPSE_EVENT_GAP);
    if (gaps == 0)
        return;
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    lp_buffer text = {0};
    lp_put_format(&text, "%s zones and %s other events were lost.",
                  lp_count_label(info->lost_zones).text, lp_count_label(info->lost_events).text);
    lp_warnings_add_built(warnings, "gap", &text, gaps);
}

static bool warn_of_plots(lapse_trace *trace, lp_warnings *warnings) {
    lp_plot_stats stats;
    if (!lp_plot_stats_compute(trace, &LP_FILTER_ALL, &stats))
        return false;
    for (size_t i = 0; i < stats.count; i++) {
        if (stats.plots[i].not_finite == 0)
            continue;
        lp_buffer text = {0};
        lp_put_format(&text, "Plot %s: a point is infinite or not a number, and is left out.",
                      lp_name_of(trace, stats.plots[i].plot));
        lp_warnings_add_built(warnings, "not_finite", &text, stats.plots[i].not_finite);
    }
    lp_plot_stats_free(&stats);
    return true;
}

static bool warn_of_lock_misuse(lapse_trace *trace, lp_warnings *warnings) {
    lp_hold_cursor *holds = lp_holds_open(trace, &LP_FILTER_ALL, warnings);
    while (holds && lp_holds_next(holds))
        continue;
    return lp_holds_close(holds);
}

static bool warn_of_memory_misuse(lapse_trace *trace, lp_warnings *warnings) {
    lp_allocation_cursor *allocations = lp_allocations_open(trace, &LP_FILTER_ALL, warnings);
    while (allocations && lp_allocations_next(allocations))
        continue;
    return lp_allocations_close(allocations);
}

void lp_collect_warnings_about(lapse_trace *trace, unsigned topics, lp_warnings *warnings) {
    if (((topics & LP_ABOUT_HOLDS) && !warn_of_lock_misuse(trace, warnings)) ||
        ((topics & LP_ABOUT_ALLOCATIONS) && !warn_of_memory_misuse(trace, warnings)))
        warnings->failed = true;
    warn_of_gaps(trace, warnings);
    const lapse_warning *own;
    for (size_t i = 0; (own = lapse_trace_warning(trace, i)); i++)
        if (topics == LP_ABOUT_ANYTHING || lp_warning_bears_on(own, topics))
            lp_warnings_add(warnings, own->kind, own->text, own->count);
}

bool lp_collect_warnings(lapse_trace *trace, lp_warnings *warnings) {
    collector self = {trace, warnings};
    bool succeeded =
        lp_scan_events(trace, LAPSE_FAMILY_STATE, INT64_MIN, INT64_MAX, warn_of_crash, &self) &&
        warn_of_lock_misuse(trace, warnings) && warn_of_memory_misuse(trace, warnings) &&
        warn_of_plots(trace, warnings);
    /* Last, because the reading above may have found damage. */
    lp_collect_warnings_about(trace, LP_ABOUT_ANYTHING, warnings);
    return succeeded && !warnings->failed;
}
