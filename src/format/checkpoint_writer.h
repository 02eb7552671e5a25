/* A checkpoint is the index as it stands in memory, and where the definitions and warnings are: a
 * reader needs only the last one and the blocks after it. It is a run of parts, as many as it
 * takes, and a closing block that says where they start. */
#ifndef LAPSE_FORMAT_CHECKPOINT_WRITER_H
#define LAPSE_FORMAT_CHECKPOINT_WRITER_H

#include "index.h"
#include "output.h"

/* A zeroed struct with least_interval set is ready. */
typedef struct lp_checkpoint_writer {
    uint64_t least_interval; /* in bytes */
    uint64_t last_offset, last_size;
    uint64_t *definitions; /* the offsets of their blocks */
    size_t definition_count, definitions_capacity;
    lp_map warnings; /* lp_warning_key to the offset of the block that last gave it */
    lp_unpacker unpacker;
    lp_buffer records;
} lp_checkpoint_writer;

/* Takes note of an intact block of definitions or warnings. False if memory runs out. */
bool lp_checkpoint_add_standing(lp_checkpoint_writer *checkpoints, const uint8_t *block,
                                uint64_t offset);

/* Whether the file has grown enough for the next one to be a small share of it. */
bool lp_checkpoint_is_due(const lp_checkpoint_writer *checkpoints, const lp_block_output *output,
                          const lp_index *index);
/* If memory runs out, the closing block is left out, and readers ignore the parts. */
void lp_write_checkpoint(lp_checkpoint_writer *checkpoints, lp_block_output *output,
                         const lp_index *index);
void lp_checkpoint_writer_free(lp_checkpoint_writer *checkpoints);

#endif
