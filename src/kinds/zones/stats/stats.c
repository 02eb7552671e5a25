#include "kinds/zones/stats/stats.h"

#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/names.h"

#include <stdlib.h>

void lp_stats_free(lp_stats *stats) {
    for (size_t i = 0; i < stats->count; i++)
        lp_durations_free(&stats->rows[i].summary.durations);
    free(stats->rows);
    lp_text_pool_free(stats->texts);
    *stats = (lp_stats){0};
}

lapse_text lp_stats_name(const lapse_trace *trace, const lp_stats_key *key) {
    return key->name.size ? key->name : lp_text_of(lp_name_of(trace, key->site));
}

int64_t lp_mean_ns(const lp_durations *durations) {
    uint64_t count = durations->count;
    return count ? (int64_t)(((uint64_t)durations->sum + count / 2) / count) : 0;
}

int64_t lp_deviation_ns(const lp_durations *durations) {
    if (durations->count == 0)
        return 0;
    double count = (double)durations->count, mean = (double)durations->sum / count;
    /* For long zones that hardly differ, rounding in the squares can outweigh the difference. */
    double largest_possible = (double)lp_length(durations->min, durations->max) / 2;
    double variance = fmax(durations->sum_of_squares / count - mean * mean, 0);
    return lp_round(fmin(sqrt(variance), largest_possible));
}

static int64_t sort_value(const lp_stats_row *row, unsigned order) {
    const lp_site_summary *summary = &row->summary;
    switch (order) {
    case LP_ORDER_TOTAL:
        return summary->total_ns;
    case LP_ORDER_SELF:
        return summary->self_ns;
    case LP_ORDER_COUNT:
        return (int64_t)summary->durations.count;
    case LP_ORDER_MEAN:
        return lp_mean_ns(&summary->durations);
    case LP_ORDER_MIN:
        return summary->durations.min;
    case LP_ORDER_MAX:
        return summary->durations.max;
    case LP_ORDER_DEVIATION:
        return lp_deviation_ns(&summary->durations);
    case LP_ORDER_DISCARDED:
        return (int64_t)summary->discarded;
    case LP_ORDER_RUNNING:
        return row->run_times.running_ns;
    case LP_ORDER_WAITING:
        return row->run_times.waiting_ns;
    case LP_ORDER_NAME:
        return 0;
    default:
        return row->percentiles[order - LP_ORDER_PERCENTILE];
    }
}

typedef struct sorting {
    const lapse_trace *trace;
    unsigned order;
} sorting;

static int compare_rows(const void *left, const void *right, void *context) {
    const sorting *by = context;
    const lp_stats_row *a = left, *b = right;
    int64_t a_value = sort_value(a, by->order), b_value = sort_value(b, by->order);
    if (a_value != b_value)
        return LP_COMPARE(b_value, a_value);
    int orders[] = {
        lp_text_compare(lp_stats_name(by->trace, &a->key), lp_stats_name(by->trace, &b->key)),
        LP_COMPARE(a->key.site, b->key.site),
        LP_COMPARE(a->key.name.size, b->key.name.size),
        lp_text_compare(a->key.text, b->key.text),
        LP_COMPARE(a->key.has_value, b->key.has_value),
        LP_COMPARE(a->key.value, b->key.value),
        LP_COMPARE(a->key.process, b->key.process),
        LP_COMPARE(a->key.track, b->key.track),
        LP_COMPARE(a->key.parent_site, b->key.parent_site)};
    return LP_FIRST_ORDER(orders);
}

void lp_stats_sort(const lapse_trace *trace, lp_stats *stats, unsigned order) {
    lp_sort(stats->rows, stats->count, sizeof *stats->rows, compare_rows, &(sorting){trace, order});
}
