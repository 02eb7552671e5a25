/* Gets the blocks that the index refers to: reads, checks and unpacks them, and maps their ids.
 * Whatever cannot be had is reported as damage here, so callers only pass over it. */
#ifndef LAPSE_STORE_FETCH_H
#define LAPSE_STORE_FETCH_H

#include "store/workspace.h"

/* The offset of a leaf that is in no file: it ends the zones that a track leaves open. */
#define LP_STILL_OPEN_OFFSET UINT64_MAX

/* The intact block, valid until the next fetch; or null. */
const uint8_t *lp_fetch_block(lp_workspace *work, const lp_track_stream *source, const lp_ref *ref);

/* A leaf's zones, valid until the next fetch of zones or discards; or null, also if the workspace's
 * choice has no use for them. `keep` says that it is likely to be wanted again, which is not so for
 * a pass over a whole trace. */
const lp_zone_block *lp_fetch_zones(lp_workspace *work, const lp_track_stream *source,
                                    const lp_ref *leaf, bool keep);
/* The same, never from the cache, so that the block's steps are in the workspace's replay state. */
const lp_zone_block *lp_fetch_steps(lp_workspace *work, const lp_track_stream *source,
                                    const lp_ref *leaf);
/* The same with only the discards filled in, which the caller may change. */
lp_zone_block *lp_fetch_discards(lp_workspace *work, const lp_track_stream *source,
                                 const lp_ref *leaf);
/* The zones that the block at `offset` leaves open; none if it is damaged. */
void lp_fetch_open_zones(lp_workspace *work, const lp_track_stream *source, uint64_t offset,
                         lp_open_zones *open);

/* A block's level of detail, and a node's children. Release it to the cache. Null if it is damaged.
 */
lp_cached *lp_fetch_overview(lp_workspace *work, const lp_track_stream *source, const lp_ref *ref);

/* Reads the children of an intact node block at `offset`. False if they are malformed. */
bool lp_read_children(const uint8_t *node, uint64_t offset, lp_ref children[LP_FAN_OUT]);

#endif
