#include "compare/command/budgets.h"

#include "base/notation.h"
#include "common/containers.h"
#include "kinds/frames/options.h"
#include "kinds/frames/stats.h"
#include "kinds/memory/stats.h"
#include "kinds/zones/stats/stats.h"
#include "query/arithmetic.h"

#include <stdlib.h>

#define NOTHING (-1)

static const struct {
    const char *name;
    double fraction;
    lp_frame_percentile of_frames;
} percentiles[] = {{"p50", 0.5, LP_FRAME_P50},  {"p75", 0.75, LP_FRAME_P75},
                   {"p90", 0.9, LP_FRAME_P90},  {"p95", 0.95, LP_FRAME_P95},
                   {"p99", 0.99, LP_FRAME_P99}, {"max", 1, LP_FRAME_MAX}};
static const size_t percentile_count = sizeof percentiles / sizeof *percentiles;

#define STATISTICS "where STATISTIC is p50, p75, p90, p95, p99, max, mean or total"

static bool parse_statistic(const char *name, lp_limit *limit) {
    for (size_t i = 0; i < percentile_count; i++)
        if (strcmp(name, percentiles[i].name) == 0)
            limit->fraction = percentiles[i].fraction;
    limit->statistic = limit->fraction             ? LP_PERCENTILE
                       : strcmp(name, "mean") == 0 ? LP_MEAN
                                                   : LP_SUM;
    return limit->statistic != LP_SUM || strcmp(name, "total") == 0;
}

/* Cuts the text at its last such character, and returns what followed; or null. */
static char *cut_at_last(char *text, char separator) {
    char *last = strrchr(text, separator);
    if (last)
        *last++ = '\0';
    return last;
}

static void parse_limit(lp_limit *limit) {
    char *head = strdup(limit->text);
    lp_require_memory(head);
    const char *amount = cut_at_last(head, '='), *forms;
    bool is_valid, has_pattern = amount;
    if (strcmp(limit->option, "max-memory") == 0) {
        uint64_t bytes = 0;
        forms = "[POOL=]SIZE, as in 512M or textures=1G";
        is_valid = lp_parse_size(amount ? amount : head, &bytes) && bytes <= INT64_MAX;
        limit->most = (int64_t)bytes;
        limit->statistic = LP_PEAK;
    } else {
        has_pattern = strcmp(limit->option, "max-zone") == 0;
        forms = has_pattern ? "PATTERN:STATISTIC=TIME, as in physics:p99=2ms, " STATISTICS
                            : "STATISTIC=TIME, as in p99=16ms, " STATISTICS;
        const char *statistic = has_pattern ? cut_at_last(head, ':') : head;
        is_valid = amount && statistic && parse_statistic(statistic, limit) &&
                   lp_parse_duration(amount, &limit->most);
    }
    if (!is_valid || (has_pattern && !lp_pattern_is_valid(head)))
        lp_option_refuse(limit->option, limit->text, forms);
    limit->pattern = has_pattern ? head : NULL;
    if (!has_pattern)
        free(head);
}

lp_limits lp_read_limits(const lp_arguments *arguments) {
    lp_limits limits = {calloc(arguments->given_count + 1, sizeof(lp_limit)), 0};
    lp_require_memory(limits.all);
    for (unsigned i = 0; i < arguments->given_count; i++) {
        const lp_given_option *given = &arguments->given[i];
        if (strncmp(given->option->name, "max-", strlen("max-")) != 0)
            continue;
        limits.all[limits.count] = (lp_limit){.option = given->option->name, .text = given->value};
        parse_limit(&limits.all[limits.count++]);
    }
    return limits;
}

static int64_t measure_frames(const lp_limit *limit, const lp_arguments *arguments,
                              lapse_trace *trace, const lp_filter *filter) {
    lp_frame_sets sets;
    lp_frame_stats stats;
    lp_require_memory(lp_frame_sets_load(trace, &sets));
    lp_frame_question question = {lp_option_frame_set(arguments, trace, &sets, filter)->id,
                                  filter->from, .to = filter->to};
    lp_require_memory(lp_frame_stats_compute(trace, &question, &stats));
    free(sets.sets);
    free(stats.worst);
    int64_t value = limit->statistic == LP_MEAN ? stats.mean_ns : stats.total_ns;
    for (size_t i = 0; i < percentile_count; i++)
        if (percentiles[i].fraction == limit->fraction)
            value = stats.percentiles[percentiles[i].of_frames];
    return stats.count ? value : NOTHING;
}

static int64_t measure_zones(const lp_limit *limit, lapse_trace *trace, const lp_filter *filter) {
    bool is_percentile = limit->statistic == LP_PERCENTILE;
    lp_stats stats;
    lp_require_memory(lp_stats_compute(trace,
                                       &(lp_stats_request){*filter, .fractions = {limit->fraction},
                                                           .fraction_count = is_percentile,
                                                           .exact = is_percentile},
                                       &stats));
    int64_t largest = NOTHING;
    for (size_t i = 0; i < stats.count; i++) {
        const lp_stats_row *row = &stats.rows[i];
        int64_t value = is_percentile                 ? row->percentiles[0]
                        : limit->statistic == LP_MEAN ? lp_mean_ns(&row->summary.durations)
                                                      : row->summary.total_ns;
        largest = row->summary.durations.count ? LP_MAX(largest, value) : largest;
    }
    lp_stats_free(&stats);
    return largest;
}

static int64_t measure_memory(lapse_trace *trace, const lp_filter *filter) {
    lp_memory_stats stats;
    lp_require_memory(lp_memory_stats_compute(trace, filter, LP_MEMORY_BY_ZONE, 0, false, &stats));
    int64_t peak =
        stats.pool_count ? (int64_t)LP_MIN(stats.pools->peak_bytes, (uint64_t)INT64_MAX) : NOTHING;
    lp_memory_stats_free(&stats);
    return peak;
}

void lp_measure_limits(lp_limits *limits, const lp_arguments *arguments, lapse_trace *trace,
                       const char *path, const lp_filter *filter) {
    for (lp_limit *limit = limits->all; limit < limits->all + limits->count; limit++) {
        const char *pattern = limit->pattern;
        lp_filter own = *filter;
        own.names = (lp_patterns){&pattern, pattern != NULL};
        int64_t value = limit->statistic == LP_PEAK ? measure_memory(trace, &own)
                        : pattern                   ? measure_zones(limit, trace, &own)
                                                    : measure_frames(limit, arguments, trace, &own);
        if (value == NOTHING)
            lp_fail("--%s %s: %s has no such %s", limit->option, limit->text, path,
                    limit->statistic == LP_PEAK ? "memory pool"
                    : pattern                   ? "zone"
                                                : "frames");
        limit->values[limit->runs++] = value;
        limit->value = lp_median(limit->values, limit->runs);
    }
}

size_t lp_count_missed_limits(const lp_limits *limits) {
    size_t missed = 0;
    for (size_t i = 0; i < limits->count; i++)
        missed += limits->all[i].value > limits->all[i].most;
    return missed;
}

void lp_limits_free(lp_limits *limits) {
    for (size_t i = 0; i < limits->count; i++)
        free(limits->all[i].pattern);
    free(limits->all);
}
