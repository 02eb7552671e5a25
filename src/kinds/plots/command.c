/* lapse plots: a summary of each plot and series of typed values, or their points. */
#include "cli/trace_cells.h"
#include "cli/trace_input.h"
#include "kinds/plots/plots.h"
#include "query/scan.h"
#include "text/units.h"

#include <math.h>

static lapse_plot_format format_of(const lapse_trace *trace, lapse_id plot) {
    const lapse_definition *definition = lapse_trace_definition(trace, plot);
    return definition ? (lapse_plot_format)definition->number : LAPSE_PLOT_NUMBER;
}

static void write_number(lp_table *table, lapse_plot_format format, double number) {
    lp_buffer label = {0};
    lp_plot_format_number(&label, format, number);
    if (isfinite(number))
        lp_cell_labelled(table, lp_real_label(number).text, lp_buffer_chars(&label));
    else
        lp_cell_null(table);
    lp_buffer_free(&label);
}

/* A finite number or a bool stays one, with all its digits; anything else is text. */
static void write_value(lp_table *table, const lapse_trace *trace, const lapse_event *event) {
    lp_buffer exact = {0}, label = {0};
    lp_value_format(&exact, event);
    double number;
    if (event->flags == LAPSE_CHAR || !lp_value_number(event, &number) || !isfinite(number)) {
        lp_cell_built(table, &exact);
        return;
    }
    lapse_plot_format format = format_of(trace, event->subject);
    if (format != LAPSE_PLOT_NUMBER || event->flags == LAPSE_DOUBLE)
        lp_plot_format_number(&label, format, number);
    lp_require_memory(!exact.failed && !label.failed);
    lp_cell_labelled(table, lp_buffer_chars(&exact), lp_buffer_chars(label.size ? &label : &exact));
    lp_buffer_free(&exact);
    lp_buffer_free(&label);
}

static uint64_t write_summary(lp_report *report, lapse_trace *trace, const lp_filter *filter,
                              size_t limit) {
    lp_plot_stats stats;
    lp_require_memory(lp_plot_stats_compute(trace, filter, &stats));
    bool not_finite = false;
    for (size_t i = 0; i < stats.count; i++)
        not_finite |= stats.plots[i].not_finite > 0;
    const lp_column columns[] = {{"name", "plot", true},
                                 {"pid", lp_pid_title(trace), false},
                                 {"type", "type", false},
                                 {"count", "count", false},
                                 {"not_finite", not_finite ? "not finite" : NULL, false},
                                 {"min", "min", false},
                                 {"max", "max", false},
                                 {"mean", "mean", false},
                                 {"last", "last", true}};
    lp_table *table = LP_TABLE_BEGIN(report, "plots", columns);
    for (size_t i = 0; i < LP_MIN(stats.count, limit); i++) {
        const lp_plot_totals *totals = &stats.plots[i];
        lapse_plot_format format = format_of(trace, totals->plot);
        lp_cell_name(table, trace, totals->plot);
        lp_cell_pid(table, trace, totals->plot);
        lp_cell_string(table, lp_value_type_name(totals->last.flags));
        lp_cell_count(table, totals->count);
        lp_cell_count(table, totals->not_finite);
        write_number(table, format, totals->min);
        write_number(table, format, totals->max);
        write_number(table, format, totals->mean);
        write_value(table, trace, &totals->last);
    }
    uint64_t rows = lp_table_end(table);
    lp_report_rest(report, stats.count, limit);
    lp_plot_stats_free(&stats);
    return rows;
}

typedef struct point_lister {
    const lapse_trace *trace;
    const lp_filter *filter;
    size_t left;
    lp_table *table;
} point_lister;

static bool list_point(void *context, const lapse_event *event) {
    point_lister *self = context;
    if (!lp_plot_point_passes(self->trace, self->filter, event))
        return true;
    lp_cell_time(self->table, event->time);
    lp_cell_name(self->table, self->trace, event->subject);
    lp_cell_pid(self->table, self->trace, event->track);
    lp_cell_track(self->table, self->trace, event->track);
    lp_cell_string(self->table, lp_value_type_name(event->flags));
    write_value(self->table, self->trace, event);
    return --self->left > 0;
}

static uint64_t write_points(lp_report *report, lapse_trace *trace, const lp_filter *filter,
                             size_t limit) {
    const lp_column columns[] = {
        {"time_ns", "time", false},  {"name", "plot", false}, {"pid", lp_pid_title(trace), false},
        {"thread", "thread", false}, {"type", "type", false}, {"value", "value", false}};
    point_lister self = {trace, filter, limit, LP_TABLE_BEGIN(report, "points", columns)};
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
    if ((points ? write_points : write_summary)(&report, trace, &filter, limit) == 0)
        lp_report_line(&report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(trace, 0, LAPSE_EVENT_VALUE)
                           ? "No points match."
                           : "The trace has no plots. A program records them with LAPSE_PLOT().");
    return lp_finish_answer(arguments, &report, trace, &filter, LP_ABOUT_PLOTS);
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

const lp_command lp_plots_command = {
    .name = "plots",
    .summary = "plots and typed values",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows for each plot or series of typed values its count, minimum, maximum, mean "
        "and last value. Points that are infinite or not a number are counted apart.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_plots};
