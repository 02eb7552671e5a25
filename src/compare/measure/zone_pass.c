#include "compare/measure/zone_pass.h"

#include "base/search.h"
#include "kinds/zones/stats/stats.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"

#include <stdlib.h>

/* One look at the switches serves for all zones in so long a time, if the thread ran throughout. */
#define LOOK_AHEAD_NS 100000

typedef struct counted_wait {
    int64_t begin, waiting_ns, blocked_ns;
} counted_wait;

typedef struct zone_tally {
    /* If it recurses: its calls that waited, since the outermost zone began. */
    counted_wait *waits;
    size_t wait_count, wait_capacity;
    uint64_t outermost;
    uint64_t calls;
    lapse_id track;
    double unknown_ns;
    uint32_t last_call; /* the place from 1 of the record that it last added to */
} zone_tally;

typedef struct zone_pass {
    lapse_trace *trace;
    const lp_filter *filter;
    const lp_frame_edges *edges;
    lp_measurement *run;
    lp_stats stats;    /* its rows are in the order of the run's zones */
    uint32_t *of_site; /* by id: one more than the index of its zone with no run-time name */
    lp_map of_name;    /* the same for the others, by named_key */
    zone_tally *tallies;

    lp_run_meter *meter; /* null without switches */
    lapse_zone looked_at;
    bool ran_throughout;
    size_t frame_slice;
    uint64_t outermost;                             /* how many such zones have ended */
    int64_t waits_of_children[LAPSE_MAX_DEPTH + 1]; /* by their depth */
} zone_pass;

/* The heaviest zones get the finest slices, which bounds a run at 42 MB and 640 bytes a site. */
static size_t slices_for(size_t rank) {
    return rank < 256 ? LP_MOST_SLICES : rank < 4096 ? 64 : 8;
}

/* Names are from the statistics' pool, so equal ones have one address. */
static uint64_t named_key(lapse_id site, lapse_text name) {
    return lp_hash_number(site, (uintptr_t)name.bytes);
}

static bool keep_string(lp_text_pool **texts, const char **string) {
    lapse_text text = lp_text_of(*string);
    bool kept = lp_text_pool_keep(texts, &text);
    *string = text.size ? text.bytes : "";
    return kept;
}

static bool describe_zone(zone_pass *self, lp_stats_row *row, lp_measured_zone *zone) {
    lp_text_pool **texts = &self->run->texts;
    lp_site_summary *summary = &row->summary;
    lp_buffer place = {0};
    lp_put_place_in_brackets(&place, self->trace, row->key.site);
    *zone = (lp_measured_zone){
        .site = *lapse_trace_definition(self->trace, row->key.site),
        .name = lp_stats_name(self->trace, &row->key),
        .place = lp_buffer_text(&place),
        .total_ns = summary->total_ns,
        .self_ns = summary->self_ns,
        .is_chosen = lp_filter_has_zone(self->filter, self->trace, row->key.site, row->key.name),
        .is_apart = lapse_trace_definition(self->trace, row->key.site)->flags & LAPSE_SITE_IS_GPU,
        .is_on_one_track = true,
        .lacks_calls = summary->discarded || lapse_trace_get_info(self->trace)->lost_zones};
    bool described =
        !place.failed && lp_text_pool_keep(texts, &zone->place) &&
        lp_text_pool_keep(texts, &zone->name) && keep_string(texts, &zone->site.name) &&
        keep_string(texts, &zone->site.detail) && keep_string(texts, &zone->site.file) &&
        lp_durations_move(&zone->durations, &summary->durations);
    lp_buffer_free(&place);
    return described;
}

static bool list_zones(zone_pass *self) {
    lp_measurement *run = self->run;
    for (size_t i = 0; i < self->stats.count; i++) {
        lp_stats_row *row = &self->stats.rows[i];
        if (row->summary.durations.count == 0)
            continue;
        lp_measured_zone *zone = &run->zones[run->zone_count++];
        if (!describe_zone(self, row, zone) || !lp_progress_of_rows(i, self->stats.count) ||
            !lp_series_create(&zone->by_call, zone->durations.count, slices_for(i)) ||
            !lp_series_create(&zone->by_frame, run->frames ? run->frames + 1 : 0, slices_for(i)))
            return false;
        if (!row->key.name.size) {
            self->of_site[row->key.site] = (uint32_t)run->zone_count;
            continue;
        }
        uint64_t *place = lp_map_insert(&self->of_name, named_key(row->key.site, row->key.name));
        if (!place)
            return false;
        *place = run->zone_count;
    }
    return true;
}

/* One more than its index, or 0. */
static uint32_t place_of(const zone_pass *self, const lapse_zone *zone) {
    lapse_text name = zone->notes ? zone->notes->name : (lapse_text){0};
    if (!name.size || !lp_site_is_nameless(self->trace, zone->site))
        return self->of_site[zone->site];
    const uint64_t *place = lp_text_pool_find(self->stats.texts, &name)
                                ? lp_map_find(&self->of_name, named_key(zone->site, name))
                                : NULL;
    return place ? (uint32_t)*place : 0;
}

static bool measure_waits(zone_pass *self, const lapse_zone *zone, lp_run_times *times) {
    lapse_zone *ahead = &self->looked_at;
    lp_zone_schedule schedule;
    if (zone->track != ahead->track || zone->begin > ahead->end) {
        *ahead = (lapse_zone){.track = zone->track, .begin = zone->begin};
        ahead->end = LP_MIN(lp_wrapping_add(zone->begin, LOOK_AHEAD_NS), self->filter->to);
        if (!lp_run_meter_measure(self->meter, ahead, &schedule))
            return false;
        self->ran_throughout = !schedule.times.waiting_ns && !schedule.times.unknown_ns;
    }
    if (self->ran_throughout && zone->begin >= ahead->begin && zone->end <= ahead->end) {
        times->unknown_ns = 0;
        return true;
    }
    bool measured = lp_run_meter_measure(self->meter, zone, &schedule);
    *times = schedule.times;
    return measured;
}

static size_t frame_slice_at(zone_pass *self, int64_t time) {
    const lp_frame_edges *edges = self->edges;
    size_t place = self->frame_slice;
    if ((place < edges->count && edges->ends[place] <= time) ||
        (place > 0 && edges->ends[place - 1] > time)) {
        LP_LOWER_BOUND(place, edges->count, edges->ends[place] <= time);
    }
    return self->frame_slice = place;
}

static bool add_call(zone_pass *self, uint32_t parent, uint32_t child, double ns) {
    lp_records *calls = &self->run->calls;
    uint32_t *last = &self->tallies[child].last_call;
    if (!*last || ((lp_measured_call *)calls->all)[*last - 1].parent != parent)
        *last = lp_records_number(calls, &(lp_measured_call){.parent = parent, .child = child});
    if (!*last)
        return false;
    lp_measured_call *call = (lp_measured_call *)calls->all + *last - 1;
    call->ns += ns;
    call->calls++;
    return true;
}

/* Recursion counts once, so this takes off the waits of the site's calls inside this one. */
static bool count_waits_once(const zone_pass *self, zone_tally *tally, const lapse_zone *zone,
                             counted_wait *own) {
    const counted_wait whole = *own;
    if (tally->outermost != self->outermost || tally->track != zone->track)
        tally->wait_count = 0;
    tally->outermost = self->outermost;
    while (tally->wait_count && tally->waits[tally->wait_count - 1].begin >= zone->begin) {
        const counted_wait *inside = &tally->waits[--tally->wait_count];
        own->waiting_ns = lp_length(inside->waiting_ns, own->waiting_ns);
        own->blocked_ns = lp_length(inside->blocked_ns, own->blocked_ns);
    }
    counted_wait *kept = LP_APPEND(tally->waits, tally->wait_count, tally->wait_capacity);
    if (kept)
        *kept = whole;
    return kept;
}

static bool add_zone(zone_pass *self, const lapse_zone *zone) {
    int64_t duration = lp_length(zone->begin, zone->end);
    int64_t *waits = self->waits_of_children + zone->depth, waits_inside = waits[1];
    waits[1] = 0;
    uint32_t place = place_of(self, zone);
    if (!place || zone->flags & LAPSE_ZONE_UNFINISHED || zone->begin < self->filter->from ||
        zone->end > self->filter->to)
        return true;
    lp_run_times times = {.unknown_ns = duration};
    if (self->meter && !measure_waits(self, zone, &times))
        return false;
    lp_accumulate(waits, times.waiting_ns);

    lp_measured_zone *measured = &self->run->zones[place - 1];
    zone_tally *tally = &self->tallies[place - 1];
    counted_wait once = {zone->begin, times.waiting_ns, times.blocked_ns};
    if (once.waiting_ns > 0 && measured->durations.sum > measured->total_ns &&
        !count_waits_once(self, tally, zone, &once))
        return false;
    self->outermost += zone->depth == 0;
    int64_t once_ns = lp_length(LP_MAX(zone->recursive_ns, 0), duration);
    double ns = (double)lp_length(times.waiting_ns, duration);
    double own_ns = (double)lp_length(lp_length(waits_inside, times.waiting_ns), lp_self_ns(zone));
    lp_slice call = {1,         (double)lp_length(once.waiting_ns, once_ns),
                     own_ns,    (float)once.blocked_ns,
                     (float)ns, (float)ns};
    measured->ns += call.ns;
    measured->blocked_ns += call.blocked_ns;
    measured->own_ns += own_ns;
    tally->unknown_ns += (double)LP_MIN(times.unknown_ns, once_ns);
    if (zone->depth == 0)
        self->run->preempted_ns += (double)lp_length(times.blocked_ns, times.waiting_ns);
    if (tally->track != zone->track) {
        measured->is_on_one_track = !tally->track;
        measured->is_apart |=
            lapse_trace_definition(self->trace, zone->track)->kind == LAPSE_DEFINES_LANE;
        tally->track = zone->track;
    }

    const lp_series *by_call = &measured->by_call, *by_frame = &measured->by_frame;
    if (tally->calls < by_call->units)
        lp_slice_add(&by_call->slices[tally->calls++ >> by_call->shift], &call);
    if (by_frame->units)
        lp_slice_add(&by_frame->slices[frame_slice_at(self, zone->begin) >>
                                       (by_frame->shift - self->edges->shift)],
                     &call);
    uint32_t parent = self->of_site[zone->parent_site];
    return !parent || parent == place || add_call(self, parent - 1, place - 1, call.ns);
}

static bool add_zones(zone_pass *self) {
    const lp_filter *filter = self->filter;
    lapse_zone_cursor *zones = lapse_zones_open(self->trace, 0, filter->from, filter->to);
    bool going = zones;
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(zones));)
        going = !lp_filter_has_track(filter, zone->track) || add_zone(self, zone);
    lapse_zones_close(zones);
    for (size_t i = 0; i < self->run->zone_count; i++)
        self->run->zones[i].has_waits = self->tallies[i].unknown_ns > self->run->zones[i].ns / 2;
    return going && !lp_progress_is_cancelled();
}

bool lp_measure_zones(lapse_trace *trace, const lp_filter *filter, const lp_frame_edges *edges,
                      lp_measurement *run) {
    zone_pass *self = malloc(sizeof *self);
    if (!self)
        return false;
    *self = (zone_pass){trace, filter, edges, .run = run};
    lp_stats_request all = {.filter = *filter};
    all.filter.names = (lp_patterns){0};
    bool measured = lp_stats_compute(trace, &all, &self->stats) &&
                    lp_stats_sort(trace, &self->stats, LP_ORDER_TOTAL);
    run->zones = calloc(self->stats.count + 1, sizeof *run->zones);
    self->tallies = calloc(self->stats.count + 1, sizeof *self->tallies);
    self->of_site = calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof *self->of_site);
    self->meter = run->uses_switches ? lp_run_meter_create(trace, filter->from, filter->to) : NULL;
    measured = measured && run->zones && self->tallies && self->of_site &&
               (self->meter || !run->uses_switches) && list_zones(self) && add_zones(self);
    lp_run_meter_destroy(self->meter);
    lp_stats_free(&self->stats);
    lp_map_free(&self->of_name);
    free(self->of_site);
    for (size_t i = 0; self->tallies && i < run->zone_count; i++)
        free(self->tallies[i].waits);
    free(self->tallies);
    free(self);
    return measured;
}
