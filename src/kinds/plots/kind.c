/* Plots: named values over time. */
#include "query/kind.h"

extern const struct lp_command lp_plots_command;
lp_export_mapping lp_plots_export;

const lp_kind lp_plots_kind = {
    .family = LAPSE_FAMILY_PLOTS,
    .command = &lp_plots_command,
    .export_items = lp_plots_export,
};
