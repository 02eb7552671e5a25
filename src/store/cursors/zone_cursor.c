/* The cursor over zones: one unpacked block at a time, which already has them in order of ending.
 */
#include "store/cursors/walk.h"

#include <stdlib.h>

/* More than putting a zone's two ends on the trace's clock can add to its length. */
#define ROUNDING_NS 4

/* The ancestors that were asked for last. Neighbouring zones share most of theirs. */
typedef struct ancestry {
    unsigned depth; /* of those that are known */
    uint16_t ancestors[LAPSE_MAX_DEPTH];
} ancestry;

struct lapse_zone_cursor {
    lapse_zone zone;
    const lp_zone_block *block;
    size_t next, count; /* among the block's zones */
    lp_store_query query;
    size_t next_source;
    int64_t shortest; /* of the zones that are wanted, less the rounding of clocks */
    lp_walk walk;
    ancestry *ancestry; /* to what follows, so that a const cursor can remember */
    ancestry own_ancestry;
};

lapse_zone_cursor *lapse_zones_open(lapse_trace *trace, lapse_id track, int64_t from, int64_t to) {
    lapse_zone_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor || !lp_query_start(&cursor->query, trace, LP_FAMILY_ZONES, track, from, to)) {
        free(cursor);
        return NULL;
    }
    cursor->ancestry = &cursor->own_ancestry;
    return cursor;
}

static inline bool is_long_enough(const lapse_zone_cursor *cursor, int64_t file_ns) {
    return file_ns >= cursor->shortest ||
           lp_trace_duration(cursor->query.clock, file_ns) >= cursor->shortest;
}

/* A level of detail has the length of the longest zone in each of its marks. */
static bool may_have_long_zone(const lapse_zone_cursor *cursor, const lp_ref *ref) {
    if (!is_long_enough(cursor, lp_wrapping_subtract(ref->last_time, ref->begin)))
        return false;
    lp_workspace *work = cursor->query.work;
    lp_cached *overview = ref->offset == LP_STILL_OPEN_OFFSET
                              ? NULL
                              : lp_fetch_overview(work, cursor->walk.source, ref);
    lp_lod *lod = &work->lod;
    lp_lod_begin(lod, INT64_MAX, INT64_MIN, INT64_MAX);
    bool may_have =
        !overview || !overview->lod.size ||
        !lp_lod_add_stored(lod, lp_input_of(overview->lod.bytes, overview->lod.size), NULL) ||
        !lp_lod_finish(lod);
    for (size_t i = 0; !may_have && i < lod->count; i++)
        may_have = is_long_enough(cursor, lod->marks[i].longest);
    lp_cache_release(&work->trace->cache, overview);
    return may_have;
}

static bool next_leaf_of_track(lapse_zone_cursor *cursor, lp_ref *ref) {
    while (lp_walk_next(&cursor->walk, &cursor->query, ref)) {
        if (cursor->shortest > 0 && !may_have_long_zone(cursor, ref))
            lp_query_skip(&cursor->query, ref);
        else if (ref->level)
            lp_walk_descend(&cursor->walk, &cursor->query, ref);
        else
            return true;
    }
    return false;
}

static bool next_leaf(lapse_zone_cursor *cursor, lp_ref *leaf) {
    lp_store_query *query = &cursor->query;
    while (!cursor->walk.source || !next_leaf_of_track(cursor, leaf)) {
        lp_walk_free(&cursor->walk);
        if (cursor->next_source == query->source_count)
            return false;
        cursor->walk.source = &query->sources[cursor->next_source++];
    }
    if (lp_query_advance(query, leaf))
        return true;
    lp_walk_free(&cursor->walk);
    cursor->next_source = query->source_count;
    return false;
}

/* Kept out of line, so that the path that every zone takes saves no registers. */
static LP_OUT_OF_LINE bool skip_to_zone(lapse_zone_cursor *cursor) {
    lp_store_query *query = &cursor->query;
    for (;;) {
        for (; cursor->block && cursor->next < cursor->count; cursor->next++) {
            const lp_ended_zone *zone = &cursor->block->zones[cursor->next];
            if (zone->begin <= query->to)
                return true;
            if (zone->place.depth == 0)
                break;
        }
        cursor->next = cursor->count = 0;
        lp_ref leaf;
        if (!next_leaf(cursor, &leaf))
            return false;
        cursor->block = lp_fetch_zones(query->work, cursor->walk.source, &leaf,
                                       lp_query_straddles(query, &leaf));
        if (cursor->block) {
            cursor->next = lp_first_zone_ending_from(cursor->block, query->from);
            cursor->count = cursor->block->zone_count;
            cursor->zone.track = cursor->walk.source->track;
            cursor->ancestry->depth = 0;
        }
    }
}

static inline void describe(lapse_zone *zone, const lp_zone_block *block,
                            const lp_ended_zone *ended, const lp_file_clock *clock) {
    zone->begin = lp_trace_time(clock, ended->begin);
    zone->end = lp_trace_time(clock, ended->end);
    size_t index = (size_t)(ended - block->zones);
    int64_t discarded_ns = lp_zone_discarded_ns(block, index);
    zone->child_ns = lp_trace_duration(clock, ended->child_ns - discarded_ns);
    zone->discarded_ns = lp_trace_duration(clock, discarded_ns);
    zone->recursive_ns = lp_trace_duration(clock, ended->recursive_ns);
    zone->site = block->sites[ended->code];
    zone->parent_site = block->sites[block->ancestors[ended->place.parent].code];
    zone->depth = ended->place.depth;
    zone->flags = ended->flags;
    zone->notes = lp_zone_notes(block, index);
}

void lp_zone_of_run(const lp_zone_run *run, const lp_ended_zone *ended, lapse_zone *zone) {
    describe(zone, run->block, ended, run->clock);
    zone->track = run->track;
}

static bool is_site(const void *wanted, lapse_id site) {
    return *(const lapse_id *)wanted == site;
}

lp_site_choice lp_choice_of_site(const lapse_id *site) {
    return (lp_site_choice){.wants = is_site, .context = site};
}

void lp_zones_choose_sites(lapse_zone_cursor *cursor, const lp_site_choice *choice) {
    cursor->query.work->choice = choice;
}

const lapse_zone *lapse_zones_next(lapse_zone_cursor *cursor) {
    bool is_at_zone = cursor->next < cursor->count &&
                      cursor->block->zones[cursor->next].begin <= cursor->query.to;
    if (!is_at_zone && !skip_to_zone(cursor))
        return NULL;
    const lp_zone_block *block = cursor->block;
    describe(&cursor->zone, block, &block->zones[cursor->next++], cursor->query.clock);
    return &cursor->zone;
}

const lapse_zone *lp_zones_next_lasting(lapse_zone_cursor *cursor, int64_t shortest) {
    cursor->shortest = LP_MAX(shortest, 0) - ROUNDING_NS;
    while (skip_to_zone(cursor)) {
        const lp_ended_zone *zones = cursor->block->zones;
        size_t next = cursor->next;
        while (next < cursor->count && !is_long_enough(cursor, zones[next].end - zones[next].begin))
            next++;
        if (next == cursor->next)
            return lapse_zones_next(cursor);
        cursor->next = next;
    }
    return NULL;
}

lapse_id lapse_zones_ancestor(const lapse_zone_cursor *cursor, unsigned depth) {
    if (cursor->next == 0 || depth >= cursor->zone.depth)
        return 0;
    const lp_zone_block *block = cursor->block;
    ancestry *known = cursor->ancestry;
    uint16_t ancestor = block->zones[cursor->next - 1].place.parent;
    for (unsigned at = cursor->zone.depth; at-- > 0;) {
        if (at < known->depth && known->ancestors[at] == ancestor)
            break;
        known->ancestors[at] = ancestor;
        ancestor = block->ancestors[ancestor].parent;
    }
    known->depth = cursor->zone.depth;
    return block->sites[block->ancestors[known->ancestors[depth]].code];
}

void lapse_zones_close(lapse_zone_cursor *cursor) {
    if (!cursor)
        return;
    lp_walk_free(&cursor->walk);
    lp_query_end(&cursor->query);
    free(cursor);
}
