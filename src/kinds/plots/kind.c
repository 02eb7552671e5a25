/* Plots: named values over time. */
#include "query/kind.h"
#include "kinds/plots/plots.h"
#include "query/names.h"
#include "query/table.h"
#include "query/warnings.h"
#include "text/text.h"

extern const struct lp_event_indexer lp_plots_rows;
extern const struct lp_command lp_plots_command;
lp_event_mapping lp_plots_export;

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

extern const lp_table lp_plots_tables[];

const lp_kind lp_plots_kind = {
    .family = LAPSE_FAMILY_PLOTS,
    .recorded = {LAPSE_EVENT_VALUE},
    .counts = {{"plot_points", "Plot points", .type = LAPSE_EVENT_VALUE}},
    .warnings = " value_misuse ",
    .warn = warn_of_plots,
    .rows = &lp_plots_rows,
    .command = &lp_plots_command,
    .export_event = lp_plots_export,
    .tables = lp_plots_tables,
};
