/* The framing of a trace: the file header, and the header that every block starts with.
 *
 * A block's header has a checksum of its own, so a receiver can trust the size before it has the
 * rest, and a reader can say whose data a damaged block held. docs/format.md is the specification.
 */
#ifndef LAPSE_FORMAT_BLOCK_H
#define LAPSE_FORMAT_BLOCK_H

#include "../base/bytes.h"

#include "../../include/lapse/base.h"

#define LP_FORMAT_VERSION 1
#define LP_FILE_MAGIC "\x89LAPSE\r\n"
#define LP_FILE_MAGIC_SIZE 8
#define LP_FILE_HEADER_SIZE 32

#define LP_BLOCK_MAGIC "\xb1LpB"
#define LP_BLOCK_MAGIC_SIZE 4
#define LP_BLOCK_HEADER_SIZE 40
#define LP_MAX_BLOCK_SIZE                                                  \
    (8u << 20) /* header included; also the most that a section unpacks to \
                */

/* Times lie within this of zero, so that the difference of any two fits in 64 bits. */
#define LP_MAX_TIME (INT64_MAX / 2)

typedef enum lp_block_type {
    LP_TYPE_DEFINITIONS = 1,
    LP_TYPE_WARNINGS = 2,
    LP_TYPE_ZONES = 3,
    LP_TYPE_EVENTS = 4,
    LP_TYPE_TIME_MARK = 5,
    /* Types from here on describe the file that they are in, and mean nothing in another. */
    LP_TYPE_NODE = 128,
    LP_TYPE_SUMMARY = 129,
    LP_TYPE_CHECKPOINT_PART = 130,
    LP_TYPE_CHECKPOINT = 131,
    LP_TYPE_END = 132,
    LP_TYPE_EVENT_LOD = 134
} lp_block_type;

#define LP_CODEC_RAW 0
#define LP_CODEC_ZSTD 1

/* The family of a track's zones, beside those of lapse_event_family. */
#define LP_FAMILY_ZONES 0

typedef struct lp_block_header {
    uint8_t type;
    uint8_t codec; /* the highest among its sections */
    uint16_t family;
    uint32_t size; /* header included */
    lapse_id track;
    int64_t first_time, last_time;
} lp_block_header;

/* The size of the whole block that starts with these LP_BLOCK_HEADER_SIZE bytes, at most
 * LP_MAX_BLOCK_SIZE; or 0 if they are not a block's header. */
size_t lp_block_size(const uint8_t *header);
/* Makes the block that says that the recording went on until `time`. It is only a header. */
void lp_write_time_mark(uint8_t bytes[LP_BLOCK_HEADER_SIZE], int64_t time);
/* Whether these bytes are exactly one block, with the right checksums. */
bool lp_block_is_intact(const uint8_t *bytes, size_t size);

/* The fields of a header that lp_block_size accepted. */
lp_block_header lp_block_read_header(const uint8_t *bytes);
/* Fills in the header at `bytes`, which the rest of the block already follows. */
void lp_block_write_header(uint8_t *bytes, const lp_block_header *header);

typedef struct lp_file_header {
    uint32_t version;
    int64_t start_time;
    uint64_t recording_id;
} lp_file_header;

void lp_file_write_header(uint8_t *bytes, const lp_file_header *header);
/* False if the header is damaged; the version is filled in regardless. */
bool lp_file_read_header(const uint8_t *bytes, lp_file_header *header);

static inline int64_t lp_clamp_time(int64_t time) {
    return LP_MAX(-LP_MAX_TIME, LP_MIN(time, LP_MAX_TIME));
}

/* Reads a time that is stored as a signed difference from `base`. */
static inline int64_t lp_get_time(lp_input *input, int64_t base) {
    return lp_clamp_time(lp_wrapping_add(base, lp_get_signed(input)));
}

#endif
