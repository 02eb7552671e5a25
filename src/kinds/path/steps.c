#include "kinds/path/steps.h"

#include "base/search.h"
#include "common/containers.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/store.h"

#include <stdlib.h>

#define SHORTEST_ZONE 200
#define MOST_LEGS 2000

typedef struct named_zone {
    lapse_zone zone;
    lapse_text name;
    size_t parent; /* zones are numbered from 1 */
} named_zone;

/* From `time` on, this is the track's innermost zone, or none for 0. */
typedef struct change {
    int64_t time;
    lapse_id track;
    size_t zone;
} change;

typedef struct maker {
    lapse_trace *trace;
    const lp_path *path;
    lp_path_steps *steps;
    int64_t shortest_zone;
    lapse_id track;
    named_zone *zones;
    size_t zone_count, zone_capacity;
    change *changes; /* in order of track and then time */
    size_t change_count, change_capacity;
    bool failed;
} maker;

static void keep_zone(void *context, const lp_span *span) {
    maker *self = context;
    if (span->count > 1 || lp_length(span->begin, span->end) < self->shortest_zone)
        return;
    lapse_text name = span->name.size && lp_site_is_nameless(self->trace, span->site)
                          ? span->name
                          : lp_text_of(lp_name_of(self->trace, span->site));
    named_zone *kept = lp_text_pool_keep(&self->steps->texts, &name)
                           ? LP_APPEND(self->zones, self->zone_count, self->zone_capacity)
                           : NULL;
    if (kept)
        *kept = (named_zone){{span->begin, span->end, .site = span->site, .track = self->track,
                              .depth = span->depth},
                             .name = name};
    self->failed |= !kept;
}

LP_ORDER(compare_zones, lapse_zone, LP_RISING(begin), LP_RISING(depth));

static void add_change(maker *self, int64_t time, size_t zone) {
    change *added = LP_APPEND(self->changes, self->change_count, self->change_capacity);
    if (added)
        *added = (change){time, self->track, zone};
    self->failed |= !added;
}

/* Returns the zone that is then the innermost. */
static size_t end_zones(maker *self, size_t open, unsigned down_to_depth) {
    while (open && self->zones[open - 1].zone.depth >= down_to_depth) {
        const named_zone *ended = &self->zones[open - 1];
        add_change(self, ended->zone.end, open = ended->parent);
    }
    return open;
}

static void read_track(maker *self, const lp_leg *first, const lp_leg *last) {
    size_t start = self->zone_count, open = 0;
    self->track = first->track;
    add_change(self, INT64_MIN, 0);
    if (lp_is_track(lapse_trace_definition(self->trace, self->track)))
        lp_store_tile(self->trace, self->track, first->begin, last->end, self->shortest_zone,
                      (lp_depths){0, LAPSE_MAX_DEPTH}, keep_zone, self);
    if (start == self->zone_count)
        return;
    lp_sort(self->zones + start, self->zone_count - start, sizeof *self->zones, compare_zones,
            NULL);
    for (size_t i = start; i < self->zone_count; i++) {
        named_zone *begun = &self->zones[i];
        begun->parent = end_zones(self, open, begun->zone.depth);
        begun->zone.parent_site = begun->parent ? self->zones[begun->parent - 1].zone.site : 0;
        add_change(self, begun->zone.begin, open = i + 1);
    }
    end_zones(self, open, 0);
}

static bool is_same(const lp_path_step *a, const lp_path_step *b) {
    return a->leg.track == b->leg.track && a->leg.state == b->leg.state &&
           a->is_inferred == b->is_inferred && a->lock == b->lock && a->zone.site == b->zone.site &&
           a->zone.begin == b->zone.begin && a->zone.depth == b->zone.depth;
}

static void add_step(maker *self, lp_path_step step) {
    lp_path_steps *steps = self->steps;
    lp_path_step *last = steps->count ? &steps->all[steps->count - 1] : NULL;
    if (last && is_same(last, &step)) {
        last->leg.hop =
            lp_step_duration(&step) > lp_step_duration(last) ? step.leg.hop : last->leg.hop;
        last->leg.end = step.leg.end;
        last->is_merged |= step.is_merged;
        return;
    }
    last = LP_APPEND(steps->all, steps->count, steps->capacity);
    if (last)
        *last = step;
    self->failed |= !last;
}

static void cut_leg(maker *self, lp_leg leg, bool is_merged) {
    const change *changes = self->changes;
    const lp_hop *hop = lp_hop_of(self->path, leg.hop);
    while (!self->failed && leg.begin < leg.end) {
        size_t next;
        LP_LOWER_BOUND(next, self->change_count,
                       changes[next].track < leg.track ||
                           (changes[next].track == leg.track && changes[next].time <= leg.begin));
        lp_path_step step = {leg, .lock = hop ? hop->wait.lock : 0,
                             .is_inferred = hop && hop->is_inferred, .is_merged = is_merged};
        if (next < self->change_count && changes[next].track == leg.track)
            step.leg.end = LP_MIN(leg.end, changes[next].time);
        if (changes[next - 1].zone) {
            step.zone = self->zones[changes[next - 1].zone - 1].zone;
            step.name = self->zones[changes[next - 1].zone - 1].name;
        }
        add_step(self, step);
        leg.begin = step.leg.end;
    }
}

bool lp_path_steps_make(lapse_trace *trace, const lp_path *path, lp_path_steps *steps) {
    *steps = (lp_path_steps){0};
    if (!path->count)
        return true;
    int64_t duration = lp_length(path->legs->begin, path->legs[path->count - 1].end);
    maker self = {trace, path, steps, .shortest_zone = LP_MAX(duration / SHORTEST_ZONE, 1)};
    lp_leg *legs = lp_legs_by_track(path);
    self.failed = !legs;
    for (size_t first = 0, last = 0; !self.failed && first < path->count; first = ++last) {
        while (last + 1 < path->count && legs[last + 1].track == legs[first].track)
            last++;
        read_track(&self, &legs[first], &legs[last]);
    }
    free(legs);
    int64_t shortest_leg = path->count > MOST_LEGS ? duration / (MOST_LEGS / 2) : 0;
    for (const lp_leg *leg = path->legs, *end = leg + path->count; leg < end; leg++) {
        const lp_leg *first = leg, *longest = leg;
        while (leg + 1 < end && lp_length(first->begin, leg[1].end) < shortest_leg)
            if (++leg, lp_length(leg->begin, leg->end) > lp_length(longest->begin, longest->end))
                longest = leg;
        cut_leg(&self,
                (lp_leg){first->begin, leg->end, longest->track, longest->hop, longest->state},
                leg > first);
    }
    free(self.zones);
    free(self.changes);
    return !self.failed && !lp_progress_is_cancelled();
}

bool lp_next_path_stretch(const lp_path_steps *steps, lp_path_stretch *at) {
    if (!steps->all)
        return false;
    const lp_path_step *first = at->end ? at->end : steps->all, *end = first;
    lp_state_times times = {0};
    for (; end < steps->all + steps->count && end->leg.track == first->leg.track &&
           end->zone.site == first->zone.site && end->zone.depth == first->zone.depth &&
           lp_text_compare(end->name, first->name) == 0;
         end++)
        lp_accumulate(&times.ns[end->leg.state], lp_step_duration(end));
    *at = (lp_path_stretch){first, end, times, lp_state_times_total(&times)};
    return end > first;
}

void lp_path_steps_free(lp_path_steps *steps) {
    free(steps->all);
    lp_text_pool_free(steps->texts);
    *steps = (lp_path_steps){0};
}

/* clang-format off */
#define STEP(member) LP_FIELD(lp_path_step, member)
LP_GETTER(state_of, lp_path_step, lp_string_cell(lp_thread_state_name(row->leg.state)))
LP_GETTER(duration_of, lp_path_step, lp_int_cell(lp_step_duration(row)))
const lp_column lp_path_step_columns[] = {
    {"thread", LP_AS_TRACK, STEP(leg.track), "the thread that the path is on"},
    {"zone", LP_AS_TEXT, STEP(name), "its innermost zone, but for very short ones", LP_OR_NULL},
    {"state", LP_AS_TEXT, LP_GOT_BY(state_of), "the thread's state"},
    {"start_ns", LP_AS_TIME, STEP(leg.begin), "where the step before it ends"},
    {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), "its length"},
    {"inferred", LP_AS_BOOL, STEP(is_inferred), "only timing suggests that the path goes here"},
    {"caller", LP_AS_NAME, STEP(zone.parent_site), "the zone around that zone"},
    {"lock", LP_AS_NAME, STEP(lock), "a recorded lock with which the thread held up the path's waiter, or at the cause any other"},
    {"pid", LP_AS_PID, STEP(leg.track), "the thread's process"},
    {"merged", LP_AS_BOOL, STEP(is_merged), "it also stands for shorter steps of other kinds"},
    {0}};
/* clang-format on */
