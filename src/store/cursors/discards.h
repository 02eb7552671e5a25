/* Discarded zones are known only as sums over a block, so part of a block gets a share of them. */
#ifndef LAPSE_STORE_CURSORS_DISCARDS_H
#define LAPSE_STORE_CURSORS_DISCARDS_H

#include "store/cursors/walk.h"

/* How much of the time in which the block's discarded zones ended lies in the query's range. */
double lp_share_of_discards(const lp_store_query *query, const lp_zone_block *block);

/* Makes a row its share. False if nothing is left of it. */
bool lp_scale_discards(lp_discards *row, double share);

#endif
