/* JSON as editors and shells save it: with a byte-order mark, or as UTF-16. */
#ifndef LAPSE_CONVERT_CHROME_ENCODING_H
#define LAPSE_CONVERT_CHROME_ENCODING_H

#include "text/text.h"

typedef struct lp_encoding {
    unsigned mark_size; /* of the byte-order mark */
    bool is_utf16, is_big_endian;
} lp_encoding;

lp_encoding lp_encoding_of(lapse_text head);
/* Whether a file that starts with these bytes could be JSON with an array or object in it. */
bool lp_looks_like_json(lapse_text head);

/* A piece of the file, after the mark, as text for a UTF-8 parser; `spare` may hold it. */
lapse_text lp_encoding_decode(lp_encoding encoding, lapse_text piece, lp_buffer *spare);
/* Where in the piece the byte at `offset` of the decoded text came from. */
size_t lp_encoding_offset(lp_encoding encoding, lapse_text piece, size_t offset);

#endif
