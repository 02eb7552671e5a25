#include "analysis/diff.h"

#include "analysis/arithmetic.h"
#include "analysis/containers.h"
#include "analysis/noise.h"
#include "analysis/overview.h"
#include "analysis/progress.h"
#include "text/text.h"

#include <stdlib.h>

typedef struct matcher {
    lp_records rows; /* of lp_diff_row, whose first field is the key */
    lp_pair *pairs;  /* one for each row */
    size_t pair_count, pair_capacity;
    lp_text_pool *texts;
} matcher;

static bool add_row(matcher *self, const lapse_trace *trace, lp_stats_row *from,
                    lp_compared_run run) {
    lapse_text name = lp_stats_name(trace, &from->key);
    lp_diff_row *row =
        lp_text_pool_keep(&self->texts, &name) ? lp_records_get(&self->rows, &name) : NULL;
    if (!row || (self->pair_count < self->rows.count &&
                 !LP_APPEND(self->pairs, self->pair_count, self->pair_capacity)))
        return false;
    lp_pair *pair = &self->pairs[row - (lp_diff_row *)self->rows.all];
    lp_zone_in_run *sum = &pair->runs[run];
    (run == LP_AFTER ? &row->after : &row->before)->site = from->key.site;
    lp_accumulate(&sum->total_ns, from->summary.total_ns);
    lp_accumulate(&sum->self_ns, from->summary.self_ns);
    return lp_durations_move(&sum->durations, &from->summary.durations);
}

static bool add_trace(matcher *self, lapse_trace *trace, const lp_filter *filter,
                      lp_compared_run run) {
    lp_stats stats;
    bool succeeded = lp_stats_compute(trace, &(lp_stats_request){.filter = *filter}, &stats);
    for (size_t i = 0; succeeded && i < stats.count; i++)
        if (stats.rows[i].summary.durations.count > 0)
            succeeded =
                add_row(self, trace, &stats.rows[i], run) && lp_progress_of_rows(i, stats.count);
    lp_stats_free(&stats);
    return succeeded;
}

static int64_t clock_step_of(const lapse_trace *trace) {
    const char *step = lp_property(trace, 0, "timer_resolution_ns");
    return step ? lp_round(strtod(step, NULL)) : 0;
}

static void fill_side(lp_diff_side *side, const lp_zone_in_run *sum) {
    side->count = sum->durations.count;
    side->total_ns = sum->total_ns;
    side->self_ns = sum->self_ns;
    side->mean_ns = lp_mean_ns(&sum->durations);
    side->median_ns = lp_durations_percentile(&sum->durations, 0.5);
}

static void judge(lp_diff_row *row, const lp_pair *pair, const lp_machine_noise *machine,
                  const lp_diff_request *request) {
    fill_side(&row->before, &pair->runs[LP_BEFORE]);
    fill_side(&row->after, &pair->runs[LP_AFTER]);
    if (row->before.count == 0 || row->after.count == 0) {
        row->verdict = row->after.count ? LP_ADDED : LP_REMOVED;
        row->change = row->noise = NAN;
        return;
    }
    row->change = request->by_total ? lp_relative_change((double)row->before.total_ns,
                                                         (double)row->after.total_ns)
                                    : lp_median_change(pair);
    bool slower = row->change > 0;
    row->noise = lp_noise_of(pair, machine, slower ? LP_AFTER : LP_BEFORE);
    /* As factors, so that halving stands out as much as doubling does. */
    double size = slower ? row->change : 1 / (1 + row->change) - 1;
    if (fabs(row->change) > request->threshold && size > row->noise)
        row->verdict = slower ? LP_SLOWER : LP_FASTER;
}

/* By self time, so that the zone where the change is comes before the parents that inherit it. */
static int compare_rows(const void *left, const void *right, void *context) {
    (void)context;
    static const int places[] = {
        [LP_SLOWER] = 0, [LP_FASTER] = 1, [LP_ADDED] = 2, [LP_REMOVED] = 3, [LP_SAME] = 4};
    const lp_diff_row *a = left, *b = right;
    double a_size = fabs((double)a->after.self_ns - (double)a->before.self_ns);
    double b_size = fabs((double)b->after.self_ns - (double)b->before.self_ns);
    int orders[] = {LP_COMPARE(places[a->verdict], places[b->verdict]),
                    a->verdict == LP_SAME ? 0 : LP_COMPARE(b_size, a_size),
                    LP_COMPARE(b->after.total_ns, a->after.total_ns),
                    lp_text_compare(a->name, b->name)};
    return LP_FIRST_ORDER(orders);
}

bool lp_diff_compute(lapse_trace *before, lapse_trace *after, const lp_diff_request *request,
                     lp_diff *diff) {
    matcher self = {.rows = LP_RECORDS_OF(lapse_text, lp_diff_row)};
    lp_machine_noise machine = {0};
    bool succeeded =
        add_trace(&self, before, &request->before, LP_BEFORE) &&
        add_trace(&self, after, &request->after, LP_AFTER) &&
        lp_machine_noise_measure(self.pairs, self.pair_count,
                                 LP_MAX(clock_step_of(before), clock_step_of(after)), &machine);
    *diff = (lp_diff){.texts = self.texts, .drift = lp_machine_drift(&machine)};
    diff->rows = lp_records_take(&self.rows, &diff->count);
    for (size_t i = 0; i < self.pair_count; i++) {
        lp_diff_row *row = &diff->rows[i];
        succeeded = succeeded && lp_progress_of_rows(i, self.pair_count);
        if (succeeded)
            judge(row, &self.pairs[i], &machine, request);
        diff->slower += row->verdict == LP_SLOWER;
        diff->faster += row->verdict == LP_FASTER;
        diff->matched += row->before.count && row->after.count;
        lp_durations_free(&self.pairs[i].runs[LP_BEFORE].durations);
        lp_durations_free(&self.pairs[i].runs[LP_AFTER].durations);
    }
    free(self.pairs);
    lp_machine_noise_free(&machine);
    lp_sort(diff->rows, diff->count, sizeof *diff->rows, compare_rows, NULL);
    if (!succeeded)
        lp_diff_free(diff);
    return succeeded;
}

void lp_diff_free(lp_diff *diff) {
    free(diff->rows);
    lp_text_pool_free(diff->texts);
    *diff = (lp_diff){0};
}

const char *lp_verdict_name(lp_verdict verdict) {
    static const char *const names[] = {[LP_SAME] = "same",
                                        [LP_SLOWER] = "slower",
                                        [LP_FASTER] = "faster",
                                        [LP_ADDED] = "added",
                                        [LP_REMOVED] = "removed"};
    return names[verdict];
}
