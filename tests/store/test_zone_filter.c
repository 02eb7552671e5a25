/* Sifting against replaying, on random blocks, and the vector path against the portable one. */
#include "base/map.h"
#include "format/step_bits.h"
#include "format/zone_packer.h"
#include "format/zone_unpacker.h"
#include "index/durations.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCKS = 400,
    MOST_STEPS = 3000,
    MOST_SITES = 600
};

static uint64_t random_below(uint64_t limit) {
    static uint64_t draws;
    return lp_hash_number(1, draws++) % limit;
}

/* Nesting drifts towards a goal, which is often the deepest there is. True if all ends are plain.
 */
static bool make_steps(lp_steps *block, unsigned depth) {
    static uint32_t steps[MOST_STEPS];
    static int64_t times[MOST_STEPS], time;
    uint64_t sites = random_below(2) ? MOST_SITES : 3, goal = 0;
    uint64_t longest_delta = UINT64_C(2) << random_below(10);
    bool is_plain = random_below(8) != 0, has_repair = false;
    *block = (lp_steps){.track = 1, .steps = steps, .times = times};
    block->count = 1 + (uint32_t)random_below(random_below(4) ? MOST_STEPS : 130);
    for (uint32_t i = 0; i < block->count; i++) {
        if (i % 1500 == 0)
            goal = random_below(2) ? random_below(LAPSE_MAX_DEPTH + 500) : random_below(10);
        bool ends = depth == LAPSE_MAX_DEPTH || (depth && (depth > goal) == (random_below(5) != 0));
        bool is_repair = ends && !is_plain && random_below(100) == 0;
        steps[i] = is_repair ? LP_STEP_END_REPAIRED
                   : ends    ? LP_STEP_END
                             : 2 + (uint32_t)random_below(sites);
        times[i] = time += (int64_t)random_below(longest_delta);
        depth = ends ? depth - 1 : depth + 1;
        has_repair |= is_repair;
    }
    return !has_repair;
}

static lp_zone_filter make_zone_filter(unsigned depth) {
    static uint64_t lengths[MOST_SITES + 2];
    for (size_t site = 0; site < MOST_SITES + 2; site++)
        lengths[site] = random_below(UINT64_MAX);
    lp_zone_filter zone_filter = {.end_depth = LAPSE_MAX_DEPTH,
                                  .lengths = random_below(2) ? lengths : NULL};
    zone_filter.shortest = random_below(3) ? (int64_t)random_below(400) : 0;
    if (random_below(2)) {
        zone_filter.first_depth = (unsigned)random_below(depth + 100);
        zone_filter.end_depth = zone_filter.first_depth + 1 + (unsigned)random_below(100);
    }
    return zone_filter;
}

static bool is_same(const lp_ended_zone *a, const lp_ended_zone *b) {
    return a->begin == b->begin && a->end == b->end && a->code == b->code && a->flags == b->flags &&
           a->place.depth == b->place.depth;
}

static bool is_wanted(const lp_zone_filter *zone_filter, lapse_id site, int64_t ns) {
    return ns >= zone_filter->shortest &&
           (!zone_filter->lengths || zone_filter->lengths[site] & lp_length_bit(ns));
}

/* With a null filter, whether nothing was held back. */
static bool is_sifted(const lp_zone_filter *zone_filter, const lp_zone_block *all,
                      const lp_zone_block *some) {
    size_t found = 0;
    for (const lp_ended_zone *zone = all->zones; zone < all->zones + all->zone_count; zone++) {
        if (zone_filter && (zone->place.depth < zone_filter->first_depth ||
                            zone->place.depth >= zone_filter->end_depth))
            continue;
        if (found < some->zone_count && is_same(zone, &some->zones[found]))
            found++;
        else if (!zone_filter ||
                 is_wanted(zone_filter, all->sites[zone->code], zone->end - zone->begin))
            return false;
    }
    return found == some->zone_count;
}

static bool sorters_agree(void) {
    for (int i = 0; i < 20000; i++) {
        uint16_t codes[LP_STEPS_IN_A_WORD];
        uint8_t deltas[LP_STEPS_IN_A_WORD], limit = (uint8_t)random_below(256);
        for (size_t k = 0; k < LP_STEPS_IN_A_WORD; k++) {
            codes[k] = (uint16_t)(random_below(2)    ? 0
                                  : random_below(20) ? random_below(256) << random_below(9)
                                                     : random_below(8));
            deltas[k] = (uint8_t)random_below(256);
        }
        lp_step_bits chosen, portable;
        if (lp_choose_step_sorter()(codes, deltas, limit, &chosen) !=
                lp_sort_steps_portably(codes, deltas, limit, &portable) ||
            chosen.ends != portable.ends || chosen.quick != portable.quick)
            return false;
    }
    return true;
}

/* The exact scan asks for a bucket by the bits of its two ends. */
static bool buckets_have_the_bits_of_their_ends(void) {
    for (uint32_t bucket = 64; bucket <= lp_durations_bucket(INT64_MAX); bucket++) {
        int64_t low = lp_durations_bucket_start(bucket);
        int64_t high = lp_durations_bucket_start(bucket + 1) - 1;
        int64_t inside = low + (int64_t)random_below((uint64_t)(high - low) + 1);
        if (!(lp_length_bit(inside) & (lp_length_bit(low) | lp_length_bit(high))))
            return false;
    }
    return true;
}

int main(void) {
    static lp_zone_unpacker unpacker;
    lp_zone_packer *zones = lp_zone_packer_create();
    lp_packer packer = {0};
    lp_open_zones open = {0};
    lp_zone_block all = {0}, sifted = {0};
    size_t short_ones_held_back = 0;
    bool is_right = zones && lp_zone_packer_allow(zones, MOST_SITES + 1);
    for (int i = 0; is_right && i < BLOCKS; i++) {
        lp_steps steps;
        lp_zone_filter zone_filter = make_zone_filter(open.depth);
        bool is_plain = make_steps(&steps, open.depth);
        is_right = lp_pack_zones(zones, &packer, &steps, &open, NULL) &&
                   lp_unpack_zones(&unpacker, packer.block.bytes, &all);
        unpacker.zone_filter = &zone_filter;
        is_right = is_right && lp_unpack_zones(&unpacker, packer.block.bytes, &sifted) &&
                   is_sifted(is_plain ? &zone_filter : NULL, &all, &sifted);
        unpacker.zone_filter = NULL;
        if (!is_right)
            printf("block %d comes out wrong\n", i);
        else if (zone_filter.first_depth == 0 && zone_filter.end_depth == LAPSE_MAX_DEPTH)
            short_ones_held_back += all.zone_count - sifted.zone_count;
    }
    lp_zone_block_free(&all);
    lp_zone_block_free(&sifted);
    free(open.zones);
    lp_packer_free(&packer);
    lp_zone_packer_destroy(zones);
    lp_zone_unpacker_free(&unpacker);
    return !is_right || short_ones_held_back == 0 || !sorters_agree() ||
           !buckets_have_the_bits_of_their_ends();
}
