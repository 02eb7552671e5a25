/* Zones are numbered in the store's order. A zone's descendants are the ones just before it, so it
 * begins right ahead of the first of them, and ends at its own number. */
#include "convert/zone_walk.h"

#include "store/owners.h"
#include "store/store.h"
#include "text/text.h"

#include <stdlib.h>

enum {
    BATCH_BYTES = 8 << 20,
    NONE = UINT32_MAX
};

typedef struct kept_zone {
    lapse_zone zone;
    lapse_zone_notes notes;
    size_t text_at;
    uint64_t first;     /* the number of its first descendant, or its own */
    uint32_t outermost; /* in a batch: of the zones that have this one as their first */
    uint32_t inner;     /* and the next of those inside this one */
} kept_zone;

typedef struct zone_list {
    kept_zone *zones;
    size_t count, capacity;
    lp_buffer texts;
} zone_list;

/* A run of siblings whose parent is yet to come. */
typedef struct orphans {
    uint64_t first;
    int64_t begin;
    unsigned depth;
} orphans;

typedef struct walk {
    const lp_zone_visitor *visitor;
    zone_list batch, straddlers;
    size_t next_straddler;

    uint64_t number, batch_start;
    size_t batch_bytes;
    orphans waiting[LAPSE_MAX_DEPTH + 1];
    size_t waiting_count;

    const lapse_zone *open[LAPSE_MAX_DEPTH + 1];
    size_t depth;
} walk;

static bool keep(zone_list *list, const lapse_zone *zone, uint64_t first) {
    if (!LP_RESERVE(list->zones, list->capacity, list->count + 1))
        return false;
    kept_zone *kept = &list->zones[list->count++];
    kept->zone = *zone;
    kept->first = first;
    kept->outermost = NONE;
    if (zone->notes) {
        kept->notes = *zone->notes;
        kept->text_at = list->texts.size;
        lp_put_bytes(&list->texts, zone->notes->name.bytes, zone->notes->name.size);
        lp_put_bytes(&list->texts, zone->notes->text.bytes, zone->notes->text.size);
    }
    return !list->texts.failed;
}

static void empty(zone_list *list) {
    list->count = list->texts.size = 0;
}

/* Damage can take a parent away; its children then stay outside a later zone. */
static uint64_t adopt(walk *state, const lapse_zone *zone) {
    uint64_t first = state->number;
    unsigned depth = LP_MIN(zone->depth, LAPSE_MAX_DEPTH - 1);
    size_t count = state->waiting_count;
    for (; count && state->waiting[count - 1].depth > depth; count--)
        if (state->waiting[count - 1].begin >= zone->begin)
            first = state->waiting[count - 1].first;
    if (!count || state->waiting[count - 1].depth < depth)
        state->waiting[count++] = (orphans){first, zone->begin, depth};
    state->waiting_count = count;
    return first;
}

static bool begin(walk *state, zone_list *list, kept_zone *kept) {
    if (kept->zone.notes) {
        kept->notes.name.bytes = lp_buffer_text(&list->texts).bytes + kept->text_at;
        kept->notes.text.bytes = kept->notes.name.bytes + kept->notes.name.size;
        kept->zone.notes = &kept->notes;
    }
    if (state->depth == LAPSE_MAX_DEPTH)
        return false;
    state->open[state->depth++] = &kept->zone;
    return state->visitor->begin(state->visitor->context, &kept->zone);
}

static bool visit_batch(walk *state) {
    zone_list *batch = &state->batch, *straddlers = &state->straddlers;
    for (size_t at = 0; at < batch->count; at++) {
        while (state->next_straddler < straddlers->count &&
               straddlers->zones[state->next_straddler].first == state->batch_start + at)
            if (!begin(state, straddlers, &straddlers->zones[state->next_straddler++]))
                return false;
        for (uint32_t next = batch->zones[at].outermost; next != NONE;
             next = batch->zones[next].inner)
            if (!begin(state, batch, &batch->zones[next]))
                return false;
        if (state->depth)
            state->visitor->end(state->visitor->context, state->open[--state->depth]);
    }
    empty(batch);
    return true;
}

static bool add_to_batch(walk *state, const lapse_zone *zone, uint64_t first) {
    zone_list *batch = &state->batch;
    if (!keep(batch, zone, first))
        return false;
    if (first >= state->batch_start) {
        uint32_t *outermost = &batch->zones[first - state->batch_start].outermost;
        batch->zones[batch->count - 1].inner = *outermost;
        *outermost = (uint32_t)batch->count - 1;
    }
    return true;
}

/* Both passes cut the same batches. */
static bool pass(walk *state, lapse_zone_cursor *cursor, bool visiting) {
    state->number = state->batch_start = 0;
    state->batch_bytes = state->waiting_count = 0;
    bool going = cursor != NULL;
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(cursor));) {
        uint64_t first = adopt(state, zone);
        if (visiting)
            going = add_to_batch(state, zone, first);
        else if (first < state->batch_start)
            going = keep(&state->straddlers, zone, first);
        state->number++;
        state->batch_bytes += sizeof(kept_zone);
        if (zone->notes)
            state->batch_bytes += zone->notes->name.size + zone->notes->text.size;
        if (going && state->batch_bytes >= BATCH_BYTES) {
            going = visit_batch(state);
            state->batch_start = state->number;
            state->batch_bytes = 0;
        }
    }
    lapse_zones_close(cursor);
    return going && visit_batch(state);
}

static int compare_by_begin(const void *left, const void *right) {
    const kept_zone *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return a->zone.depth - b->zone.depth;
}

static uint64_t weight_of(const lapse_trace *trace, const bool *tracks, lapse_id id) {
    bool wanted = lp_is_track(lapse_trace_definition(trace, id)) && (!tracks || tracks[id]);
    return wanted ? 1 + lapse_trace_count_zones(trace, id) : 0;
}

bool lp_walk_zones(lapse_trace *trace, const bool *tracks, int64_t from, int64_t to,
                   const lp_zone_visitor *visitor) {
    walk *state = calloc(1, sizeof *state);
    if (!state)
        return false;
    state->visitor = visitor;
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    double total = 0, done = 0;
    for (lapse_id id = 1; id <= last_id; id++)
        total += (double)weight_of(trace, tracks, id);

    bool going = true;
    for (lapse_id id = 1; id <= last_id && going; id++) {
        uint64_t weight = weight_of(trace, tracks, id);
        if (!weight)
            continue;
        double share = (double)weight / total, first_pass_done = done + share / 8;
        empty(&state->straddlers);
        state->next_straddler = 0;
        lp_store_progress_span(done, first_pass_done);
        going = pass(state, lapse_zones_open(trace, id, from, to), false);
        if (state->straddlers.count)
            qsort(state->straddlers.zones, state->straddlers.count, sizeof(kept_zone),
                  compare_by_begin);
        done += share;
        lp_store_progress_span(first_pass_done, done);
        going = going && pass(state, lapse_zones_open(trace, id, from, to), true);
    }
    lp_store_progress_span(0, 1);
    free(state->batch.zones);
    free(state->straddlers.zones);
    lp_buffer_free(&state->batch.texts);
    lp_buffer_free(&state->straddlers.texts);
    free(state);
    return going;
}
