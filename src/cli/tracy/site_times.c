#include "cli/tracy/site_times.h"
#include "common/containers.h"

#include "query/arithmetic.h"

#include <stdlib.h>

typedef struct duration_count {
    struct duration_key {
        uint64_t site;
        int64_t ns;
    } key;
    uint64_t count;
} duration_count;

lp_times_by_site lp_times_by_site_start(unsigned percent) {
    return (lp_times_by_site){percent, LP_RECORDS_OF(uint64_t, lp_site_times),
                              LP_RECORDS_OF(struct duration_key, duration_count)};
}

bool lp_times_by_site_add(lp_times_by_site *times, lapse_id site, int64_t ns) {
    struct duration_key key = {site, ns};
    lp_site_times *sums = lp_records_get(&times->sites, &key.site);
    if (!sums)
        return false;
    if (sums->count++ == 0)
        sums->first = sums->min = sums->max = ns;
    lp_accumulate(&sums->total, ns);
    sums->min = LP_MIN(sums->min, ns);
    sums->max = LP_MAX(sums->max, ns);
    long double distance = (long double)ns - (long double)sums->first;
    sums->squares += distance * distance;
    duration_count *seen = times->percent ? lp_records_get(&times->durations, &key) : NULL;
    if (seen)
        seen->count++;
    return seen || !times->percent;
}

double lp_site_times_deviation(const lp_site_times *site) {
    if (site->count < 2)
        return 0;
    long double count = (long double)site->count, first = (long double)site->first;
    long double distances = (long double)site->total - count * first;
    long double shift = (long double)lp_site_times_mean(site) - first;
    long double squares = site->squares - 2 * shift * distances + count * shift * shift;
    return (double)sqrtl(LP_MAX(squares, 0) / (count - 1));
}

/* Ranks count from 0. */
static int64_t duration_at(const duration_count *sorted, uint64_t rank) {
    for (; rank >= sorted->count; sorted++)
        rank -= sorted->count;
    return sorted->key.ns;
}

/* Returns the next site's durations. */
static const duration_count *truncate_mean(lp_site_times *site, const duration_count *sorted,
                                           unsigned percent) {
    uint64_t hundredths = (site->count - 1) * percent, rank = hundredths / 100;
    int64_t below = duration_at(sorted, rank);
    int64_t above = duration_at(sorted, LP_MIN(rank + 1, site->count - 1));
    site->percentile =
        below +
        LP_MIN(above - below, lp_round((double)(above - below) * (double)(hundredths % 100) / 100));
    uint64_t kept = 0, total = 0;
    for (uint64_t seen = 0; seen < site->count; seen += sorted++->count) {
        if (sorted->key.ns <= site->percentile) {
            kept += sorted->count;
            total += (uint64_t)sorted->key.ns * sorted->count;
        }
    }
    site->truncated_mean = kept ? (int64_t)(total / kept) : 0;
    return sorted;
}

LP_ORDER(by_site, uint64_t, LP_COMPARE(*a, *b));

LP_ORDER(by_site_and_duration, struct duration_key, LP_RISING(site), LP_RISING(ns));

lp_site_times *lp_times_by_site_finish(lp_times_by_site *times, size_t *count) {
    size_t distinct;
    lp_site_times *sites = lp_records_take(&times->sites, count);
    duration_count *durations = lp_records_take(&times->durations, &distinct);
    lp_sort(sites, *count, sizeof *sites, by_site, NULL);
    lp_sort(durations, distinct, sizeof *durations, by_site_and_duration, NULL);
    const duration_count *next = durations;
    for (size_t i = 0; distinct && i < *count; i++)
        next = truncate_mean(&sites[i], next, times->percent);
    free(durations);
    return sites;
}
