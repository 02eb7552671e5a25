#include "cli/trace_input.h"

#include "base/notation.h"
#include "cli/progress_bar.h"
#include "query/kind.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/budget.h"
#include "symbols/trace_symbols.h"
#include "text/units.h"

#include <stdlib.h>

#define NAMES_IN_ERROR 8

void lp_trace_input_limit_memory(void) {
    const char *size = getenv(LP_BUDGET_VARIABLE);
    uint64_t bytes = 0;
    if (size && *size && (!lp_parse_size(size, &bytes) || !bytes))
        lp_fail(LP_BUDGET_VARIABLE " is '%s'; expected " LP_SIZE_FORMS, size);
    lp_budget_enable(bytes);
}

lapse_trace *lp_trace_input_open(const char *path, unsigned flags) {
    lp_progress_bar_start("Reading");
    lp_watch_progress(lp_progress_bar_update, NULL);
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(path, flags, &error);
    if (!trace)
        lp_fail("%s", error.text);
    lp_require_memory(lp_resolve_trace(trace, NULL, LP_NOT_LOOKED_UP));
    return trace;
}

void lp_trace_input_close_about(lapse_trace *trace, const char *path, unsigned topics) {
    lp_notify_of_warnings(trace, path, topics);
    if (lp_budget_refusal())
        lp_notify("%s", lp_budget_refusal());
    lapse_trace_close(trace);
}

void lp_trace_input_close(lapse_trace *trace, const char *path) {
    lp_trace_input_close_about(trace, path, 0);
}

lp_patterns lp_option_patterns(const lp_arguments *arguments, const char *name) {
    const char **patterns = calloc(arguments->given_count + 1, sizeof *patterns);
    lp_require_memory(patterns);
    size_t count = 0;
    unsigned position = 0;
    for (const char *pattern; (pattern = lp_option_next(arguments, name, &position));) {
        if (!lp_pattern_is_valid(pattern))
            lp_option_refuse(name, pattern, LP_PATTERN_FORMS);
        patterns[count++] = pattern;
    }
    return (lp_patterns){patterns, count};
}

/* Fails, naming some that there are, unless a thread or fiber, or else a process, is selected. */
static void require_selected(const lapse_trace *trace, const bool *tracks, bool threads) {
    lp_buffer names = {0};
    size_t count = 0;
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        lapse_definition_kind kind = lapse_trace_definition(trace, id)->kind;
        if (threads ? kind != LAPSE_DEFINES_THREAD && kind != LAPSE_DEFINES_FIBER
                    : kind != LAPSE_DEFINES_PROCESS)
            continue;
        if (tracks[id]) {
            lp_buffer_free(&names);
            return;
        }
        if (count++ < NAMES_IN_ERROR) {
            lp_put_chars(&names, count > 1 ? ", " : "");
            lp_put_track_name(&names, trace, id);
        }
    }
    lp_fail("no %s matches; the trace has %s%s", threads ? "thread" : "process",
            count ? lp_buffer_chars(&names) : "none", count > NAMES_IN_ERROR ? " and more" : "");
}

static const bool *read_tracks(const lp_arguments *arguments, const lapse_trace *trace) {
    lp_patterns threads = lp_option_patterns(arguments, "thread");
    lp_patterns processes = lp_option_patterns(arguments, "process");
    bool *tracks = NULL;
    if (threads.count || processes.count) {
        tracks = lp_select_tracks(trace, threads, processes);
        lp_require_memory(tracks);
    }
    if (processes.count)
        require_selected(trace, tracks, false);
    if (threads.count)
        require_selected(trace, tracks, true);
    free((void *)threads.patterns);
    free((void *)processes.patterns);
    return tracks;
}

lp_filter lp_trace_input_filter(const lp_arguments *arguments, lapse_trace *trace) {
    lp_filter filter = {.from = lp_option_duration(arguments, "from", INT64_MIN),
                        .to = lp_option_duration(arguments, "to", INT64_MAX),
                        .names = lp_option_patterns(arguments, "name"),
                        .tracks = read_tracks(arguments, trace)};
    LP_FOR_EACH_KIND (kind)
        if (kind->narrow)
            kind->narrow(arguments, trace, &filter);
    if (filter.from > filter.to)
        lp_fail("the range is empty: it would begin at %s and end at %s",
                lp_time_label(filter.from).text, lp_time_label(filter.to).text);
    return filter;
}

void lp_trace_input_filter_free(lp_filter *filter) {
    free((void *)filter->names.patterns);
    free((void *)filter->tracks);
}

int lp_finish_answer(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                     lp_filter *filter, unsigned topics) {
    lp_json_begin_array(&report->json, "trace_warnings");
    lp_report_trace_warnings(report, trace, arguments->operands[0], topics);
    lp_json_end_array(&report->json);
    lp_json_end_object(&report->json);
    int status = lp_report_close(report);
    lp_trace_input_filter_free(filter);
    lp_trace_input_close_about(trace, arguments->operands[0], topics);
    return status;
}
