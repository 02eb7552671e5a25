/* The statistics of tracy-csvexport, by Tracy's definitions, which are not those of `lapse stats`:
 * recursion counts again in the total, zones of no length are left out, the deviation is about the
 * rounded mean, and percentiles are interpolated. */
#ifndef LAPSE_CLI_TRACY_SITE_TIMES_H
#define LAPSE_CLI_TRACY_SITE_TIMES_H

#include "common/containers.h"

typedef struct lp_site_times {
    uint64_t site;
    uint64_t count;
    int64_t total, min, max;
    int64_t first; /* the squares are of distances from this, which keeps them small */
    long double squares;
    int64_t percentile, truncated_mean;
} lp_site_times;

/* Memory grows with the sites, and if `percent` is not 0 with their distinct durations. */
typedef struct lp_times_by_site {
    unsigned percent;
    lp_records sites;
    lp_records durations;
} lp_times_by_site;

lp_times_by_site lp_times_by_site_start(unsigned percent);
/* False if memory ran out. */
bool lp_times_by_site_add(lp_times_by_site *times, lapse_id site, int64_t ns);
/* Frees `times`, and returns an array from malloc, in order of site. */
lp_site_times *lp_times_by_site_finish(lp_times_by_site *times, size_t *count);

static inline int64_t lp_site_times_mean(const lp_site_times *site) {
    return site->total / (int64_t)site->count;
}

double lp_site_times_deviation(const lp_site_times *site);

#endif
