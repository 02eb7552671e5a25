#include "kinds/zones/stats/rows.h"

#include "query/names.h"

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

void lp_stats_add_notes_to_key(const lp_stats_plan *plan, const lapse_zone_notes *notes,
                               lp_stats_key *key) {
    if (plan->site_uses[key->site] == LP_SITE_SPLIT_BY_NAME)
        key->name = notes->name;
    if (plan->request->groups & LP_BY_TEXT)
        key->text = notes->text;
    if ((plan->request->groups & LP_BY_VALUE) && notes->has_value) {
        key->value = notes->value;
        key->has_value = true;
    }
}

static bool is_used(const void *site_uses, lapse_id site) {
    return ((const uint8_t *)site_uses)[site] != LP_SITE_IGNORED;
}

lp_site_choice lp_stats_choice(const lp_stats_plan *plan) {
    return (lp_site_choice){.wants = is_used, .context = plan->site_uses};
}

lp_note_detail lp_stats_note_detail(const lp_stats_plan *plan) {
    unsigned groups = plan->request->groups;
    if (groups & LP_BY_TEXT)
        return LP_ALL_NOTES;
    return plan->splits_by_name || groups & LP_BY_VALUE ? LP_NOTES_BUT_TEXTS : LP_NO_NOTES;
}

bool lp_row_finder_start(lp_row_finder *finder, const lp_zone_run *run) {
    const lp_stats_plan *plan = finder->plan;
    unsigned groups = plan->request->groups;
    if (!LP_RESERVE(finder->known, finder->known_capacity, run->block->code_count))
        return false;
    memset(finder->known, 0, run->block->code_count * sizeof *finder->known);
    finder->block = run->block;
    finder->key_of_track = lp_stats_key_of(plan, run->track, 0, 0);
    finder->by_parent = groups & LP_BY_PARENT;
    finder->by_notes = run->block->note_count && lp_stats_note_detail(plan) != LP_NO_NOTES;
    return true;
}

/* False if there can be no row with these notes. */
static bool add_notes_to_key(lp_row_finder *finder, const lapse_zone_notes *notes,
                             lp_stats_key *key) {
    const lp_stats_plan *plan = finder->plan;
    lp_text_pool **texts = &finder->rows->texts;
    lp_stats_add_notes_to_key(plan, notes, key);
    return finder->may_add
               ? lp_text_pool_keep(texts, &key->name) && lp_text_pool_keep(texts, &key->text)
               : lp_text_pool_find(*texts, &key->name) && lp_text_pool_find(*texts, &key->text);
}

uint32_t lp_look_up_row(lp_row_finder *finder, const lp_ended_zone *zone) {
    const lp_zone_block *block = finder->block;
    const lapse_zone_notes *notes =
        finder->by_notes ? lp_zone_notes(block, (size_t)(zone - block->zones)) : NULL;
    lp_known_row found = {lp_parent_in_key(finder, zone), 0}, *known = &finder->known[zone->code];
    if (!notes && known->parent == found.parent)
        return known->place;

    lp_stats_key key = finder->key_of_track;
    key.site = block->sites[zone->code];
    key.parent_site = block->sites[found.parent - 1];
    if (finder->plan->site_uses[key.site] != LP_SITE_IGNORED) {
        lp_records *records = &finder->rows->records;
        const lp_stats_row *row = NULL;
        if (!notes || add_notes_to_key(finder, notes, &key))
            row = finder->may_add ? lp_records_get(records, &key) : lp_records_find(records, &key);
        finder->failed |= finder->may_add && !row;
        found.place = row ? (uint32_t)(row - (const lp_stats_row *)records->all) + 1 : 0;
    }
    if (!notes)
        *known = found;
    return found.place;
}

void lp_row_finder_free(lp_row_finder *finder) {
    free(finder->known);
}

void lp_stats_rows_free(lp_stats_rows *rows) {
    lp_stats stats = {.texts = rows->texts};
    stats.rows = lp_records_take(&rows->records, &stats.count);
    lp_stats_free(&stats);
    rows->texts = NULL;
}
