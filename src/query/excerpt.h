/* Shortening text for a list or a label. */
#ifndef LAPSE_QUERY_EXCERPT_H
#define LAPSE_QUERY_EXCERPT_H

#include <lapse/model.h>

/* At most the first `size` bytes, and no part of a UTF-8 character. */
static inline lapse_text lp_excerpt(lapse_text text, size_t size) {
    if (text.size <= size)
        return text;
    text.size = size;
    while (text.size && size - text.size < 3 && (text.bytes[text.size] & 0xc0) == 0x80)
        text.size--;
    return text;
}

#endif
