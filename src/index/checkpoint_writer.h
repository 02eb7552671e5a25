/* A checkpoint is the index as it stands in memory, and where the definitions and warnings are: a
 * reader needs only the last one and the blocks after it. It is a run of parts, as many as it
 * takes, and a closing block that says where they start.
 *
 * So that tracks can come and go for ever, the streams of those that ended or fell silent are put
 * on a retired-stream index from time to time: a part that is written once, and that all later
 * checkpoints refer to. */
#ifndef LAPSE_INDEX_CHECKPOINT_WRITER_H
#define LAPSE_INDEX_CHECKPOINT_WRITER_H

#include "node_writer.h"

/* A zeroed struct with least_interval set is ready. */
typedef struct lp_checkpoint_writer {
    uint64_t least_interval; /* in bytes */
    uint64_t last_offset, last_size;
    uint64_t *offsets; /* of the retired-stream indexes, and then of the blocks of definitions since
                          the last */
    size_t retired_index_count, offset_count, offsets_capacity;
    size_t streams_after_retiring;
    lp_map warnings; /* lp_warning_key to the offset of the block that last gave it */
    lp_unpacker unpacker;
    lp_buffer records;
} lp_checkpoint_writer;

/* Takes note of an intact block of definitions or warnings. False if memory runs out. */
bool lp_checkpoint_add_metadata(lp_checkpoint_writer *checkpoints, const uint8_t *block,
                                uint64_t offset);

/* Call after each leaf, with its time. False if memory ran out. */
bool lp_retire_ended_streams(lp_checkpoint_writer *checkpoints, lp_block_output *output,
                             lp_index *index, lp_node_writer *nodes, int64_t time);

/* Whether the file has grown enough for the next one to be a small share of it. */
bool lp_checkpoint_is_due(const lp_checkpoint_writer *checkpoints, const lp_block_output *output,
                          const lp_index *index);
/* If memory runs out, the closing block is left out, and readers ignore the parts. */
void lp_write_checkpoint(lp_checkpoint_writer *checkpoints, lp_block_output *output,
                         const lp_index *index);
void lp_checkpoint_writer_free(lp_checkpoint_writer *checkpoints);

#endif
