#include "analysis/stats_rows.h"

#include "analysis/names.h"

#include <stdlib.h>

lp_stats_key lp_stats_key_of(const lp_stats_plan *plan, lapse_id track, lapse_id site,
                             lapse_id parent_site) {
    unsigned groups = plan->request->groups;
    return (lp_stats_key){
        .site = site,
        .parent_site = groups & LP_BY_PARENT ? parent_site : 0,
        .track = groups & LP_BY_THREAD ? lp_owner_of(plan->trace, track) : 0,
        .process = groups & (LP_BY_THREAD | LP_BY_PROCESS) ? lp_process_of(plan->trace, track) : 0};
}

static void add_notes_to_key(const lp_stats_plan *plan, const lapse_zone *zone, lp_stats_key *key) {
    if (plan->site_uses[zone->site] == LP_SITE_SPLIT_BY_NAME)
        key->name = zone->notes->name;
    if (plan->request->groups & LP_BY_TEXT)
        key->text = zone->notes->text;
    if ((plan->request->groups & LP_BY_VALUE) && zone->notes->has_value) {
        key->value = zone->notes->value;
        key->has_value = true;
    }
}

lp_stats_row *lp_find_row(lp_row_finder *finder, lp_stats_rows *rows, const lapse_zone *zone,
                          bool may_add) {
    const lp_stats_plan *plan = finder->plan;
    if (plan->site_uses[zone->site] == LP_SITE_IGNORED)
        return NULL;
    if (zone->track != finder->track) {
        if (!finder->last_row_of_site)
            finder->last_row_of_site =
                calloc((size_t)lapse_trace_get_info(plan->trace)->last_id + 1, sizeof(uint32_t));
        finder->failed = !finder->last_row_of_site;
        if (finder->failed)
            return NULL;
        finder->track = zone->track;
        finder->key_of_track = lp_stats_key_of(plan, zone->track, 0, 0);
    }
    lp_stats_key key = finder->key_of_track;
    key.site = zone->site;
    key.parent_site = plan->request->groups & LP_BY_PARENT ? zone->parent_site : 0;
    if (zone->notes) {
        add_notes_to_key(plan, zone, &key);
        bool pooled = may_add ? lp_text_pool_keep(&rows->texts, &key.name) &&
                                    lp_text_pool_keep(&rows->texts, &key.text)
                              : lp_text_pool_find(rows->texts, &key.name) &&
                                    lp_text_pool_find(rows->texts, &key.text);
        finder->failed = may_add && !pooled;
        if (!pooled)
            return NULL;
    }

    uint32_t *last = &finder->last_row_of_site[zone->site];
    lp_stats_row *row = *last ? (lp_stats_row *)rows->records.all + (*last - 1) : NULL;
    if (row && memcmp(&row->key, &key, sizeof key) == 0)
        return row;
    row = may_add ? lp_records_get(&rows->records, &key) : lp_records_find(&rows->records, &key);
    finder->failed = may_add && !row;
    if (row)
        *last = (uint32_t)(row - (lp_stats_row *)rows->records.all) + 1;
    return row;
}

void lp_row_finder_free(lp_row_finder *finder) {
    free(finder->last_row_of_site);
}

void lp_stats_rows_free(lp_stats_rows *rows) {
    lp_stats stats = {.texts = rows->texts};
    stats.rows = lp_records_take(&rows->records, &stats.count);
    lp_stats_free(&stats);
    rows->texts = NULL;
}
