/* Rewrites what printf and Python make of JSON as real JSON, and leaves the meaning of that alone.
 *
 * A string that cannot be read as it stands was not escaped by its producer. It then ends at the
 * first quote that a comma, a colon or a closing bracket follows, and its backslashes and other
 * quotes stand for themselves. Control characters always do. Words such as inf, -nan, 0x1f and None
 * become strings. */
#ifndef LAPSE_CONVERT_JSON_REPAIR_H
#define LAPSE_CONVERT_JSON_REPAIR_H

#include "text/text.h"

/* Fills `out` a token at a time, until it has `most` bytes or the next token might go on beyond
 * `text`. Returns how much of `text` that took. */
size_t lp_json_repair(lapse_text text, lp_buffer *out, size_t most);

static inline bool lp_is_json_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

#endif
