#include "kinds/zones/partial_zones.h"
#include "common/containers.h"

#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/store.h"

#include <stdlib.h>

/* The zones that are open at one end of a track's range, by depth. */
typedef struct edge {
    size_t depth;
    lapse_zone zones[LAPSE_MAX_DEPTH]; /* one that damage has taken away has the site 0 */
    lapse_text names[LAPSE_MAX_DEPTH];
    int64_t child_ns[LAPSE_MAX_DEPTH]; /* in kept children, up to the edge */
} edge;

typedef struct partial_finder {
    lapse_trace *trace;
    const lp_filter *filter;
    lp_text_pool **texts;
    edge first, last;
    size_t count;
    lp_partial_zone found[LP_MOST_PARTIAL_ZONES];
} partial_finder;

void lp_add_partial_times(lp_partial_times *sum, const lp_partial_times *more) {
    sum->count += more->count;
    lp_accumulate(&sum->total_ns, more->total_ns);
    lp_accumulate(&sum->self_ns, more->self_ns);
}

/* Takes the zones that the moment cuts in two, or at a track's end the unfinished ones. */
static bool read_edge(partial_finder *self, lapse_id track, int64_t time, bool is_end, edge *at) {
    lapse_zone_cursor *cursor = lapse_zones_open(self->trace, track, time, time);
    bool succeeded = cursor;
    for (const lapse_zone *zone; succeeded && (zone = lapse_zones_next(cursor));) {
        if (is_end ? !(zone->flags & LAPSE_ZONE_UNFINISHED)
                   : zone->begin == time || zone->end == time)
            continue;
        while (at->depth <= zone->depth)
            at->zones[at->depth++] = (lapse_zone){0};
        at->zones[zone->depth] = *zone;
        at->child_ns[zone->depth] = zone->child_ns;
        at->names[zone->depth] = zone->notes && self->texts ? zone->notes->name : (lapse_text){0};
        succeeded = !self->texts || lp_text_pool_keep(self->texts, &at->names[zone->depth]);
    }
    lapse_zones_close(cursor);
    if (is_end)
        return succeeded;
    lp_store_child_time(self->trace, at->zones, at->depth, time, at->child_ns);
    for (size_t depth = 1; depth < at->depth; depth++)
        if (at->zones[depth].site)
            lp_accumulate(&at->child_ns[depth - 1], lp_length(at->zones[depth].begin, time));
    return succeeded;
}

/* `child_ns` is its time in kept children within the range. */
static void add_zone(partial_finder *self, const edge *at, size_t depth, int64_t child_ns,
                     size_t *parent) {
    const lapse_zone *zone = &at->zones[depth];
    if (!zone->site)
        return;
    int64_t within = lp_overlap(zone->begin, zone->end, self->filter->from, self->filter->to);
    int64_t own = lp_length(LP_MAX(child_ns, 0), within);
    int64_t discarded = lp_discarded_within(zone, own);
    self->found[self->count++] = (lp_partial_zone){
        zone->site, at->names[depth], *parent, {1, within, own - discarded}, discarded};
    *parent = self->count;
}

static void list_zones(partial_finder *self) {
    const edge *first = &self->first, *last = &self->last;
    size_t shared = 0, parent = 0;
    self->count = 0;
    for (; shared < LP_MIN(first->depth, last->depth) &&
           last->zones[shared].begin == first->zones[shared].begin;
         shared++)
        add_zone(self, first, shared, lp_length(first->child_ns[shared], last->child_ns[shared]),
                 &parent);
    size_t fork = parent;
    for (size_t depth = shared; depth < first->depth; depth++)
        add_zone(self, first, depth,
                 lp_length(first->child_ns[depth], first->zones[depth].child_ns), &parent);
    for (size_t depth = shared; depth < last->depth; depth++)
        add_zone(self, last, depth, last->child_ns[depth], &fork);
}

static bool read_edges(partial_finder *self, lapse_id track) {
    int64_t from = self->filter->from, to = self->filter->to;
    lp_track_extent extent = lp_store_track_extent(self->trace, track);
    self->first.depth = self->last.depth = 0;
    if (extent.rows == 0 || extent.end <= from || extent.begin >= to)
        return true;
    bool reaches_end = extent.end <= to;
    return (extent.begin >= from || read_edge(self, track, from, false, &self->first)) &&
           ((reaches_end && !extent.has_unfinished) ||
            read_edge(self, track, LP_MIN(to, extent.end), reaches_end, &self->last));
}

bool lp_visit_partial_zones(lapse_trace *trace, const lp_filter *filter, lp_text_pool **texts,
                            lp_partial_visitor *visit, void *context) {
    partial_finder *self = malloc(sizeof *self);
    if (!self)
        return false;
    self->trace = trace;
    self->filter = filter;
    self->texts = texts;
    bool succeeded = true;
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    for (lapse_id id = 1; succeeded && id <= last_id; id++) {
        if (!lp_filter_has_track(filter, id) || !lp_is_track(lapse_trace_definition(trace, id)))
            continue;
        succeeded = read_edges(self, id) && !lp_progress_is_cancelled();
        list_zones(self);
        succeeded = succeeded && visit(context, self->found, self->count);
    }
    free(self);
    return succeeded;
}

static bool is_recursion(const lp_partial_zone *zones, const lp_partial_zone *zone) {
    for (size_t at = zone->parent; at; at = zones[at - 1].parent)
        if (zones[at - 1].site == zone->site && zones[at - 1].name.bytes == zone->name.bytes)
            return true;
    return false;
}

typedef struct partial_summer {
    const lapse_trace *trace;
    const lp_filter *filter;
    bool by_name;
    lp_records rows;
} partial_summer;

static bool add_to_rows(void *context, lp_partial_zone *zones, size_t count) {
    partial_summer *self = context;
    for (lp_partial_zone *zone = zones; zone < zones + count; zone++) {
        if (!self->by_name && !lp_site_is_nameless(self->trace, zone->site))
            zone->name = (lapse_text){0};
        if (!lp_filter_has_zone(self->filter, self->trace, zone->site, zone->name))
            continue;
        if (is_recursion(zones, zone))
            zone->times.total_ns = 0;
        lp_partial_row *row =
            lp_records_get(&self->rows, &(struct lp_partial_key){zone->name, zone->site});
        if (!row)
            return false;
        lp_add_partial_times(&row->times, &zone->times);
    }
    return true;
}

LP_ORDER(compare_rows, lp_partial_row, LP_FALLING(times.self_ns), LP_RISING(key.site),
         lp_text_compare(a->key.name, b->key.name));

bool lp_partial_stats_compute(lapse_trace *trace, const lp_filter *filter, bool by_name,
                              lp_partial_stats *stats) {
    *stats = (lp_partial_stats){0};
    partial_summer self = {trace, filter, by_name,
                           LP_RECORDS_OF(struct lp_partial_key, lp_partial_row)};
    bool succeeded = lp_visit_partial_zones(trace, filter, &stats->texts, add_to_rows, &self);
    stats->rows = lp_records_take(&self.rows, &stats->count);
    lp_sort(stats->rows, stats->count, sizeof *stats->rows, compare_rows, NULL);
    if (!succeeded)
        lp_partial_stats_free(stats);
    return succeeded;
}

void lp_partial_stats_free(lp_partial_stats *stats) {
    free(stats->rows);
    lp_text_pool_free(stats->texts);
    *stats = (lp_partial_stats){0};
}
