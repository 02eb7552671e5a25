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

/* What nearly always decides a row's place. Rows are large and their names far away, so sorting the
 * rows themselves would miss the cache at every comparison. */
typedef struct sort_key {
    int64_t value;
    uint64_t name_start; /* its first bytes, the first of them highest */
    const lp_stats_row *row;
} sort_key;

static sort_key sort_key_of(const lapse_trace *trace, const lp_stats_row *row, unsigned order) {
    sort_key key = {sort_value(row, order), 0, row};
    lapse_text name = lp_stats_name(trace, &row->key);
    for (size_t i = 0; i < sizeof key.name_start; i++)
        key.name_start = key.name_start << 8 | (i < name.size ? (uint8_t)name.bytes[i] : 0);
    return key;
}

static int compare_keys(const void *left, const void *right, void *trace) {
    const sort_key *first = left, *second = right;
    if (first->value != second->value)
        return LP_COMPARE(second->value, first->value);
    if (first->name_start != second->name_start)
        return LP_COMPARE(first->name_start, second->name_start);
    const lp_stats_key *a = &first->row->key, *b = &second->row->key;
    int orders[] = {lp_text_compare(lp_stats_name(trace, a), lp_stats_name(trace, b)),
                    LP_COMPARE(a->site, b->site),
                    LP_COMPARE(a->name.size, b->name.size),
                    lp_text_compare(a->text, b->text),
                    LP_COMPARE(a->has_value, b->has_value),
                    LP_COMPARE(a->value, b->value),
                    LP_COMPARE(a->process, b->process),
                    LP_COMPARE(a->track, b->track),
                    LP_COMPARE(a->parent_site, b->parent_site)};
    return LP_FIRST_ORDER(orders);
}

/* Moves each row to the place of its key, a cycle at a time. */
static void follow_keys(lp_stats_row *rows, sort_key *keys, size_t count) {
    for (size_t start = 0; start < count; start++) {
        if (!keys[start].row)
            continue;
        lp_stats_row displaced = rows[start];
        for (size_t at = start, from; keys[at].row; at = from) {
            from = (size_t)(keys[at].row - rows);
            rows[at] = from == start ? displaced : rows[from];
            keys[at].row = NULL;
        }
    }
}

bool lp_stats_sort(const lapse_trace *trace, lp_stats *stats, unsigned order) {
    sort_key *keys = malloc((stats->count + 1) * sizeof *keys);
    if (!keys)
        return false;
    for (size_t i = 0; i < stats->count; i++)
        keys[i] = sort_key_of(trace, &stats->rows[i], order);
    lp_sort(keys, stats->count, sizeof *keys, compare_keys, trace);
    follow_keys(stats->rows, keys, stats->count);
    free(keys);
    return true;
}
