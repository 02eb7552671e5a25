/* The outline of a block of zones or events: what the index needs to know of it, readable without
 * unpacking anything. It is a list of varints, of which missing ones at the end are zero. */
#ifndef LAPSE_FORMAT_OUTLINE_H
#define LAPSE_FORMAT_OUTLINE_H

#include "sections.h"

/* An event's type within its family is its low four bits. For zones, these two are used. */
#define LP_TYPES_IN_FAMILY 16
#define LP_COUNT_FINISHED 0
#define LP_COUNT_UNFINISHED 1

typedef struct lp_outline {
    uint64_t counts[LP_TYPES_IN_FAMILY];
    int64_t begin;       /* the block's first time, or the begin of a zone that ends in it */
    uint32_t rows;       /* one more than the depth of the deepest zone that ends in it */
    uint32_t open_depth; /* zones open at its end */
    bool has_discards;
    uint64_t lost_zones, lost_events; /* what its gap events add up to */
} lp_outline;

uint64_t lp_outline_total(const lp_outline *outline);

/* The header's type and first time must be set. */
void lp_pack_outline(lp_packer *packer, const lp_block_header *header, const lp_outline *outline);
/* For an intact block of zones or events. False if the outline or the header makes no sense. */
bool lp_read_outline(const uint8_t *block, lp_outline *outline);

#endif
