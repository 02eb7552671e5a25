/* A shortcut past lp_replay, for a reader that needs only where some of a block's zones lie.
 *
 * Replaying costs a branch that is hard to predict for every step, and works out all there is to
 * know of every zone. Sifting takes 64 steps at a time as the bits of a word. It passes over those
 * that cannot matter, pairs the rest within the word, and makes zones of the few that get through.
 */
#ifndef LAPSE_FORMAT_ZONE_FILTER_H
#define LAPSE_FORMAT_ZONE_FILTER_H

#include "id_map.h"
#include "zone_block.h"

/* It holds back the zones of other depths, and may hold back those of other lengths. */
typedef struct lp_zone_filter {
    unsigned first_depth, end_depth; /* from the one up to just before the other */
    int64_t shortest;
    const uint64_t *lengths; /* by site: the lp_length_bit of each that is wanted; null for all */
} lp_zone_filter;

/* Lengths take turns among the bits, by the first six digits of their double. A bucket of a
 * histogram from 64 ns up is one such turn, or two where a double has to round. */
static inline uint64_t lp_length_bit(int64_t ns) {
    return (uint64_t)1 << (lp_bits_of_double((double)ns) >> 46 & 63);
}

/* Takes what lp_replay does, and also the block's column of deltas and its stated block stats.
 * `ids` leads from its sites to those of the filter. The zones that it gives have no parent, and
 * their two sums are not set. False if the block has notes, has a zone that ends in an unusual way,
 * or is malformed; lp_replay can then deal with it. */
bool lp_sift(const lp_zone_filter *zone_filter, const lp_id_map *ids, lp_replay_state *state,
             const uint8_t *deltas, lp_zone_block *block);

#endif
