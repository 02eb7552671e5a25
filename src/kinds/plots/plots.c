#include "kinds/plots/plots.h"

#include "common/containers.h"
#include "query/names.h"
#include "query/scan.h"
#include "text/units.h"

#include <math.h>
#include <stdlib.h>

void lp_plot_format_number(lp_buffer *out, lapse_plot_format format, double number) {
    bool fits_integer = fabs(number) < 0x1p53;
    if (fits_integer && format == LAPSE_PLOT_BYTES)
        lp_put_chars(out, lp_bytes_label(llround(number)).text);
    else if (fits_integer && format == LAPSE_PLOT_NANOSECONDS)
        lp_put_chars(out, lp_duration_label(llround(number)).text);
    else if (!isfinite(number) || (fits_integer && number == round(number)))
        lp_put_chars(out, lp_real_label(number).text);
    else /* large values that differ only after the point must not read alike */
        lp_put_format(out, "%.*g",
                      fits_integer && fabs(number) >= 1e4 ? (int)log10(fabs(number)) + 3 : 6,
                      number);
    if (isfinite(number))
        lp_put_chars(out, format == LAPSE_PLOT_PERCENT ? "%"
                          : format == LAPSE_PLOT_WATTS ? " W"
                                                       : "");
}

bool lp_plot_point_passes(const lapse_trace *trace, const lp_filter *filter,
                          const lapse_event *event) {
    return event->type == LAPSE_EVENT_VALUE &&
           lp_filter_has_moment(filter, event->track, event->time) &&
           lp_filter_has_name(filter, trace, event->subject);
}

typedef struct plot_summer {
    const lapse_trace *trace;
    const lp_filter *filter;
    lp_records plots; /* of lp_plot_totals, whose first field is the key */
    bool failed;
} plot_summer;

static bool add_point(void *context, const lapse_event *event) {
    plot_summer *self = context;
    if (!lp_plot_point_passes(self->trace, self->filter, event))
        return true;
    lp_plot_totals *totals = lp_records_get(&self->plots, &event->subject);
    self->failed = !totals;
    if (!totals)
        return false;
    if (totals->count++ == 0)
        totals->min = totals->max = totals->mean = NAN;
    double number;
    if (lp_value_number(event, &number) && isfinite(number)) {
        /* A running mean, because a sum of finite numbers need not be finite. */
        double count = (double)++totals->finite;
        totals->mean = count == 1 ? number : totals->mean + (number / count - totals->mean / count);
        totals->min = fmin(totals->min, number);
        totals->max = fmax(totals->max, number);
    } else if (lp_value_number(event, &number)) {
        totals->not_finite++;
    }
    lp_buffer_clear(&totals->last_text);
    lp_put_bytes(&totals->last_text, event->text.bytes, event->text.size);
    totals->last = *event;
    totals->last.text = lp_buffer_text(&totals->last_text);
    self->failed = totals->last_text.failed;
    return !self->failed;
}

LP_ORDER(compare_plots, lp_plot_totals,
         strcmp(lp_name_of(context, a->plot), lp_name_of(context, b->plot)), LP_RISING(plot));

bool lp_plot_stats_compute(lapse_trace *trace, const lp_filter *filter, lp_plot_stats *stats) {
    plot_summer self = {trace, filter, LP_RECORDS_OF(lapse_id, lp_plot_totals), false};
    bool succeeded =
        lp_scan_events(trace, LAPSE_FAMILY_PLOTS, filter->from, filter->to, add_point, &self) &&
        !self.failed;
    stats->plots = lp_records_take(&self.plots, &stats->count);
    lp_sort(stats->plots, stats->count, sizeof *stats->plots, compare_plots, trace);
    if (!succeeded)
        lp_plot_stats_free(stats);
    return succeeded;
}

void lp_plot_stats_free(lp_plot_stats *stats) {
    for (size_t i = 0; i < stats->count; i++)
        lp_buffer_free(&stats->plots[i].last_text);
    free(stats->plots);
    *stats = (lp_plot_stats){0};
}
