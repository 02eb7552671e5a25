#include "output.h"

#define OUTPUT_WRITE_SIZE (1u << 20)

static void output_write(lp_block_output *output, const uint8_t *bytes, size_t size) {
    if (size && !output->error)
        output->error = output->write(output->context, bytes, size);
}

int lp_output_flush(lp_block_output *output) {
    output_write(output, output->pending.bytes, output->pending.size);
    lp_buffer_clear(&output->pending);
    return output->error;
}

void lp_output_bytes(lp_block_output *output, const uint8_t *bytes, size_t size) {
    output->offset += size;
    if (output->pending.size + size > OUTPUT_WRITE_SIZE)
        lp_output_flush(output);
    if (size < OUTPUT_WRITE_SIZE && lp_buffer_room(&output->pending, size)) {
        lp_put_bytes(&output->pending, bytes, size);
    } else {
        lp_output_flush(output);
        output_write(output, bytes, size);
    }
}

bool lp_output_packed(lp_block_output *output, lp_block_header *header) {
    if (!lp_pack_finish(&output->packer, header))
        return false;
    lp_output_bytes(output, output->packer.block.bytes, output->packer.block.size);
    return true;
}

bool lp_output_plain(lp_block_output *output, lp_block_type type) {
    lp_block_header header;
    memset(&header, 0, sizeof header);
    header.type = (uint8_t)type;
    return lp_output_packed(output, &header);
}

void lp_output_free(lp_block_output *output) {
    lp_buffer_free(&output->pending);
    lp_packer_free(&output->packer);
}
