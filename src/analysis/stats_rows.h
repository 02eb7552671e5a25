/* The rows of statistics while they are being made: what stats.c and its passes share. */
#ifndef LAPSE_ANALYSIS_STATS_ROWS_H
#define LAPSE_ANALYSIS_STATS_ROWS_H

#include "analysis/containers.h"
#include "analysis/stats.h"

typedef enum lp_site_use {
    LP_SITE_IGNORED,
    LP_SITE_COUNTED,
    LP_SITE_SPLIT_BY_NAME /* whether a row is wanted then depends on its run-time name */
} lp_site_use;

typedef struct lp_stats_plan {
    lapse_trace *trace;
    const lp_stats_request *request;
    const uint8_t *site_uses; /* an lp_site_use for each id */
} lp_stats_plan;

typedef struct lp_stats_rows {
    lp_records records; /* of lp_stats_row */
    lp_text_pool *texts;
} lp_stats_rows;

/* Finds the rows of zones for one thread. It remembers each site's last row, which is nearly always
 * the next one too. Start with the plan and zeroes. */
typedef struct lp_row_finder {
    const lp_stats_plan *plan;
    uint32_t *last_row_of_site; /* an index plus one */
    lapse_id track;
    lp_stats_key key_of_track;
    bool failed;
} lp_row_finder;

/* The key for zones of a site that have no notes. */
lp_stats_key lp_stats_key_of(const lp_stats_plan *plan, lapse_id track, lapse_id site,
                             lapse_id parent_site);
/* Null if the zone is not wanted, or has no row and `may_add` is false, or with `failed` set. */
lp_stats_row *lp_find_row(lp_row_finder *finder, lp_stats_rows *rows, const lapse_zone *zone,
                          bool may_add);
void lp_row_finder_free(lp_row_finder *finder);
void lp_stats_rows_free(lp_stats_rows *rows);

/* Fills empty rows from the zones and the discards. */
bool lp_stats_scan(const lp_stats_plan *plan, lp_stats_rows *rows);
/* Replaces the rows' percentiles with exact ones. */
bool lp_stats_refine(const lp_stats_plan *plan, lp_stats_rows *rows);

#endif
