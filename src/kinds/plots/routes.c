#include "server/api.h"
#include "text/words.h"

static void add_style(lp_json *json, const lapse_definition *plot) {
    const char *format = lp_plot_format_word(plot->number);
    lp_json_string(json, "kind", "plot");
    lp_json_string(json, "format", format ? format : lp_plot_format_word(LAPSE_PLOT_NUMBER));
    lp_json_bool(json, "step", plot->flags & LAPSE_PLOT_STEP);
    lp_json_bool(json, "fill", plot->flags & LAPSE_PLOT_FILL);
}

const lp_api lp_plots_api = {.series = {LAPSE_DEFINES_PLOT, LAPSE_FAMILY_PLOTS, add_style}};
