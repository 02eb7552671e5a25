/* Plots and typed values. */
#ifndef LAPSE_KINDS_PLOTS_PLOTS_H
#define LAPSE_KINDS_PLOTS_PLOTS_H

#include "query/filter.h"
#include "text/values.h"

/* Appends a number in a plot's format, as in "1.50 KiB" or "12.5%". */
void lp_plot_format_number(lp_buffer *out, lapse_plot_format format, double number);

bool lp_plot_point_passes(const lapse_trace *trace, const lp_filter *filter,
                          const lapse_event *event);

typedef struct lp_plot_totals {
    lapse_id plot;
    uint64_t count;        /* of all points */
    uint64_t finite;       /* single numbers that min, max and mean are of */
    uint64_t not_finite;   /* single numbers that are infinite or NaN */
    double min, max, mean; /* NaN if there are no finite points */
    lapse_event last;      /* its text lies in last_text */
    lp_buffer last_text;
} lp_plot_totals;

typedef struct lp_plot_stats {
    lp_plot_totals *plots; /* those with points, by name */
    size_t count;
} lp_plot_stats;

bool lp_plot_stats_compute(lapse_trace *trace, const lp_filter *filter, lp_plot_stats *stats);
void lp_plot_stats_free(lp_plot_stats *stats);

#endif
