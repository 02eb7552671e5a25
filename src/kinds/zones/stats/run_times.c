/* The running and waiting time of the rows of statistics, by a pass of its own over the zones.
 *
 * Recursion counts once, as in the total. A zone inside another of its site leaves its times with
 * its level, under its row; they move up a level as each ancestor ends, and the nearest ancestor in
 * the same row takes them off its own. Most zones lie between two switches and are passed over, so
 * a row's running time is what is left of its total. */
#include "kinds/zones/stats/rows.h"
#include "query/arithmetic.h"
#include "query/progress.h"
#include "store/owners.h"

#include <stdlib.h>

typedef struct counted_inside {
    size_t row;
    lp_run_times times;
} counted_inside;

typedef struct run_time_pass {
    const lp_stats_plan *plan;
    lp_stats_rows *rows;
    lp_run_meter *meter;
    lapse_zone_cursor *zones;
    unsigned levels_used;
    lp_records levels[LAPSE_MAX_DEPTH + 2];
} run_time_pass;

static lp_stats_row *row_of(const run_time_pass *self, const lapse_zone *zone) {
    const lp_stats_plan *plan = self->plan;
    const lp_filter *filter = &plan->request->filter;
    if (plan->site_uses[zone->site] == LP_SITE_IGNORED || zone->flags & LAPSE_ZONE_UNFINISHED ||
        zone->begin < filter->from || zone->end > filter->to ||
        !lp_filter_has_track(filter, zone->track))
        return NULL;
    lp_stats_key key = lp_stats_key_of(plan, zone->track, zone->site, zone->parent_site);
    if (zone->notes)
        lp_stats_add_notes_to_key(plan, zone->notes, &key);
    return lp_text_pool_find(self->rows->texts, &key.name) &&
                   lp_text_pool_find(self->rows->texts, &key.text)
               ? lp_records_find(&self->rows->records, &key)
               : NULL;
}

static bool leave_with_level(run_time_pass *self, unsigned level, const counted_inside *counted) {
    for (; self->levels_used <= level; self->levels_used++)
        self->levels[self->levels_used] = LP_RECORDS_OF(size_t, counted_inside);
    counted_inside *sum = lp_records_get(&self->levels[level], &counted->row);
    if (sum)
        lp_run_times_add(&sum->times, &counted->times, 1);
    return sum;
}

static void drop_levels_from(run_time_pass *self, unsigned level) {
    while (self->levels_used > level)
        lp_records_free(&self->levels[--self->levels_used]);
}

static bool has_ancestor_of_its_site(const run_time_pass *self, const lapse_zone *zone) {
    for (unsigned depth = zone->depth; depth-- > 0;)
        if (lapse_zones_ancestor(self->zones, depth) == zone->site)
            return true;
    return false;
}

static bool add_zone(run_time_pass *self, const lapse_zone *zone, lp_stats_row *row) {
    lp_zone_schedule schedule;
    if (!lp_run_meter_measure(self->meter, zone, &schedule))
        return false;
    counted_inside own = {(size_t)(row - (lp_stats_row *)self->rows->records.all), schedule.times};
    unsigned below = zone->depth + 1u;
    const counted_inside *inside =
        below < self->levels_used ? lp_records_find(&self->levels[below], &own.row) : NULL;
    if (inside)
        lp_run_times_add(&own.times, &inside->times, -1);
    lp_run_times_add(&row->run_times, &own.times, 1);
    return !has_ancestor_of_its_site(self, zone) || leave_with_level(self, zone->depth, &own);
}

static bool take_zone(run_time_pass *self, const lapse_zone *zone) {
    lp_stats_row *row = row_of(self, zone);
    bool going = !row || add_zone(self, zone, row);
    unsigned below = zone->depth + 1u;
    for (size_t i = 0; going && below < self->levels_used && i < self->levels[below].count; i++)
        going = leave_with_level(self, zone->depth, (counted_inside *)self->levels[below].all + i);
    drop_levels_from(self, zone->depth ? below : 0);
    return going;
}

static bool take_track(run_time_pass *self, lapse_id track) {
    const lp_filter *filter = &self->plan->request->filter;
    self->zones = lapse_zones_open(self->plan->trace, track, filter->from, filter->to);
    bool going = self->zones;
    lp_unbroken_run run = {0};
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(self->zones));) {
        if (zone->track == run.thread && zone->begin > run.begin && zone->end < run.end)
            continue;
        going = take_zone(self, zone);
        run = lp_run_meter_last_run(self->meter);
    }
    drop_levels_from(self, 0);
    lapse_zones_close(self->zones);
    return going;
}

bool lp_stats_add_run_times(const lp_stats_plan *plan, lp_stats_rows *rows) {
    const lp_filter *filter = &plan->request->filter;
    run_time_pass *self = calloc(1, sizeof *self);
    if (!self)
        return false;
    self->plan = plan;
    self->rows = rows;
    self->meter = lp_run_meter_create(plan->trace, filter->from, filter->to);
    bool going = self->meter;
    for (lapse_id id = 1; going && id <= lapse_trace_get_info(plan->trace)->last_id; id++)
        if (lp_filter_has_track(filter, id) && lp_is_track(lapse_trace_definition(plan->trace, id)))
            going = take_track(self, id);
    lp_stats_row *all = rows->records.all;
    for (size_t i = 0; i < rows->records.count; i++) {
        lp_run_times *times = &all[i].run_times;
        times->running_ns = lp_wrapping_subtract(
            all[i].summary.total_ns, lp_wrapping_add(times->waiting_ns, times->unknown_ns));
    }
    lp_run_meter_destroy(self->meter);
    free(self);
    return going && !lp_progress_is_cancelled();
}
