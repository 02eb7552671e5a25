#include "kinds/path/shares.h"

#include "base/search.h"
#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"

#include <stdlib.h>

typedef struct share_counter {
    lapse_trace *trace;
    lp_path_shares *shares;
    const lp_leg *legs; /* of the track in hand */
    size_t count;
    /* By depth: on the path in the zones there since one above ended. */
    lp_state_times in_children[LAPSE_MAX_DEPTH + 2];
    /* The outermost of the open zones, as far as they were looked up, and their number by site. */
    lapse_id open[LAPSE_MAX_DEPTH + 1];
    unsigned open_count;
    uint16_t *open_by_site;
} share_counter;

lp_path_shares lp_no_path_shares(void) {
    return (lp_path_shares){LP_RECORDS_OF(lp_share_key, lp_path_share), NULL};
}

void lp_path_shares_free(lp_path_shares *shares) {
    lp_records_free(&shares->rows);
    lp_text_pool_free(shares->texts);
    shares->texts = NULL;
}

lp_share_key lp_share_key_of(const lapse_trace *trace, lapse_id site, lapse_text name) {
    bool is_named = name.size && lp_site_is_nameless(trace, site);
    return (lp_share_key){site,
                          .name_hash = is_named ? lp_hash_bytes(1, name.bytes, name.size) : 0};
}

LP_ORDER(compare_legs, lp_leg, LP_RISING(track), LP_RISING(begin));

lp_leg *lp_legs_by_track(const lp_path *path) {
    lp_leg *legs =
        path->count ? lp_array_copy(path->legs, path->count, sizeof *legs) : malloc(sizeof *legs);
    if (legs)
        lp_sort(legs, path->count, sizeof *legs, compare_legs, NULL);
    return legs;
}

/* False if none of it is on the path. */
static bool measure(const share_counter *self, const lapse_zone *zone, lp_state_times *times) {
    size_t first;
    LP_LOWER_BOUND(first, self->count, self->legs[first].end <= zone->begin);
    const lp_leg *leg = self->legs + first, *end = self->legs + self->count;
    if (leg == end || leg->begin >= zone->end)
        return false;
    *times = (lp_state_times){0};
    for (; leg < end && leg->begin < zone->end; leg++)
        lp_accumulate(&times->ns[leg->state],
                      lp_overlap(leg->begin, leg->end, zone->begin, zone->end));
    return true;
}

static void take_children_away(lp_state_times *times, lp_state_times *children) {
    for (unsigned state = 0; state < LP_THREAD_STATES; state++)
        times->ns[state] = lp_length(children->ns[state], times->ns[state]);
    *children = (lp_state_times){0};
}

static lp_path_share *add_call(share_counter *self, lp_share_key key, const lapse_zone *zone,
                               const lp_state_times *own) {
    lp_path_share *row = lp_records_get(&self->shares->rows, &key);
    if (!row)
        return NULL;
    int64_t ns = lp_state_times_total(own);
    lp_state_times_add(&row->self, own);
    if (!row->longest.track || ns > row->longest_ns) {
        row->longest = *zone;
        row->longest.notes = NULL;
        row->longest_ns = ns;
    }
    return row;
}

static void forget_open_zones(share_counter *self, unsigned from_depth) {
    while (self->open_count > from_depth)
        self->open_by_site[self->open[--self->open_count]]--;
}

static bool is_recursive(share_counter *self, const lapse_zone_cursor *cursor,
                         const lapse_zone *zone) {
    for (; self->open_count < zone->depth; self->open_count++)
        self->open_by_site[self->open[self->open_count] =
                               lapse_zones_ancestor(cursor, self->open_count)]++;
    return self->open_by_site[zone->site];
}

static bool count_zone(share_counter *self, const lapse_zone_cursor *cursor,
                       const lapse_zone *zone) {
    lp_state_times times;
    forget_open_zones(self, zone->depth);
    if (!measure(self, zone, &times))
        return true;
    int64_t total = lp_state_times_total(&times);
    lp_state_times_add(&self->in_children[zone->depth], &times);
    take_children_away(&times, &self->in_children[zone->depth + 1]);
    lapse_text name = zone->notes ? zone->notes->name : (lapse_text){0};
    lp_path_share *row =
        add_call(self, lp_share_key_of(self->trace, zone->site, name), zone, &times);
    if (!row)
        return false;
    if (row->key.name_hash || !is_recursive(self, cursor, zone))
        lp_accumulate(&row->total_ns, total);
    if (row->calls++ || !row->key.name_hash)
        return true;
    row->name = name;
    return lp_text_pool_keep(&self->shares->texts, &row->name);
}

static bool count_track(share_counter *self) {
    lapse_zone all = {self->legs->begin, self->legs[self->count - 1].end,
                      .track = self->legs->track};
    bool going = true;
    if (lp_is_track(lapse_trace_definition(self->trace, all.track))) {
        lapse_zone_cursor *cursor = lapse_zones_open(self->trace, all.track, all.begin, all.end);
        going = cursor;
        for (const lapse_zone *zone; going && (zone = lapse_zones_next(cursor));)
            going = count_zone(self, cursor, zone);
        lapse_zones_close(cursor);
        forget_open_zones(self, 0);
    }
    lp_state_times outside = {0};
    measure(self, &all, &outside);
    take_children_away(&outside, &self->in_children[0]);
    lp_share_key key = {.is_off_own = self->legs->hop != 0};
    lp_path_share *row = going ? add_call(self, key, &all, &outside) : NULL;
    if (row)
        lp_accumulate(&row->total_ns, lp_state_times_total(&outside));
    return row;
}

bool lp_path_shares_add(lapse_trace *trace, const lp_path *path, lp_path_shares *shares) {
    lp_leg *legs = lp_legs_by_track(path);
    share_counter *self = legs ? calloc(1, sizeof *self) : NULL;
    if (self)
        self->open_by_site =
            calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof(uint16_t));
    bool going = self && self->open_by_site;
    for (size_t first = 0, end = 0; going && first < path->count; first = end) {
        while (end < path->count && legs[end].track == legs[first].track)
            end++;
        self->trace = trace;
        self->shares = shares;
        self->legs = legs + first;
        self->count = end - first;
        going = count_track(self);
    }
    free(self ? self->open_by_site : NULL);
    free(self);
    free(legs);
    return going && !lp_progress_is_cancelled();
}
