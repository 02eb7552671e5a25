/* A block's body is a list of tagged sections, each compressed or not by itself.
 *
 * Columns that differ in kind compress better apart, a reader unpacks only what it needs, and a
 * later release can add sections that this one passes over. This is the only file that knows zstd;
 * without LAPSE_HAVE_ZSTD everything is written raw. */
#ifndef LAPSE_FORMAT_SECTIONS_H
#define LAPSE_FORMAT_SECTIONS_H

#include "block.h"

typedef enum lp_section {
    LP_SECTION_BLOCK_STATS = 1, /* never compressed */
    LP_SECTION_SITES = 2,
    LP_SECTION_OPEN_ZONES = 3,
    LP_SECTION_STEPS = 4,
    LP_SECTION_DELTAS = 5,
    LP_SECTION_LONG_DELTAS = 6,
    LP_SECTION_NOTES = 7,
    LP_SECTION_TEXTS = 8,
    LP_SECTION_DISCARDS = 9,
    LP_SECTION_LOD = 10,
    LP_SECTION_EVENTS = 11,
    LP_SECTION_EVENT_TIMES = 12,
    LP_SECTION_EVENT_NUMBERS = 13,
    LP_SECTION_RECORDS = 14,
    LP_SECTION_METADATA = 15,
    LP_SECTION_SUMMARIES = 16,
    LP_SECTION_STREAMS = 17,
    LP_SECTION_EVENT_STACKS = 18,
    LP_SECTION_LOCATIONS = 19,
    LP_SECTION_STACKS = 20,
    LP_SECTION_SYMBOLS = 21,
    LP_SECTION_DISCARDED_CHILDREN = 22,
    LP_SECTION_DENSE_CODES = 23, /* and the other columns of dense_block.c, in their order */
    LP_SECTION_DENSE_WAYS = 26   /* the next free tag is 30 */
} lp_section;

/* Builds one block at a time. A zeroed struct is ready. */
typedef struct lp_packer {
    lp_buffer block;
    lp_buffer column; /* where a section is put together; see lp_pack_column */
    void *compressor;
    uint8_t codec;
    /* Leaves out levels of detail, and compresses only the steps, which shrink most for least. */
    bool is_hasty;
} lp_packer;

void lp_pack_begin(lp_packer *packer);
/* An empty section is left out. */
void lp_pack_bytes(lp_packer *packer, lp_section tag, const uint8_t *bytes, size_t size);
/* Makes a section of a buffer and clears it. If the buffer has failed, so does the block. */
void lp_pack_buffer(lp_packer *packer, lp_section tag, lp_buffer *buffer);
void lp_pack_column(lp_packer *packer, lp_section tag);
/* Sets the header's size and codec and writes it. True if packer->block now holds the block; false
 * if memory ran out or it is too large. */
bool lp_pack_finish(lp_packer *packer, lp_block_header *header);
void lp_packer_free(lp_packer *packer);

/* A zeroed struct is ready. */
typedef struct lp_unpacker {
    void *decompressor;
} lp_unpacker;

/* Whether this build can read a block whose header names this codec. */
bool lp_codec_is_known(unsigned codec);

/* These take an intact block. A section that is absent is empty; one that is malformed, larger than
 * `most` or without memory gives a failed input. The first form is for a section that is never
 * compressed, and points into the block; the second points into `into`. */
lp_input lp_raw_section(const uint8_t *block, lp_section tag);
lp_input lp_unpack_section(lp_unpacker *unpacker, const uint8_t *block, lp_section tag, size_t most,
                           lp_buffer *into);
bool lp_has_section(const uint8_t *block, lp_section tag);
/* Packs the raw sections of an intact block, and copies the others. False if they are malformed. */
bool lp_repack_sections(lp_packer *packer, const uint8_t *block);
void lp_unpacker_free(lp_unpacker *unpacker);

#endif
