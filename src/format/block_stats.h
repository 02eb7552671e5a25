/* The block stats of a block of zones or events: what the index needs to know of it, readable
 * without unpacking anything. It is a list of varints, of which missing ones at the end are zero.
 */
#ifndef LAPSE_FORMAT_BLOCK_STATS_H
#define LAPSE_FORMAT_BLOCK_STATS_H

#include "sections.h"

/* An event's type within its family is its low four bits. For zones, these two are used. */
#define LP_TYPES_IN_FAMILY 16
#define LP_COUNT_FINISHED 0
#define LP_COUNT_UNFINISHED 1

typedef struct lp_block_stats {
    uint64_t counts[LP_TYPES_IN_FAMILY];
    int64_t begin;       /* the block's first time, or the begin of a zone that ends in it */
    uint32_t rows;       /* one more than the depth of the deepest zone that ends in it */
    uint32_t open_depth; /* zones open at its end */
    bool has_discards;
    uint64_t lost_zones, lost_events; /* what its gap events add up to */
} lp_block_stats;

uint64_t lp_block_stats_total(const lp_block_stats *block_stats);

/* The header's type and first time must be set. */
void lp_pack_block_stats(lp_packer *packer, const lp_block_header *header,
                         const lp_block_stats *block_stats);
/* For an intact block of zones or events. False if the block stats or the header makes no sense. */
bool lp_read_block_stats(const uint8_t *block, lp_block_stats *block_stats);

#endif
