#include "files.h"

lapse_error refusal_of(const char *path) {
    lapse_error error;
    assert_null(lp_store_open(path, 0, &error));
    assert_null(strchr(error.text, '\n'));
    return error;
}

bool next_block(const lp_buffer *file, found_block *block) {
    block->offset = block->offset ? block->offset + block->header.size : LP_FILE_HEADER_SIZE;
    if (block->offset == file->size)
        return false;
    assert_int_not_equal(lp_block_size(file->bytes + block->offset), 0);
    block->header = lp_block_read_header(file->bytes + block->offset);
    return true;
}

size_t bytes_in_blocks(const lp_buffer *file, lp_block_type type) {
    size_t bytes = 0;
    for (found_block block = {0}; next_block(file, &block);)
        bytes += block.header.type == type ? block.header.size : 0;
    return bytes;
}

size_t count_blocks(const lp_buffer *file, lp_block_type type) {
    size_t count = 0;
    for (found_block block = {0}; next_block(file, &block);)
        count += block.header.type == type;
    return count;
}

int write_to_buffer(void *buffer, const void *bytes, size_t size) {
    lp_put_bytes(buffer, bytes, size);
    return 0;
}

void append_to_buffer(void *buffer, const lp_block *block) {
    lp_put_bytes(buffer, block->bytes, block->size);
}

const lapse_warning *find_warning(const lapse_trace *trace, const char *kind) {
    const lapse_warning *warning;
    for (size_t i = 0; (warning = lapse_trace_warning(trace, i)); i++)
        if (strcmp(warning->kind, kind) == 0)
            break;
    return warning;
}
