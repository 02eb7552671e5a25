#include "files.h"

#include <unistd.h>

lp_buffer read_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    assert_non_null(file);
    lp_buffer bytes = {0};
    uint8_t piece[1 << 16];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        lp_put_bytes(&bytes, piece, size);
    assert_false(bytes.failed || fclose(file));
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size) {
    /* Truncating a file that has data makes some file systems wait for the disk. */
    unlink(path);
    FILE *file = fopen(path, "wbe");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

lapse_trace *open_trace(const char *path, unsigned flags) {
    lapse_error error;
    lapse_trace *trace = lp_store_open(path, flags, &error);
    if (!trace)
        fail_msg("%s", error.text);
    return trace;
}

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
