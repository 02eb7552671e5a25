/* lapse threads: how each thread's time divides into states. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/threads/totals.h"

#include <stdlib.h>

/* clang-format off */
LP_GETTER(total_of, lp_state_times, lp_int_cell(lp_state_times_total(row)))
static const lp_column columns[] = {
    {"thread", LP_AS_TRACK, LP_FIELD(lp_thread_total, track), "its name", LP_SHORT_TITLE("thread")},
    {"tid", LP_AS_OS_ID, LP_FIELD(lp_thread_total, track), "its id in the OS", .title = "tid"},
    LP_PID_COLUMN(LP_FIELD(lp_thread_total, track)),
    {"total_ns", LP_AS_DURATION, LP_GOT_BY(total_of), "the wall time, which the states add up to",
     .title = "total"},
    LP_STATE_COLUMNS,
    {0}};
/* clang-format on */

static int run_threads(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    size_t limit = lp_row_limit(arguments, &report);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_filter zones = filter;
    zones.names = lp_option_patterns(arguments, "zone");
    lp_thread_totals totals;
    lp_require_memory(lp_thread_totals_compute(trace, &zones, &totals));
    free((void *)zones.names.patterns);
    lp_state_times all = {0};
    for (size_t i = 0; i < totals.count; i++)
        lp_state_times_add(&all, &totals.rows[i].times);

    lp_json_begin_object(&report.json, NULL);
    if (!LP_WRITE_TABLE(&report, totals.rows, totals.count, limit, "threads", columns, trace, NULL,
                        lp_states_present(&all)))
        lp_report_line(&report, LP_STYLE_PLAIN, "Nothing matches.");
    if (all.ns[LP_STATE_UNKNOWN] > lp_state_times_total(&all) / 100)
        lp_report_line(
            &report, LP_STYLE_FAINT,
            "Unknown time has no context switches, so running cannot be told from waiting.");
    free(totals.rows);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            LP_ABOUT(SWITCHES) | LP_ABOUT(SAMPLES));
}

static const lp_option options[] = {
    {"zone", 'z', "PATTERN", "only the time inside these zones; may be repeated"},
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Which threads run, and which wait?", "lapse threads run.lapse"},
    {"In one frame", "lapse threads run.lapse --frames 40:40"},
    {"Inside a zone", "lapse threads run.lapse --zone solve"},
    {0}};

static const lp_keys keys[] = {{columns, .list = "threads"}, {0}};

const lp_command lp_threads_command = {
    .name = "threads",
    .summary = "how long each thread ran, was preempted or was blocked",
    .usage = "TRACE [OPTION]...",
    .description =
        "Divides each thread's wall time into running, in the kernel, preempted, blocked, waiting "
        "for the profiler, suspended and unknown. Kernel time needs samples; without them it "
        "counts as running.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_threads};
