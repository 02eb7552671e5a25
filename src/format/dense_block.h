/* The dense form of a block of memory events, for the millions that --heap records.
 *
 * Programs allocate in loops, and allocators hand out what was freed last. So an event is an entry
 * of the block's dictionary, and its address a place in a list of earlier ones. A loop then gives
 * the same few bytes each time round, which compress to nearly nothing. Of an event it keeps the
 * time, type, subject, flags, zone, stack, number and size. */
#ifndef LAPSE_FORMAT_DENSE_BLOCK_H
#define LAPSE_FORMAT_DENSE_BLOCK_H

#include "sections.h"

#include "../../include/lapse/model.h"

/* Packs or unpacks one block. */
typedef struct lp_dense_block lp_dense_block;

/* Null if memory runs out. */
lp_dense_block *lp_dense_block_create(int64_t first_time);
/* These two take null too. */
size_t lp_dense_block_memory(const lp_dense_block *block);
void lp_dense_block_destroy(lp_dense_block *block);

/* `time` stands in for the event's own. Returns whether there is room for another. */
bool lp_dense_block_add(lp_dense_block *block, const lapse_event *event, int64_t time);
/* If memory ran out on the way, the packer's block fails. */
void lp_dense_block_pack(lp_dense_block *block, lp_packer *packer);

/* For an intact block that has LP_SECTION_DENSE_CODES. */
void lp_dense_block_unpack(lp_dense_block *block, lp_unpacker *unpacker, const uint8_t *bytes);
/* Sets those fields. False at the end, or on finding the block malformed. */
bool lp_dense_block_next(lp_dense_block *block, int64_t last_time, lapse_event *event);
bool lp_dense_block_has_failed(const lp_dense_block *block);

#endif
