/* Trace files as bytes, for tests that take them apart. Any failure fails the test. */
#ifndef LAPSE_TESTS_STORE_FILES_H
#define LAPSE_TESTS_STORE_FILES_H

#include "support/files.h"
#include "testing.h"

/* Why it does not open. */
lapse_error refusal_of(const char *path);

typedef struct found_block {
    size_t offset;
    lp_block_header header;
} found_block;

/* Steps through an intact file, starting from a zeroed struct. False at the end. */
bool next_block(const lp_buffer *file, found_block *block);
size_t bytes_in_blocks(const lp_buffer *file, lp_block_type type);
size_t count_blocks(const lp_buffer *file, lp_block_type type);

/* An lp_write_function and an lp_block_sink whose context is an lp_buffer. */
int write_to_buffer(void *buffer, const void *bytes, size_t size);
void append_to_buffer(void *buffer, const lp_block *block);

/* The first of a kind, or null. */
const lapse_warning *find_warning(const lapse_trace *trace, const char *kind);

#endif
