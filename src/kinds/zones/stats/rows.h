/* The rows of statistics while they are being made: what compute.c and its passes share. */
#ifndef LAPSE_KINDS_ZONES_STATS_ROWS_H
#define LAPSE_KINDS_ZONES_STATS_ROWS_H

#include "common/containers.h"
#include "kinds/zones/stats/stats.h"

typedef enum lp_site_use {
    LP_SITE_IGNORED,
    LP_SITE_COUNTED,
    LP_SITE_SPLIT_BY_NAME /* whether a row is wanted then depends on its run-time name */
} lp_site_use;

typedef struct lp_stats_plan {
    lapse_trace *trace;
    const lp_stats_request *request;
    const uint8_t *site_uses; /* an lp_site_use for each id */
    bool splits_by_name;      /* some of them do */
} lp_stats_plan;

typedef struct lp_stats_rows {
    lp_records records; /* of lp_stats_row */
    lp_text_pool *texts;
} lp_stats_rows;

/* The row that a block's code led to last. */
typedef struct lp_known_row {
    uint32_t parent; /* one more than the parent's code if that is in the key, else 1; 0 at first */
    uint32_t place;  /* the row's index plus one; 0 if the zone is not wanted */
} lp_known_row;

/* Finds the rows of zones for one thread. Start with the first three fields and zeroes. */
typedef struct lp_row_finder {
    const lp_stats_plan *plan;
    lp_stats_rows *rows;
    bool may_add;

    const lp_zone_block *block;
    lp_stats_key key_of_track;
    bool by_parent, by_notes;
    lp_known_row *known; /* by code */
    size_t known_capacity;
    bool failed;
} lp_row_finder;

/* The key for zones of a site that have no notes. */
lp_stats_key lp_stats_key_of(const lp_stats_plan *plan, lapse_id track, lapse_id site,
                             lapse_id parent_site);
/* The texts are still those of the notes, not yet those of a pool. */
void lp_stats_add_notes_to_key(const lp_stats_plan *plan, const lapse_zone_notes *notes,
                               lp_stats_key *key);
/* The sites that the plan does not ignore. */
lp_site_choice lp_stats_choice(const lp_stats_plan *plan);
lp_note_detail lp_stats_note_detail(const lp_stats_plan *plan);

/* Before the zones of each run. False if memory runs out. */
bool lp_row_finder_start(lp_row_finder *finder, const lp_zone_run *run);
uint32_t lp_look_up_row(lp_row_finder *finder, const lp_ended_zone *zone);

static inline uint32_t lp_parent_in_key(const lp_row_finder *finder, const lp_ended_zone *zone) {
    return finder->by_parent ? finder->block->ancestors[zone->place.parent].code + 1u : 1;
}

/* The row's index plus one. It is 0 if the zone is not wanted, or has no row and `may_add` is
 * false, or with `failed` set. */
static inline uint32_t lp_find_row(lp_row_finder *finder, const lp_ended_zone *zone) {
    lp_known_row known = finder->known[zone->code];
    return LP_RARELY(known.parent != lp_parent_in_key(finder, zone) || finder->by_notes)
               ? lp_look_up_row(finder, zone)
               : known.place;
}

void lp_row_finder_free(lp_row_finder *finder);
void lp_stats_rows_free(lp_stats_rows *rows);

/* Fills empty rows from the zones and the discards. */
bool lp_stats_scan(const lp_stats_plan *plan, lp_stats_rows *rows);
/* Replaces the rows' percentiles with exact ones. */
bool lp_stats_refine(const lp_stats_plan *plan, lp_stats_rows *rows);
bool lp_stats_add_run_times(const lp_stats_plan *plan, lp_stats_rows *rows);

#endif
