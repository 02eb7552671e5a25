/* Statistics of zones, by site or by finer groups.
 *
 * A zone counts if it lies wholly within the filter's range; for the others see partial_zones.h.
 * Without a choice of tracks or a grouping the answer comes from the index; otherwise the zones are
 * scanned on all cores. A site with no name of its own is always split by run-time name. */
#ifndef LAPSE_KINDS_ZONES_STATS_STATS_H
#define LAPSE_KINDS_ZONES_STATS_STATS_H

#include "kinds/switches/run_times.h"
#include "query/filter.h"
#include "store/store.h"

/* Groupings, each of which splits a site's row further. */
#define LP_BY_NAME 1u /* run-time name; the filter's names then match that too */
#define LP_BY_TEXT 2u
#define LP_BY_VALUE 4u
#define LP_BY_THREAD 8u
#define LP_BY_PARENT 16u
#define LP_BY_PROCESS 32u

#define LP_MAX_PERCENTILES 8

typedef struct lp_stats_request {
    lp_filter filter;
    lapse_id site; /* only this one, or 0 */
    unsigned groups;
    double fractions[LP_MAX_PERCENTILES]; /* the percentiles wanted, each from 0 to 1 */
    unsigned fraction_count;
    bool exact;     /* costs further passes over the zones, in bounded memory */
    bool run_times; /* costs one more pass */
} lp_stats_request;

/* What was not grouped by is zero. */
typedef struct lp_stats_key {
    lapse_id site, parent_site, track, process;
    lapse_text name, text;
    int64_t value;
    uint64_t has_value;
} lp_stats_key;

/* Discarded zones have no notes, so they are in their site's row that has none. */
typedef struct lp_stats_row {
    lp_stats_key key;
    lp_site_summary summary; /* recursion is counted once within the row */
    int64_t percentiles[LP_MAX_PERCENTILES];
    lp_run_times run_times; /* they divide up the total */
} lp_stats_row;

typedef struct lp_stats {
    lp_stats_row *rows;
    size_t count;
    struct lp_text_pool *texts; /* holds the keys' texts */
} lp_stats;

bool lp_stats_compute(lapse_trace *trace, const lp_stats_request *request, lp_stats *stats);
void lp_stats_free(lp_stats *stats);

/* The run-time name if the key has one, else the site's. */
lapse_text lp_stats_name(const lapse_trace *trace, const lp_stats_key *key);
/* Both are rounded, and 0 if there are no zones. The deviation is that of the population. */
int64_t lp_mean_ns(const lp_durations *durations);
int64_t lp_deviation_ns(const lp_durations *durations);

/* Names ascend and numbers descend. Ties go by name and key, so the order is always the same. */
typedef enum lp_stats_order {
    LP_ORDER_TOTAL,
    LP_ORDER_SELF,
    LP_ORDER_COUNT,
    LP_ORDER_MEAN,
    LP_ORDER_MIN,
    LP_ORDER_MAX,
    LP_ORDER_DEVIATION,
    LP_ORDER_DISCARDED,
    LP_ORDER_NAME,
    LP_ORDER_RUNNING,
    LP_ORDER_WAITING,
    LP_ORDER_PERCENTILE /* plus its index in the request */
} lp_stats_order;

/* False if memory runs out. */
bool lp_stats_sort(const lapse_trace *trace, lp_stats *stats, unsigned order);

#endif
