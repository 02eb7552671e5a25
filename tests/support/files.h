/* Whole files. Any failure fails the test. */
#ifndef LAPSE_TESTS_SUPPORT_FILES_H
#define LAPSE_TESTS_SUPPORT_FILES_H

#include "store/store.h"
#include "support/test.h"

static inline void write_bytes(const char *path, const void *bytes, size_t size) {
    (void)remove(path); /* truncating makes some file systems wait for the disk */
    FILE *file = fopen(path, "wbe");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void write_file(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

static inline lp_buffer read_bytes(const char *path) {
    FILE *file = fopen(path, "rbe");
    assert_non_null(file);
    lp_buffer bytes = {0};
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        lp_put_bytes(&bytes, piece, size);
    assert_false(fclose(file) || bytes.failed);
    return bytes;
}

static inline lapse_trace *open_with(__typeof__(lapse_trace_open) *opener, const char *path,
                                     unsigned flags) {
    lapse_error error;
    lapse_trace *trace = opener(path, flags, &error);
    if (!trace)
        fail_msg("%s", error.text);
    return trace;
}

/* The first also imports other formats. */
#define open_trace(path) open_with(lapse_trace_open, path, LAPSE_OPEN_VERIFY)
#define open_store(path, flags) open_with(lp_store_open, path, flags)

#endif
