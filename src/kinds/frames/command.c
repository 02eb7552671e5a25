/* lapse frames: how long the frames took, and why the worst were slow. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/frames/command_causes.h"
#include "kinds/frames/options.h"
#include "kinds/frames/stats.h"
#include "kinds/path/steps.h"
#include "query/names.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define SIXTY_A_SECOND_NS 16666667
#define OTHER_SETS_SHOWN 8

/* clang-format off */
#define STATS(member) LP_FIELD(lp_frame_stats, member)
#define PERCENTILE(name, which) {name "_ns", LP_AS_DURATION, STATS(percentiles[which]), \
    LP_LIKEWISE, .title = name}
#define QUESTION ((lp_frame_question *)context->data)
LP_GETTER(set_of, lp_frame_stats, lp_int_cell(QUESTION->set))
LP_GETTER(budget_of, lp_frame_stats, lp_int_cell(QUESTION->budget_ns))
LP_GETTER(startup_of, lp_frame_stats,
          lp_int_cell_if(row->startup.track, lp_frame_duration(&row->startup)))
const lp_column lp_frame_stats_columns[] = {
    {"set", LP_AS_NAME, LP_GOT_BY(set_of), "the set's name"},
    {"count", LP_AS_COUNT, STATS(count), "its frames, less those that are left out"},
    {"total_ns", LP_AS_DURATION, STATS(total_ns), "of their durations"},
    {"mean_ns", LP_AS_DURATION, STATS(mean_ns), LP_LIKEWISE},
    {"deviation_ns", LP_AS_DURATION, STATS(deviation_ns), LP_LIKEWISE},
    PERCENTILE("min", LP_FRAME_MIN), PERCENTILE("p50", LP_FRAME_P50),
    PERCENTILE("p90", LP_FRAME_P90), PERCENTILE("p95", LP_FRAME_P95),
    PERCENTILE("p99", LP_FRAME_P99), PERCENTILE("max", LP_FRAME_MAX),
    {"budget_ns", LP_AS_DURATION, LP_GOT_BY(budget_of), "the budget, and how many took longer"},
    {"over_budget", LP_AS_COUNT, STATS(over_budget), LP_LIKEWISE},
    {"interrupted", LP_AS_COUNT, STATS(interrupted), "frames left out for a suspension or a gap"},
    {"startup_ns", LP_AS_DURATION, LP_GOT_BY(startup_of), "the frame left out as the start-up"},
    {0}};

static const lp_column set_columns[] = {
    {"name", LP_AS_NAME, LP_FIELD(lp_frame_set, id), "each set, and how many frames it has"},
    {"frames", LP_AS_COUNT, LP_FIELD(lp_frame_set, count), LP_LIKEWISE},
    {0}};
/* clang-format on */

static void write_figures(lp_report *report, const lp_frame_stats *stats, int64_t budget_ns) {
    uint64_t over = stats->over_budget;
    lp_buffer line = {0};
    for (const lp_column *column = lp_frame_stats_columns; column->type; column++)
        if (column->title)
            lp_put_format(
                &line, "%s%s %s", line.size ? ", " : "", column->title,
                lp_duration_label(lp_column_value(column, stats, &(lp_cell_context){0}).integer)
                    .text);
    if (stats->count > 0) {
        lp_report_line(report, LP_STYLE_PLAIN, "  mean %s (%.1f a second), deviation %s",
                       lp_duration_label(stats->mean_ns).text,
                       1e9 / (double)LP_MAX(stats->mean_ns, 1),
                       lp_duration_label(stats->deviation_ns).text);
        lp_report_line(report, LP_STYLE_PLAIN, "  %s", lp_buffer_chars(&line));
        lp_report_line(report, over ? LP_STYLE_BAD : LP_STYLE_GOOD,
                       "  %s over the budget of %s (%.1f%%)", lp_count_label(over).text,
                       lp_duration_label(budget_ns).text,
                       100.0 * (double)over / (double)stats->count);
    }
    lp_buffer_free(&line);
}

static void write_left_out(lp_report *report, const lp_frame_stats *stats) {
    if (stats->startup.track)
        lp_report_line(
            report, LP_STYLE_FAINT, "  Left out: frame %" PRIu64 ", which holds the start-up (%s).",
            stats->startup.number, lp_duration_label(lp_frame_duration(&stats->startup)).text);
    if (stats->interrupted)
        lp_report_line(report, LP_STYLE_FAINT,
                       "  Left out: %s frame%s in which recording was suspended or lost data.",
                       lp_count_label(stats->interrupted).text, lp_plural(stats->interrupted));
}

static void write_sets(lp_report *report, lapse_trace *trace, const lp_frame_sets *frames,
                       const lp_frame_set *chosen) {
    lp_buffer others = {0};
    size_t other_count = 0;
    lp_json_begin_array(&report->json, "sets");
    for (size_t i = 0; i < frames->count; i++) {
        const lp_frame_set *set = &frames->sets[i];
        const char *name = lp_name_of(trace, set->id);
        lp_json_begin_object(&report->json, NULL);
        lp_write_members(report, set_columns, set, trace, NULL);
        lp_json_end_object(&report->json);
        if (set != chosen && other_count++ < OTHER_SETS_SHOWN)
            lp_put_format(&others, "%s%s (%s)", others.size ? ", " : "", name,
                          lp_count_label(set->count).text);
    }
    lp_json_end_array(&report->json);
    if (other_count > 0)
        lp_report_line(report, LP_STYLE_FAINT, "  Other sets, for --frame-set: %s%s.",
                       lp_buffer_chars(&others), other_count > OTHER_SETS_SHOWN ? " and more" : "");
    lp_buffer_free(&others);
}

static bool is_over(const lp_frame *frame, const lp_frame_question *question) {
    return !lp_frame_left_out(frame) && lp_frame_duration(frame) > question->budget_ns;
}

static lp_style style_of(const void *frame, const void *question) {
    return is_over(frame, question) ? LP_STYLE_BAD : LP_STYLE_PLAIN;
}

/* clang-format off */
LP_GETTER(duration_of, lp_frame, lp_int_cell(lp_frame_duration(row)))
LP_GETTER(over_budget, lp_frame, lp_int_cell(is_over(row, context->data)))
LP_GETTER(left_out, lp_frame, lp_string_cell(lp_frame_left_out(row)))
LP_GETTER(remark, lp_frame,
          lp_string_cell(row->is_startup ? "left out: start-up"
                         : row->interrupted == LP_BY_GAP ? "left out: data was lost"
                         : row->interrupted ? "left out: suspended"
                         : is_over(row, context->data) ? "over budget" : ""))
static const lp_column columns[] = {
    {"frame", LP_AS_COUNT, LP_FIELD(lp_frame, number), "its number", .title = "frame"},
    {"start_ns", LP_AS_TIME, LP_FIELD(lp_frame, begin), "when it began, and how long it took",
     .title = "start"},
    {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), LP_LIKEWISE, .title = "duration"},
    {"over_budget", LP_AS_BOOL, LP_GOT_BY(over_budget), "whether it counts as that"},
    {"startup", LP_AS_BOOL, LP_FIELD(lp_frame, is_startup),
     "whether it holds the start-up; or a suspension or a gap"},
    {"interrupted", LP_AS_BOOL, LP_FIELD(lp_frame, interrupted), LP_LIKEWISE},
    {"left_out", LP_AS_TEXT, LP_GOT_BY(left_out), "`startup`, `suspended`, `gap` or null"},
    {NULL, LP_AS_TEXT, LP_GOT_BY(remark), .title = ""},
    {0}};
/* clang-format on */

static bool list_frame(void *table, const lp_frame *frame) {
    lp_table_row(table, frame);
    return true;
}

static void write_list(lp_report *report, lapse_trace *trace, const lp_frame_question *question) {
    lp_report_gap(report);
    lp_table_writer *table = lp_table_begin(
        report, &(lp_listing){"frames", columns, trace, question, .style_of = style_of});
    lp_require_memory(
        lp_frames_visit(trace, question->set, question->from, question->to, list_frame, table));
    lp_table_end(table);
}

/* Of the frame that was asked for, or else of the worst as far as they are slow at all. */
static void write_stories(lp_report *report, lapse_trace *trace, lapse_id set,
                          const lp_frame_stats *stats, const lp_frame *asked) {
    lp_typical_frame *typical = NULL;
    /* However narrow the range, what is typical is learnt from the whole run. */
    if (asked->track || stats->worst_count)
        lp_require_memory((typical = lp_typical_frame_measure(trace, set)) != NULL);
    size_t slow = 0;
    while (slow < stats->worst_count &&
           lp_frame_duration(&stats->worst[slow]) > lp_typical_frame_ns(typical))
        slow++;
    lp_write_frame_stories(report, trace, typical, asked->track ? asked : stats->worst,
                           asked->track ? 1 : slow);
    lp_typical_frame_free(typical);
}

/* Its track is 0 if none was asked for. */
static lp_frame find_asked_frame(const lp_arguments *arguments, lapse_trace *trace,
                                 const lp_frame_set *set) {
    lp_frame frame = {0};
    if (!lp_option_given(arguments, "explain"))
        return frame;
    uint64_t number = lp_option_number(arguments, "explain", 0, 0, UINT64_MAX);
    lp_require_memory(lp_frames_numbered(trace, set->id, number, number, &frame));
    if (frame.track)
        return frame;
    lp_fail("the trace has no frame %" PRIu64 "; this set's are numbered %" PRIu64 " to %" PRIu64,
            number, set->first_number, set->last_number);
}

/* Having no frames is an answer, unless the user asked for some in particular. */
static const lp_frame_set *choose_set(const lp_arguments *arguments, const lapse_trace *trace,
                                      const lp_frame_sets *frames, const lp_filter *filter) {
    static const lp_frame_set no_set;
    if (lp_option_given(arguments, "frame-set") || lp_option_given(arguments, "explain") ||
        lp_frame_sets_find(trace, frames, NULL, filter))
        return lp_option_frame_set(arguments, trace, frames, filter);
    return &no_set;
}

static void write_heading(lp_report *report, const lapse_trace *trace, const lp_frame_set *set,
                          const lp_frame_stats *stats) {
    if (set->count == 0)
        lp_report_line(report, LP_STYLE_PLAIN,
                       "There are no frames. A program marks them with LAPSE_FRAME().");
    else
        lp_report_line(report, LP_STYLE_HEADING, "Frame set %s: %s frame%s in %s",
                       lp_name_of(trace, set->id), lp_count_label(stats->count).text,
                       lp_plural(stats->count), lp_duration_label(stats->total_ns).text);
}

static int run_frames(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    int64_t budget_ns = lp_option_duration(arguments, "budget", SIXTY_A_SECOND_NS);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_frame_sets frames;
    lp_require_memory(lp_frame_sets_load(trace, &frames));
    const lp_frame_set *set = choose_set(arguments, trace, &frames, &filter);
    lp_frame asked = find_asked_frame(arguments, trace, set);
    lp_frame_question question = {set->id, filter.from, filter.to, budget_ns,
                                  (size_t)lp_option_number(arguments, "worst", 5, 0, 100000)};
    lp_frame_stats stats;
    lp_require_memory(lp_frame_stats_compute(trace, &question, &stats));

    lp_json_begin_object(&report.json, NULL);
    lp_write_members(&report, lp_frame_stats_columns, &stats, trace, &question);
    write_heading(&report, trace, set, &stats);
    write_figures(&report, &stats, budget_ns);
    write_left_out(&report, &stats);
    write_sets(&report, trace, &frames, set);
    if (lp_option_given(arguments, "list"))
        write_list(&report, trace, &question);
    else
        write_stories(&report, trace, set->id, &stats, &asked);

    free(stats.worst);
    free(frames.sets);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            LP_ABOUT(FRAMES) |
                                (lp_option_given(arguments, "list") ? 0 : LP_ABOUT_ZONES));
}

static const lp_option options[] = {
    {"budget", 'b', "TIME", "count the frames that took longer (default: 16.7ms, 60 a second)"},
    {"worst", 'w', "N", "explain the N slowest frames (default: 5)"},
    {"explain", 0, "FRAME", "explain the frame with this number instead"},
    {"list", 0, NULL, "list every frame instead"},
    LP_OPTIONS_RANGE,
    LP_OPTION_PROCESS,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Why were the worst frames slow?", "lapse frames run.lapse"},
    {"Another set, against 120 frames a second",
     "lapse frames run.lapse --frame-set render --budget 8.3ms"},
    {"One frame", "lapse frames run.lapse --explain 1207"},
    {"Every frame's time, for a chart", "lapse frames run.lapse --list --format csv"},
    {0}};

static const lp_keys keys[] = {{.columns = lp_frame_stats_columns},
                               {set_columns, .list = "sets"},
                               {lp_worst_frame_columns, .list = "worst"},
                               {lp_state_columns, .list = "worst.states"},
                               {lp_path_step_columns, .list = "worst.path"},
                               {lp_cause_columns, "worst.zones", .conditions = ~0u},
                               {columns, "frames", .with = "--list"},
                               {0}};

const lp_command lp_frames_command = {
    .name = "frames",
    .summary = "frame times, and why the worst frames were slow",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows the percentiles of a set of frames and how many were over budget. For each "
        "of the worst frames it gives the cause in one sentence, the states of its thread and its "
        "critical path. Then it names the zones that took longer than they do in a "
        "typical frame, and says whether they were slower, were called more often or do "
        "not usually run at all.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_frames};
