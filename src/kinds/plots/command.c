/* lapse plots: a summary of each plot and series of typed values, or their points. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/plots/plots.h"
#include "query/scan.h"

#include <math.h>

#define HAS_NOT_FINITE 1

static lapse_plot_format format_of(const lapse_trace *trace, lapse_id plot) {
    const lapse_definition *definition = lapse_trace_definition(trace, plot);
    return definition ? (lapse_plot_format)definition->number : LAPSE_PLOT_NUMBER;
}

static lp_cell figure(const void *row, lp_cell_context *context) {
    const lp_plot_totals *totals = row;
    if (!isfinite(context->field.real))
        return LP_NULL_CELL;
    if (!context->for_people)
        return context->field;
    lp_plot_format_number(&context->scratch, format_of(context->trace, totals->plot),
                          context->field.real);
    return lp_scratch_cell(context, LP_CELL_NUMERAL);
}

/* A finite number or a bool stays one, with all its digits; anything else is text. */
static lp_cell value_of(const void *row, lp_cell_context *context) {
    const lapse_event *event = row;
    double number;
    bool is_number =
        event->flags != LAPSE_CHAR && lp_value_number(event, &number) && isfinite(number);
    lapse_plot_format format = format_of(context->trace, event->subject);
    if (is_number && context->for_people &&
        (format != LAPSE_PLOT_NUMBER || event->flags == LAPSE_DOUBLE))
        lp_plot_format_number(&context->scratch, format, number);
    else
        lp_value_format(&context->scratch, event);
    return lp_scratch_cell(context, is_number ? LP_CELL_NUMERAL : LP_CELL_TEXT);
}

/* clang-format off */
#define TOTAL(member) LP_FIELD(lp_plot_totals, member)
LP_GETTER(last_type, lp_plot_totals, lp_string_cell(lp_value_type_name(row->last.flags)))
LP_GETTER(last_value, lp_plot_totals, value_of(&row->last, context))
static const lp_column total_columns[] = {
    {"name", LP_AS_NAME, TOTAL(plot), "the plot's name", LP_SHORT_TITLE("plot")},
    LP_PID_COLUMN(TOTAL(plot)),
    {"type", LP_AS_TEXT, LP_GOT_BY(last_type), "that of its last value", .title = "type"},
    {"count", LP_AS_COUNT, TOTAL(count), "all points", .title = "count"},
    {"not_finite", LP_AS_COUNT, TOTAL(not_finite), "those that are infinite or NaN",
     .title = "not finite", .title_when = HAS_NOT_FINITE},
    {"min", LP_AS_REAL, LP_FIELD_VIA(figure, lp_plot_totals, min), "of the finite numbers",
     .title = "min"},
    {"max", LP_AS_REAL, LP_FIELD_VIA(figure, lp_plot_totals, max), LP_LIKEWISE, .title = "max"},
    {"mean", LP_AS_REAL, LP_FIELD_VIA(figure, lp_plot_totals, mean), LP_LIKEWISE, .title = "mean"},
    {"last", LP_AS_ANY, LP_GOT_BY(last_value), "its last value", LP_SHORT_TITLE("last")},
    {0}};

LP_GETTER(type_of, lapse_event, lp_string_cell(lp_value_type_name(row->flags)))
static const lp_column point_columns[] = {
    {"time_ns", LP_AS_TIME, LP_FIELD(lapse_event, time), "when it was recorded", .title = "time"},
    {"name", LP_AS_NAME, LP_FIELD(lapse_event, subject), "the plot's name", .title = "plot"},
    LP_PID_COLUMN(LP_FIELD(lapse_event, track)),
    {"thread", LP_AS_TRACK, LP_FIELD(lapse_event, track), "the one that recorded it",
     .title = "thread"},
    {"type", LP_AS_TEXT, LP_GOT_BY(type_of), "the value's type in the program", .title = "type"},
    {"value", LP_AS_ANY, LP_GOT_BY(value_of), "a finite number, a bool, or else text",
     .title = "value"},
    {0}};
/* clang-format on */

static bool write_summary(lp_report *report, lapse_trace *trace, const lp_filter *filter,
                          size_t limit) {
    lp_plot_stats stats;
    lp_require_memory(lp_plot_stats_compute(trace, filter, &stats));
    unsigned conditions = 0;
    for (size_t i = 0; i < stats.count; i++)
        conditions |= stats.plots[i].not_finite ? HAS_NOT_FINITE : 0;
    bool found = LP_WRITE_TABLE(report, stats.plots, stats.count, limit, "plots", total_columns,
                                trace, NULL, conditions);
    lp_plot_stats_free(&stats);
    return found;
}

typedef struct point_lister {
    const lapse_trace *trace;
    const lp_filter *filter;
    size_t left;
    lp_table_writer *table;
} point_lister;

static bool list_point(void *context, const lapse_event *event) {
    point_lister *self = context;
    if (!lp_plot_point_passes(self->trace, self->filter, event))
        return true;
    lp_table_row(self->table, event);
    return --self->left > 0;
}

static bool write_points(lp_report *report, lapse_trace *trace, const lp_filter *filter,
                         size_t limit) {
    point_lister self = {
        trace, filter, limit,
        lp_table_begin(report, &(lp_listing){"points", point_columns, .trace = trace})};
    lp_require_memory(
        lp_scan_events(trace, LAPSE_FAMILY_PLOTS, filter->from, filter->to, list_point, &self));
    return lp_table_end(self.table);
}

static int run_plots(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    size_t limit =
        lp_option_given(arguments, "limit") ? lp_row_limit(arguments, &report) : SIZE_MAX;
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_json_begin_object(&report.json, NULL);
    bool points = lp_option_given(arguments, "points");
    if (!(points ? write_points : write_summary)(&report, trace, &filter, limit))
        lp_report_line(&report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(trace, 0, LAPSE_EVENT_VALUE)
                           ? "No points match."
                           : "The trace has no plots. A program records them with LAPSE_PLOT().");
    return lp_finish_answer(arguments, &report, trace, &filter, LP_ABOUT(PLOTS));
}

static const lp_option options[] = {LP_OPTION_NAME("plots"),
                                    LP_OPTIONS_TRACKS,
                                    LP_OPTIONS_RANGE,
                                    {"points", 0, NULL, "list every point instead"},
                                    {"limit", 'l', "N", "only the first N rows"},
                                    LP_OPTION_FORMAT,
                                    {0}};

static const lp_example examples[] = {
    {"The range of every plot", "lapse plots run.lapse"},
    {"One plot's points, for a chart", "lapse plots run.lapse --points -n bodies --format csv"},
    {0}};

static const lp_keys keys[] = {
    {total_columns, .list = "plots"}, {point_columns, "points", .with = "--points"}, {0}};

const lp_command lp_plots_command = {
    .name = "plots",
    .summary = "plots and typed values",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows for each plot or series of typed values its count, minimum, maximum, mean "
        "and last value. Points that are infinite or not a number are counted apart.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_plots};
