/* Turns a track's steps into a zone block: the inner loop of recording. */
#ifndef LAPSE_FORMAT_ZONE_PACKER_H
#define LAPSE_FORMAT_ZONE_PACKER_H

#include "zone_block.h"

typedef struct lp_zone_packer lp_zone_packer;

/* It takes what following the open zones needs now, so that running out of memory later loses one
 * block and not the track. Null if memory runs out. */
lp_zone_packer *lp_zone_packer_create(void);
void lp_zone_packer_destroy(lp_zone_packer *zones);

/* Lets steps name ids up to this one. False if memory runs out. */
bool lp_zone_packer_allow(lp_zone_packer *zones, lapse_id last_id);

/* Leaves the block in `packer`, brings `open` up to its end and returns it decoded, valid until the
 * next call. There may be LP_MAX_DISCARD_ROWS discards at most. Null if memory ran out or the steps
 * break their contract; in that second case no zone is open afterwards. */
const lp_zone_block *lp_pack_zones(lp_zone_packer *zones, lp_packer *packer, const lp_steps *steps,
                                   lp_open_zones *open);

#endif
