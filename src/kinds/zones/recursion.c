#include "kinds/zones/recursion.h"

#include <stdlib.h>

static bool add_time(lp_map *times, uint64_t group, uint64_t ns) {
    uint64_t *sum = lp_map_insert(times, group);
    if (sum)
        *sum += ns;
    return sum;
}

/* Null if the zone is no recursion. */
static lp_map *times_of_enclosing(const lp_recursion *recursion, const lp_zone_block *block,
                                  const lp_ended_zone *zone) {
    size_t depth = zone->place.depth;
    for (uint16_t at = zone->place.parent; depth-- > 0; at = block->ancestors[at].parent)
        if (block->sites[block->ancestors[at].code] == block->sites[zone->code])
            return &recursion->inside[depth];
    return NULL;
}

static void forget_track(lp_recursion *recursion) {
    for (size_t depth = 0; recursion->inside && depth < LAPSE_MAX_DEPTH; depth++)
        lp_map_free(&recursion->inside[depth]);
}

bool lp_recursion_add(lp_recursion *recursion, const lp_zone_run *run, const lp_ended_zone *zone,
                      uint64_t group, int64_t ns) {
    /* A zone that ends past the range never comes, and a lane may then go back in time. */
    if (recursion->track != run->track || zone->end < recursion->last_end)
        forget_track(recursion);
    recursion->track = run->track;
    recursion->last_end = zone->end;
    if (!recursion->inside && !(recursion->inside = calloc(LAPSE_MAX_DEPTH, sizeof(lp_map))))
        return false;
    lp_map *own = &recursion->inside[zone->place.depth];
    lp_map *outer = times_of_enclosing(recursion, run->block, zone);
    bool added = !group || !outer || add_time(outer, group, (uint64_t)ns);
    size_t position = 0;
    for (const lp_map_entry *inner; added && (inner = lp_map_next(own, &position));) {
        lp_map *to = inner->key == group ? &recursion->repeated_ns : outer;
        added = !to || add_time(to, inner->key, inner->value);
    }
    lp_map_free(own);
    return added;
}

void lp_recursion_free(lp_recursion *recursion) {
    forget_track(recursion);
    free(recursion->inside);
    lp_map_free(&recursion->repeated_ns);
}
