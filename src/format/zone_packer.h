/* Turns a track's steps into a zone block: the inner loop of recording. */
#ifndef LAPSE_FORMAT_ZONE_PACKER_H
#define LAPSE_FORMAT_ZONE_PACKER_H

#include "short_zones.h"
#include "zone_block.h"

typedef struct lp_zone_packer lp_zone_packer;

/* It takes what following the open zones needs now, so that running out of memory later loses one
 * block and not the track. Null if memory runs out. */
lp_zone_packer *lp_zone_packer_create(void);
void lp_zone_packer_destroy(lp_zone_packer *zones);

/* Lets steps name ids up to this one. False if memory runs out. */
bool lp_zone_packer_allow(lp_zone_packer *zones, lapse_id last_id);

/* Leaves the block in `packer`, brings `open` up to its end and returns what the index needs of it,
 * valid until the next call. That has no notes or places, and lacks the zones that `short_zones`
 * has counted, unless that is null. There may be LP_MAX_DISCARD_ROWS discards at most. Null if
 * memory ran out or the steps break their contract; in that second case no zone is open afterwards.
 */
const lp_zone_block *lp_pack_zones(lp_zone_packer *zones, lp_packer *packer, const lp_steps *steps,
                                   lp_open_zones *open, lp_short_zones *short_zones);

/* A block that is packed ahead of its track's earlier ones, as on another thread. It lacks only
 * what those add to the sums of the zones that are open at its start. A zeroed struct is ready, and
 * keeps its memory from one block to the next. */
typedef struct lp_early_block {
    lp_open_zones before; /* for the caller to set; their sums do not count */
    lp_open_zones after;
    uint32_t still_open; /* so many of the zones are in both */
    uint16_t codes[LAPSE_MAX_DEPTH];
    lp_block_header header;
    lp_buffer bytes;
} lp_early_block;

/* As lp_pack_zones, with the block left in `early`. In the zones that it returns, child and
 * recursive time count only from the block's start. */
const lp_zone_block *lp_pack_zones_early(lp_zone_packer *zones, lp_packer *packer,
                                         const lp_steps *steps, lp_early_block *early,
                                         lp_short_zones *short_zones);
/* Given the `open` that the block before has left, moves the whole block to `packer`, completes the
 * sums of early->before, and brings `open` up to the block's end. False if memory runs out. */
bool lp_complete_early_block(lp_early_block *early, lp_packer *packer, lp_open_zones *open);
void lp_early_block_free(lp_early_block *early);

/* Makes up for what a hasty packer left out of an intact block, of which `block` is the unpacked
 * form. False if it is not such a block, or memory runs out. */
bool lp_repack_zones(lp_zone_packer *zones, lp_packer *packer, const uint8_t *bytes,
                     lp_zone_block *block);

#endif
