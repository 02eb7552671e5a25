#include "kinds/zones/histogram.h"
#include "base/notation.h"
#include "kinds/zones/command/output.h"
#include "kinds/zones/stats/stats.h"
#include "text/units.h"

#define MOST_BINS 1000

typedef struct bin_scale {
    uint64_t all, tallest;
} bin_scale;

/* clang-format off */
#define SHARE_OF(whole) \
    lp_real_cell((double)row->count / (double)((bin_scale *)context->data)->whole)
LP_GETTER(share_of, lp_bin, SHARE_OF(all))
LP_GETTER(bar_of, lp_bin, SHARE_OF(tallest))
const lp_column lp_bin_columns[] = {
    {"from_ns", LP_AS_DURATION, LP_FIELD(lp_bin, from), "the durations in the bin",
     .title = "from"},
    {"to_ns", LP_AS_DURATION, LP_FIELD(lp_bin, to), LP_LIKEWISE, .title = "to"},
    {"count", LP_AS_COUNT, LP_FIELD(lp_bin, count), "how many zones", .title = "count"},
    {NULL, LP_AS_SHARE, LP_GOT_BY(share_of), .title = "share"},
    {NULL, LP_AS_BAR, LP_GOT_BY(bar_of), .title = ""},
    {0}};
/* clang-format on */

bool lp_write_stats_histogram(const lp_stats_job *job) {
    const char *pattern = lp_option_text(job->arguments, "histogram");
    if (!lp_pattern_is_valid(pattern))
        lp_option_refuse("histogram", pattern, LP_PATTERN_FORMS);
    size_t capacity = (size_t)lp_option_number(job->arguments, "bins", 20, 1, MOST_BINS);
    lp_stats_request request = {.filter = job->filter};
    request.filter.names = (lp_patterns){&pattern, 1};
    lp_stats stats;
    lp_require_memory(lp_stats_compute(job->trace, &request, &stats));
    lp_durations all = {0};
    for (size_t i = 0; i < stats.count; i++)
        lp_require_memory(lp_durations_merge(&all, &stats.rows[i].summary.durations));

    lp_report *report = job->report;
    lp_json_string(&report->json, "name", pattern);
    lp_json_uint(&report->json, "count", all.count);
    if (all.count > 0) {
        lp_report_line(report, LP_STYLE_HEADING, "%s: %s zone%s of %zu site%s", pattern,
                       lp_count_label(all.count).text, lp_plural(all.count), stats.count,
                       lp_plural(stats.count));
        lp_report_line(report, LP_STYLE_PLAIN, "mean %s, p50 %s, p90 %s, p99 %s",
                       lp_duration_label(lp_mean_ns(&all)).text,
                       lp_duration_label(lp_durations_percentile(&all, 0.5)).text,
                       lp_duration_label(lp_durations_percentile(&all, 0.9)).text,
                       lp_duration_label(lp_durations_percentile(&all, 0.99)).text);
        lp_report_gap(report);
    }
    lp_bin bins[MOST_BINS];
    size_t count = lp_histogram(&all, !lp_option_given(job->arguments, "linear"), bins, capacity);
    bin_scale sizes = {all.count, 0};
    for (size_t i = 0; i < count; i++)
        sizes.tallest = LP_MAX(sizes.tallest, bins[i].count);
    LP_WRITE_TABLE(report, bins, count, SIZE_MAX, "bins", lp_bin_columns, job->trace, &sizes);
    lp_durations_free(&all);
    lp_stats_free(&stats);
    return count > 0;
}
