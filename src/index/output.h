/* The end of a file being written: it buffers, knows the offset, and remembers the first failure.
 * The parts of the writer all append their blocks through it. */
#ifndef LAPSE_INDEX_OUTPUT_H
#define LAPSE_INDEX_OUTPUT_H

#include "../format/sections.h"
#include "writer.h"

typedef struct lp_block_output {
    lp_write_function *write;
    void *context;
    int error;
    uint64_t offset; /* where the next block goes */
    lp_buffer pending;
    lp_packer packer; /* for the blocks of the index */
} lp_block_output;

void lp_output_bytes(lp_block_output *output, const uint8_t *bytes, size_t size);
/* Finishes the block in output->packer and appends it. False if memory ran out, and then nothing
 * is appended. The second form is for a block with no track and no times. */
bool lp_output_packed(lp_block_output *output, lp_block_header *header);
bool lp_output_plain(lp_block_output *output, lp_block_type type);
int lp_output_flush(lp_block_output *output);
void lp_output_free(lp_block_output *output);

#endif
