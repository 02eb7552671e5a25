/* lapse threads: how each thread's time divides into states. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "common/containers.h"
#include "kinds/threads/states.h"
#include "kinds/zones/calls.h"
#include "query/arithmetic.h"
#include "store/owners.h"

#include <stdlib.h>

typedef struct thread_row {
    lp_state_times times;
    lapse_id track;
} thread_row;

typedef struct thread_totals {
    lp_state_meter meter;
    thread_row *rows;
    size_t count, capacity;
} thread_totals;

/* clang-format off */
LP_GETTER(total_of, lp_state_times, lp_int_cell(lp_state_times_total(row)))
static const lp_column columns[] = {
    {"thread", LP_AS_TRACK, LP_FIELD(thread_row, track), "its name", LP_SHORT_TITLE("thread")},
    {"tid", LP_AS_OS_ID, LP_FIELD(thread_row, track), "its id in the OS", .title = "tid"},
    LP_PID_COLUMN(LP_FIELD(thread_row, track)),
    {"total_ns", LP_AS_DURATION, LP_GOT_BY(total_of), "the wall time, which the states add up to",
     .title = "total"},
    LP_STATE_COLUMNS,
    {0}};
/* clang-format on */

static bool add_range(thread_totals *self, lapse_id track, int64_t from, int64_t to) {
    if (from >= to)
        return true;
    thread_row *row = self->count && self->rows[self->count - 1].track == track
                          ? &self->rows[self->count - 1]
                          : LP_APPEND(self->rows, self->count, self->capacity);
    if (row)
        row->track = track;
    return row && lp_state_meter_add(&self->meter, track, from, to, &row->times);
}

static bool add_call(void *self, const lapse_zone *zone) {
    return add_range(self, zone->track, zone->begin, zone->end);
}

static bool add_lives(thread_totals *self, lapse_trace *trace, const lp_filter *filter) {
    const lapse_definition *thread;
    bool going = true;
    for (lapse_id id = 1; going && (thread = lapse_trace_definition(trace, id)); id++) {
        int64_t begin, end;
        if (thread->kind == LAPSE_DEFINES_THREAD && lp_filter_has_track(filter, id))
            going = lp_thread_life(trace, id, &begin, &end) &&
                    add_range(self, id, LP_MAX(begin, filter->from), LP_MIN(end, filter->to));
    }
    return going;
}

/* The busiest first. */
static int compare_rows(const void *left, const void *right, void *unused) {
    const thread_row *a = left, *b = right;
    (void)unused;
    int orders[] = {LP_COMPARE(lp_wrapping_add(b->times.ns[LP_RUNNING], b->times.ns[LP_IN_KERNEL]),
                               lp_wrapping_add(a->times.ns[LP_RUNNING], a->times.ns[LP_IN_KERNEL])),
                    LP_COMPARE(a->track, b->track)};
    return LP_FIRST_ORDER(orders);
}

static int run_threads(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    size_t limit = lp_row_limit(arguments, &report);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_state_reader reader;
    lp_require_memory(lp_state_reader_open(trace, &reader));
    lp_filter zones = filter;
    zones.names = lp_option_patterns(arguments, "zone");
    thread_totals self = {.meter = {&reader, .reads_ahead = zones.names.count > 0}};
    lp_require_memory(zones.names.count ? lp_visit_outermost_calls(trace, &zones, add_call, &self)
                                        : add_lives(&self, trace, &filter));
    free((void *)zones.names.patterns);
    lp_sort(self.rows, self.count, sizeof *self.rows, compare_rows, NULL);
    lp_state_times all = {0};
    for (size_t i = 0; i < self.count; i++)
        lp_state_times_add(&all, &self.rows[i].times);

    lp_json_begin_object(&report.json, NULL);
    if (!LP_WRITE_TABLE(&report, self.rows, self.count, limit, "threads", columns, trace, NULL,
                        lp_states_present(&all)))
        lp_report_line(&report, LP_STYLE_PLAIN, "Nothing matches.");
    if (all.ns[LP_STATE_UNKNOWN] > lp_state_times_total(&all) / 100)
        lp_report_line(
            &report, LP_STYLE_FAINT,
            "Unknown time has no context switches, so running cannot be told from waiting.");
    free(self.rows);
    lp_state_meter_free(&self.meter);
    lp_state_reader_close(&reader);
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
        "counts "
        "as running.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_threads};
