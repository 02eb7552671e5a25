/* lapse diff: which zones got slower or faster between two traces, with a gate for CI. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "compare/diff.h"
#include "text/units.h"

#include <math.h>

#define EXIT_REGRESSION 1
#define DRIFT_WORTH_TELLING 0.05
#define NAMES_TOLD 5

static lp_cell change_of(const void *any, lp_cell_context *context) {
    const lp_diff_row *row = any;
    if (context->for_people && isfinite(row->change))
        return lp_format_cell(context, LP_CELL_NUMERAL, "%+.1f%%", 100 * row->change);
    return lp_real_cell(row->change);
}

static lp_style style_of(const void *row, const void *data) {
    (void)data;
    lp_verdict verdict = ((const lp_diff_row *)row)->verdict;
    return verdict == LP_SLOWER   ? LP_STYLE_BAD
           : verdict == LP_FASTER ? LP_STYLE_GOOD
                                  : LP_STYLE_PLAIN;
}

/* The listing's trace is the later one, and its data the earlier. */
static lp_cell place_before(const lp_diff_row *row, lp_cell_context *context, bool line) {
    const lapse_definition *site = lapse_trace_definition(context->data, row->before.site);
    return line ? lp_int_cell(site ? site->line : 0) : lp_string_cell(site ? site->file : "");
}

/* clang-format off */
#define ROW(member) LP_FIELD(lp_diff_row, member)
#define TIME(side, member) LP_AS_DURATION, LP_FIELD_VIA(if_##side, lp_diff_row, side.member)
LP_GETTER(if_before, lp_diff_row, row->before.count ? context->field : LP_NULL_CELL)
LP_GETTER(if_after, lp_diff_row, row->after.count ? context->field : LP_NULL_CELL)
LP_GETTER(verdict_of, lp_diff_row, lp_string_cell(context->for_people && row->verdict == LP_SAME
                                                  ? "" : lp_verdict_name(row->verdict)))
LP_GETTER(noise_of, lp_diff_row, context->for_people && row->noise >= 10
          ? lp_format_cell(context, LP_CELL_NUMERAL, ">999%%") : lp_real_cell(row->noise))
LP_GETTER(file_before, lp_diff_row, place_before(row, context, false))
LP_GETTER(line_before, lp_diff_row, place_before(row, context, true))
const lp_column lp_diff_columns[] = {
    {"name", LP_AS_TEXT, ROW(name), "the zone's name"},
    {NULL, LP_AS_TEXT, ROW(label), LP_SHORT_TITLE("zone")},
    {"verdict", LP_AS_TEXT, LP_GOT_BY(verdict_of),
     "`same`, `slower`, `faster`, `added` or `removed`", .title = "verdict"},
    {"change", LP_AS_SHARE, LP_GOT_BY(change_of), "0.3 is 30 % slower", .title = "change"},
    {"noise", LP_AS_SHARE, LP_GOT_BY(noise_of), "a change up to this could be chance",
     .title = "noise", .flags = LP_PLAIN},
    {"before_p50_ns", TIME(before, median_ns), "as in `stats`, for each trace",
     .title = "p50 before"},
    {"after_p50_ns", TIME(after, median_ns), LP_LIKEWISE, .title = "after"},
    {"before_total_ns", TIME(before, total_ns), LP_LIKEWISE, .title = "total before"},
    {"after_total_ns", TIME(after, total_ns), LP_LIKEWISE, .title = "after"},
    {"before_self_ns", TIME(before, self_ns), LP_LIKEWISE},
    {"after_self_ns", TIME(after, self_ns), LP_LIKEWISE},
    {"before_mean_ns", TIME(before, mean_ns), LP_LIKEWISE},
    {"after_mean_ns", TIME(after, mean_ns), LP_LIKEWISE},
    {"before_count", LP_AS_COUNT, ROW(before.count), LP_LIKEWISE, .title = "count before"},
    {"after_count", LP_AS_COUNT, ROW(after.count), LP_LIKEWISE, .title = "after"},
    LP_FILE_COLUMNS(ROW(after.site)),
    {"before_file", LP_AS_TEXT, LP_GOT_BY(file_before), "the place in the earlier trace"},
    {"before_line", LP_AS_INTEGER, LP_GOT_BY(line_before), LP_LIKEWISE},
    {0}};

LP_GETTER(threshold_of, lp_diff, lp_real_cell(*(double *)context->data))
static const lp_column summary_columns[] = {
    {"threshold", LP_AS_SHARE, LP_GOT_BY(threshold_of), "the least change that gets a verdict"},
    {"compared", LP_AS_COUNT, LP_FIELD(lp_diff, matched), "zones that both traces have"},
    {"slower", LP_AS_COUNT, LP_FIELD(lp_diff, slower), "those with this verdict"},
    {"faster", LP_AS_COUNT, LP_FIELD(lp_diff, faster), LP_LIKEWISE},
    {"drift", LP_AS_SHARE, LP_FIELD(lp_diff, drift), "the change that most zones share"},
    {0}};
/* clang-format on */

static void put_verdict(lp_buffer *out, const lp_diff *diff, double threshold) {
    if (diff->matched == 0) {
        lp_put_chars(out, "Nothing was compared: the traces have no zone in common.");
        return;
    }
    if (diff->slower == 0) {
        lp_put_format(out, "No zone is slower by more than %g%% and the noise.", 100 * threshold);
        return;
    }
    lp_put_format(out, "%zu zone%s slower by more than %g%% and the noise:", diff->slower,
                  diff->slower == 1 ? " is" : "s are", 100 * threshold);
    for (size_t i = 0; i < LP_MIN(diff->slower, NAMES_TOLD); i++)
        lp_put_format(out, "%s %s (%+.0f%%)", i ? "," : "", diff->rows[i].label.bytes,
                      100 * diff->rows[i].change);
    lp_put_chars(out, diff->slower > NAMES_TOLD ? " and more." : ".");
}

static void write_diff(lp_report *report, lapse_trace *const traces[2], const lp_diff *diff,
                       double threshold, size_t limit) {
    lp_buffer verdict = {0};
    put_verdict(&verdict, diff, threshold);
    lp_json_begin_object(&report->json, NULL);
    lp_write_members(report, summary_columns, diff, NULL, &threshold);
    lp_report_line(report, diff->slower || !diff->matched ? LP_STYLE_BAD : LP_STYLE_HEADING, "%s",
                   lp_buffer_chars(&verdict));
    if (diff->matched && diff->matched < diff->count)
        lp_report_line(report, LP_STYLE_PLAIN, "Not compared: %s zone%s that only one trace has.",
                       lp_count_label(diff->count - diff->matched).text,
                       lp_plural(diff->count - diff->matched));
    if (fabs(diff->drift) >= DRIFT_WORTH_TELLING)
        lp_report_line(
            report, LP_STYLE_PLAIN,
            "Most zones share a change of %+.0f%%, which is counted as the machine's noise.",
            100 * diff->drift);
    lp_report_gap(report);
    LP_WRITE_TABLE(report, diff->rows, diff->count, limit, "zones", lp_diff_columns, traces[1],
                   traces[0], .style_of = style_of);
    /* In CI the answer often goes to a file, and the log should still say why the step failed. */
    if ((report->exit_status == EXIT_REGRESSION || !diff->matched) &&
        report->format != LP_REPORT_TABLE)
        lp_notify("%s", lp_buffer_chars(&verdict));
    lp_buffer_free(&verdict);
}

static int run_diff(const lp_arguments *arguments) {
    static const char *const measures[] = {"call", "total", NULL};
    lp_report report = lp_report_open(arguments);
    size_t limit = lp_row_limit(arguments, &report);
    const char *gate = lp_option_text(arguments, "fail-above");
    lp_diff_request request = {.threshold = gate ? lp_fraction_of("fail-above", gate, INFINITY)
                                                 : LP_USUAL_THRESHOLD,
                               .by_total = lp_option_choice(arguments, "by", measures, 0)};
    lapse_trace *before = lp_trace_input_open(arguments->operands[0], 0);
    lapse_trace *after = lp_trace_input_open(arguments->operands[1], 0);
    request.before = lp_trace_input_filter(arguments, before);
    request.after = lp_trace_input_filter(arguments, after);
    lp_diff diff;
    lp_require_memory(lp_diff_compute(before, after, &request, &diff));
    if (gate && diff.matched == 0)
        lp_fail("%s and %s have no zone in common, so there is nothing to judge",
                arguments->operands[0], arguments->operands[1]);

    report.exit_status = gate && diff.slower > 0 ? EXIT_REGRESSION : 0;
    lapse_trace *const traces[] = {before, after};
    write_diff(&report, traces, &diff, request.threshold, limit);
    lp_diff_free(&diff);
    lp_json_begin_array(&report.json, "trace_warnings");
    for (size_t i = 0; i < 2; i++)
        lp_report_trace_warnings(&report, traces[i], arguments->operands[i], LP_ABOUT_ZONES);
    lp_json_end_array(&report.json);
    lp_json_end_object(&report.json);
    int status = lp_report_close(&report);
    lp_trace_input_filter_free(&request.before);
    lp_trace_input_filter_free(&request.after);
    for (size_t i = 0; i < 2; i++)
        lp_trace_input_close_about(traces[i], arguments->operands[i], LP_ABOUT_ZONES);
    return status;
}

static const lp_option options[] = {
    {"fail-above", 0, "PERCENT",
     "exit with 1 if a zone got slower by more than this and by more than the noise"},
    {"by", 0, "MEASURE",
     "call (the default): a zone's median call; or total: all its calls together, which also sees "
     "more calls and rare slow ones, and needs runs of equal length on a quiet machine"},
    LP_OPTION_NAME("zones"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"What changed", "lapse diff main.lapse branch.lapse"},
    {"Fail a CI job, and write a comment for the pull request",
     "lapse diff main.lapse branch.lapse --fail-above 10% --format markdown"},
    {"Leave out the warm-up", "lapse diff main.lapse branch.lapse --frames 100:"},
    {0}};

static const lp_keys keys[] = {
    {.columns = summary_columns}, {lp_diff_columns, .list = "zones"}, {0}};

const lp_command lp_diff_command = {
    .name = "diff",
    .summary = "which zones got slower or faster between two traces",
    .usage = "BEFORE AFTER [OPTION]...",
    .description = "Compares two traces zone by zone. Zones are matched by name, so code may move; "
                   "sites of one name are told apart. "
                   "A change counts only if it stands out from the noise, which is estimated from "
                   "the spread of the zone's calls and from what happened to the other zones.\n\n"
                   "The exit status is 1 for a regression under --fail-above, 2 for an error, and "
                   "otherwise 0.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 2,
    .max_operands = 2,
    .run = run_diff};
