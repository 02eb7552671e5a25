/* Cutting text that is past a limit, so that the cut shows. */
#ifndef LAPSE_BASE_CUT_TEXT_H
#define LAPSE_BASE_CUT_TEXT_H

#include "bytes.h"

#include "../../include/lapse/base.h"

#define LP_CUT_MARK "[cut]"
#define LP_CUT_MARK_SIZE 5

/* How many bytes to keep: all of them if they fit, or if they were already cut to this limit. */
static inline size_t lp_text_kept(const char *text, size_t size, size_t limit) {
    bool already_cut = size > limit && size <= limit + LP_CUT_MARK_SIZE &&
                       memcmp(text + size - LP_CUT_MARK_SIZE, LP_CUT_MARK, LP_CUT_MARK_SIZE) == 0;
    return size <= limit || already_cut ? size : limit;
}

/* Appends the text, cut if need be, and returns the size that it took. */
static inline size_t lp_put_text(lp_buffer *buffer, const char *text, size_t size, size_t limit) {
    size_t kept = lp_text_kept(text, size, limit);
    lp_put_bytes(buffer, text, kept);
    if (kept == size)
        return size;
    lp_put_bytes(buffer, LP_CUT_MARK, LP_CUT_MARK_SIZE);
    return kept + LP_CUT_MARK_SIZE;
}

/* The strings of definitions and warnings end in a NUL, so that they can be used in place. */
static inline void lp_put_c_string(lp_buffer *buffer, const char *string) {
    if (string)
        lp_put_text(buffer, string, strlen(string), LAPSE_MAX_NAME);
    lp_put_bytes(buffer, "", 1);
}

static inline const char *lp_get_c_string(lp_input *input) {
    const uint8_t *end = input->left ? (const uint8_t *)memchr(input->at, 0, input->left) : NULL;
    if (!end) {
        lp_input_fail(input);
        return "";
    }
    return (const char *)lp_get_bytes(input, (size_t)(end - input->at) + 1).at;
}

#endif
