/* A block of one track's events of one family.
 *
 * Every event has the same fields, and a field is stored only if it differs from what is expected:
 * the subject, flags, zone and stack of the last event of that type, the last number of that
 * subject, the last core, and zero for the rest. Times, numbers, stacks and texts have columns of
 * their own. Events are packed as they come and unpacked as they are read, so neither side ever
 * holds them as structs. A block that starts with an event of --heap has the form of dense_block.h
 * instead. */
#ifndef LAPSE_FORMAT_EVENT_BLOCK_H
#define LAPSE_FORMAT_EVENT_BLOCK_H

#include "block_stats.h"
#include "dense_block.h"

#include "../../include/lapse/model.h"

#define LP_EVENT_BLOCK_TARGET (32u << 10) /* a block ends once its columns hold this much */
#define LP_MAX_EVENT_SECTION (128u << 10) /* so that many blocks can be open at once */
#define LP_NUMBER_SLOTS 16

typedef enum lp_event_column {
    LP_COLUMN_EVENTS,
    LP_COLUMN_TIMES,
    LP_COLUMN_NUMBERS,
    LP_COLUMN_TEXTS,
    LP_COLUMN_STACKS,
    LP_EVENT_COLUMNS
} lp_event_column;

typedef struct lp_event_expectation {
    int64_t time;
    lapse_core_id core;
    uint64_t numbers[LP_NUMBER_SLOTS]; /* by the low bits of the subject */
    struct {
        uint32_t subject, flags, zone_site, stack;
    } by_type[LP_TYPES_IN_FAMILY];
} lp_event_expectation;

/* A zeroed struct with the header's track and family set is empty. */
typedef struct lp_event_packer {
    lp_block_header header;
    lp_block_stats block_stats;
    size_t size; /* of the columns together; 0 while there are no events */
    lp_event_expectation expected;
    lp_buffer columns[LP_EVENT_COLUMNS];
    lp_dense_block *dense; /* in their place; `size` then says only whether it is full */
} lp_event_packer;

/* `time` stands in for the event's own, and must not be earlier than the last one. */
void lp_event_packer_add(lp_event_packer *events, const lapse_event *event, int64_t time);
/* Leaves the block in `packer`, or returns false if memory ran out. */
bool lp_pack_events(lp_event_packer *events, lp_packer *packer);
/* Starts the next block. */
void lp_event_packer_clear(lp_event_packer *events);
size_t lp_event_packer_memory(const lp_event_packer *events);
void lp_event_packer_free(lp_event_packer *events);

/* A zeroed struct can be started, and keeps its memory from one block to the next. */
typedef struct lp_event_unpacker {
    lp_block_header header;
    bool failed;
    lp_event_expectation expected;
    lp_input inputs[LP_EVENT_COLUMNS];
    lp_buffer columns[LP_EVENT_COLUMNS];
    lp_dense_block *dense;
} lp_event_unpacker;

/* Takes an intact block of LP_TYPE_EVENTS, which it does not need afterwards. */
void lp_event_unpacker_start(lp_event_unpacker *events, lp_unpacker *unpacker,
                             const uint8_t *bytes);
/* Passes over types that this release does not know. False at the end, or on finding the block
 * malformed, which sets `failed`. The text is valid until the next start. */
bool lp_event_unpacker_next(lp_event_unpacker *events, lapse_event *event);
size_t lp_event_unpacker_memory(const lp_event_unpacker *events);
void lp_event_unpacker_free(lp_event_unpacker *events);

bool lp_event_type_is_known(uint32_t type);

#endif
