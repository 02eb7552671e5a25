#include "compare/command/output.h"

#include "cli/table.h"
#include "compare/wording.h"
#include "query/arithmetic.h"

#include <math.h>

static lp_cell percent_cell(double share, lp_cell_context *context) {
    if (context->for_people && isfinite(share))
        return lp_format_cell(context, LP_CELL_NUMERAL, "%+.1f%%", 100 * share);
    return lp_real_cell(share);
}

static lp_cell interval_of(const void *row, lp_cell_context *context) {
    const lp_finding *found = row;
    if (!isfinite(found->change))
        return LP_NULL_CELL;
    return lp_format_cell(context, LP_CELL_NUMERAL, "%+.0f to %+.0f%%", 100 * found->low,
                          100 * found->high);
}

/* People are told only what is news. */
static lp_cell aspect_of(const void *row, lp_cell_context *context) {
    const lp_finding *found = row;
    bool is_plain = found->aspect == LP_OF_CALL || found->verdict == LP_SAME;
    return !isfinite(found->change) || (context->for_people && is_plain)
               ? LP_NULL_CELL
               : lp_string_cell(lp_aspect_name(found->aspect));
}

static lp_cell verdict_of(const void *row, lp_cell_context *context) {
    const lp_finding *found = row;
    if (!context->for_people)
        return lp_string_cell(lp_verdict_name(found->verdict));
    if (found->verdict == LP_SAME)
        return lp_string_cell("");
    bool has_aspect = found->aspect != LP_OF_CALL && found->aspect <= LP_OF_TOTAL;
    const char *word = found->cause.size                                              ? "follows"
                       : found->aspect == LP_OF_MEMORY && found->verdict == LP_SLOWER ? "larger"
                       : found->aspect == LP_OF_MEMORY && found->verdict == LP_FASTER
                           ? "smaller"
                           : lp_verdict_name(found->verdict);
    return has_aspect ? lp_format_cell(context, LP_CELL_TEXT, "%s: %s", word,
                                       lp_aspect_name(found->aspect))
                      : lp_string_cell(word);
}

static lp_cell amount_cell(double amount, bool is_bytes, lp_cell_context *context) {
    if (!context->for_people)
        return lp_int_cell(lp_round(amount));
    return lp_format_cell(context, LP_CELL_NUMERAL, "%s",
                          (is_bytes ? lp_bytes_label : lp_duration_label)(lp_round(amount)).text);
}

static lp_style style_of(const void *row, const void *data) {
    (void)data;
    const lp_finding *found = row;
    return found->is_cause               ? LP_STYLE_BAD
           : found->verdict == LP_FASTER ? LP_STYLE_GOOD
                                         : LP_STYLE_PLAIN;
}

static lp_style style_of_limit(const void *row, const void *data) {
    (void)data;
    const lp_limit *limit = row;
    return limit->value > limit->most ? LP_STYLE_BAD : LP_STYLE_PLAIN;
}

/* clang-format off */
/* Both kinds of row start with their finding. */
#define FOUND(member) LP_FIELD(lp_finding, member)
LP_GETTER(change_of, lp_finding, percent_cell(row->change, context))
LP_GETTER(noise_of, lp_finding, context->for_people && row->noise >= 10
          ? lp_format_cell(context, LP_CELL_NUMERAL, ">999%%") : lp_real_cell(row->noise))
LP_GETTER(cause_of, lp_finding, row->cause.size ? lp_text_cell(row->cause) : LP_NULL_CELL)
#define FINDING_COLUMNS(verdicts) \
    {"verdict", LP_AS_TEXT, LP_GOT_BY(verdict_of), verdicts, .title = "verdict"}, \
    {"change", LP_AS_SHARE, LP_GOT_BY(change_of), "0.3 is 30 % slower", .title = "change"}, \
    {"noise", LP_AS_SHARE, LP_GOT_BY(noise_of), "a change up to this could be chance", \
     .title = "noise", .flags = LP_PLAIN}, \
    {NULL, LP_AS_SHARE, LP_GOT_BY(interval_of), .title = "interval"}
#define CAUSE_COLUMNS(aspects) \
    {"aspect", LP_AS_TEXT, LP_GOT_BY(aspect_of), "[what the change is of](comparing.md#what-it-sees): " aspects}, \
    {"change_low", LP_AS_SHARE, FOUND(low), "its 90 % interval"}, \
    {"change_high", LP_AS_SHARE, FOUND(high), LP_LIKEWISE}, \
    {"is_cause", LP_AS_BOOL, FOUND(is_cause), "it is a regression of its own"}, \
    {"follows_from", LP_AS_TEXT, LP_GOT_BY(cause_of), "for a slowdown that is not: its cause"}

#define ROW(member) LP_FIELD(lp_diff_row, member)
#define TIME(side, member) LP_AS_DURATION, LP_FIELD_VIA(if_##side, lp_diff_row, side.member)
LP_GETTER(if_before, lp_diff_row, row->before.count ? context->field : LP_NULL_CELL)
LP_GETTER(if_after, lp_diff_row, row->after.count ? context->field : LP_NULL_CELL)
const lp_column lp_diff_columns[] = {
    {"name", LP_AS_TEXT, ROW(name), "the zone's name"},
    {NULL, LP_AS_TEXT, FOUND(label), LP_SHORT_TITLE("zone")},
    FINDING_COLUMNS("`same`, `slower`, `faster`, `undecided`, `added` or `removed`"),
    {"before_p50_ns", TIME(before, median_ns), "as in `stats`, for each side; of several runs, the median",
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
    {"file", LP_AS_TEXT, ROW(after.file), "the place in the source"},
    {"line", LP_AS_INTEGER, ROW(after.line), LP_LIKEWISE},
    {"before_file", LP_AS_TEXT, ROW(before.file), "the place in the earlier trace"},
    {"before_line", LP_AS_INTEGER, ROW(before.line), LP_LIKEWISE},
    CAUSE_COLUMNS("`call`, `calls`, `hitches`, `blocked` or `total`"),
    {0}};

LP_GETTER(before_of, lp_diff_other, amount_cell(row->before, row->found.aspect == LP_OF_MEMORY, context))
LP_GETTER(after_of, lp_diff_other, amount_cell(row->after, row->found.aspect == LP_OF_MEMORY, context))
static const lp_column other_columns[] = {
    {"name", LP_AS_TEXT, FOUND(label), "a function, or such as `frame p99`", LP_SHORT_TITLE("besides zones")},
    FINDING_COLUMNS("`same`, `slower`, `faster` or `undecided`; more memory is `slower`"),
    {"before", LP_AS_INTEGER, LP_GOT_BY(before_of), "the mean of a side's runs, in nanoseconds or bytes",
     .title = "before"},
    {"after", LP_AS_INTEGER, LP_GOT_BY(after_of), LP_LIKEWISE, .title = "after"},
    CAUSE_COLUMNS("`zones`, `frames`, `samples` or `memory`"),
    {0}};

LP_GETTER(budget_of, lp_limit, lp_format_cell(context, LP_CELL_TEXT, "--%s %s", row->option, row->text))
LP_GETTER(most_of, lp_limit, amount_cell((double)row->most, row->statistic == LP_PEAK, context))
LP_GETTER(value_of, lp_limit, amount_cell((double)row->value, row->statistic == LP_PEAK, context))
LP_GETTER(outcome_of, lp_limit, lp_string_cell(row->value > row->most ? "missed" : "kept"))
static const lp_column limit_columns[] = {
    {"budget", LP_AS_TEXT, LP_GOT_BY(budget_of), "the option as it was given", .title = "budget"},
    {"verdict", LP_AS_TEXT, LP_GOT_BY(outcome_of), "`kept` or `missed`", .title = "verdict"},
    {"value", LP_AS_INTEGER, LP_GOT_BY(value_of), "the median of the later runs, in nanoseconds or bytes",
     .title = "value"},
    {"limit", LP_AS_INTEGER, LP_GOT_BY(most_of), "the most that it may be", .title = "limit"},
    {0}};

#define DIFF(member) LP_FIELD(lp_diff, member)
LP_GETTER(conclusion_of, lp_diff, lp_string_cell(lp_verdict_name(row->verdict)))
static const lp_column summary_columns[] = {
    {"verdict", LP_AS_TEXT, LP_GOT_BY(conclusion_of), "`slower`, `undecided` or `same`"},
    {"threshold", LP_AS_SHARE, DIFF(threshold), "the least change that gets a verdict"},
    {"compared", LP_AS_COUNT, DIFF(matched), "zones that both sides have"},
    {"slower", LP_AS_COUNT, DIFF(slower), "those with this verdict"},
    {"faster", LP_AS_COUNT, DIFF(faster), LP_LIKEWISE},
    {"undecided", LP_AS_COUNT, DIFF(undecided), LP_LIKEWISE},
    {"drift", LP_AS_SHARE, DIFF(drift), "the change that most zones share"},
    {"drift_is_discounted", LP_AS_BOOL, DIFF(discounts_drift), "it may be the machine's, and is taken out of each `change`"},
    {"before_runs", LP_AS_COUNT, DIFF(before_runs), "how many traces each side has"},
    {"after_runs", LP_AS_COUNT, DIFF(after_runs), LP_LIKEWISE},
    {"by_running_time", LP_AS_BOOL, DIFF(uses_switches), "all of them have context switches"},
    LP_KEY("summary", "the answer in sentences, with what would help to decide"),
    {0}};
/* clang-format on */

const lp_keys lp_diff_keys[] = {{.columns = summary_columns},
                                {lp_diff_columns, .list = "zones"},
                                {other_columns, .list = "others"},
                                {limit_columns, "budgets", .with = "--max-zone *:max=1000h"},
                                {0}};

typedef struct sentence_writer {
    lp_report *report;
    const lp_diff *diff;
} sentence_writer;

/* In CI the answer often goes to a file, and the log should still say why the step failed. */
static bool also_goes_to_log(const lp_report *report) {
    return report->format != LP_REPORT_TABLE;
}

static void write_sentence(void *context, lp_sentence_kind kind, const char *text) {
    const sentence_writer *self = context;
    lp_verdict verdict = self->diff->verdict;
    bool is_bad = verdict == LP_SLOWER || !lp_has_compared(self->diff);
    lp_json_string(&self->report->json, NULL, text);
    lp_report_line(self->report,
                   kind != LP_HEADLINE ? LP_STYLE_PLAIN
                   : is_bad            ? LP_STYLE_BAD
                                       : LP_STYLE_HEADING,
                   "%s", text);
    bool matters = verdict == LP_UNDECIDED || (verdict == LP_SLOWER && self->report->exit_status);
    if (kind == LP_HEADLINE && matters && also_goes_to_log(self->report))
        lp_notify("%s", text);
}

static void write_limits(lp_report *report, const lp_limits *limits, bool is_alone) {
    size_t missed = lp_count_missed_limits(limits);
    if (missed)
        lp_report_line(report, LP_STYLE_BAD, "%zu budget%s missed.", missed,
                       missed == 1 ? " is" : "s are");
    else
        lp_report_line(report, LP_STYLE_HEADING, "All budgets are kept.");
    for (const lp_limit *limit = limits->all; limit < limits->all + limits->count; limit++)
        if (limit->value > limit->most && also_goes_to_log(report))
            lp_notify("--%s %s is missed", limit->option, limit->text);
    lp_report_gap(report);
    if (report->format != LP_REPORT_CSV || is_alone)
        LP_WRITE_TABLE(report, limits->all, limits->count, SIZE_MAX, "budgets", limit_columns,
                       .style_of = style_of_limit);
}

void lp_write_diff(lp_report *report, const lp_diff *diff, const lp_limits *limits, size_t limit) {
    if (limits->count)
        write_limits(report, limits, !diff);
    if (!diff)
        return;
    lp_report_gap(report);
    lp_write_members(report, summary_columns, diff, NULL, NULL);
    lp_json_begin_array(&report->json, "summary");
    lp_require_memory(lp_describe_diff(diff, write_sentence, &(sentence_writer){report, diff}));
    lp_json_end_array(&report->json);
    if (diff->count)
        lp_report_gap(report);
    LP_WRITE_TABLE(report, diff->rows, diff->count, limit, "zones", lp_diff_columns,
                   .style_of = style_of);
    if (diff->other_count)
        lp_report_gap(report);
    if (report->format != LP_REPORT_CSV)
        LP_WRITE_TABLE(report, diff->others, diff->other_count, limit, "others", other_columns,
                       .style_of = style_of);
}
