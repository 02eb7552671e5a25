/* JSON has characters beyond ASCII only in strings, where \uXXXX means just what one unit of UTF-16
 * does. So each unit is decoded by itself, and a piece may end anywhere. */
#include "convert/chrome/encoding.h"

enum {
    ESCAPE_SIZE = 6
};

static bool starts_with(lapse_text text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

lp_encoding lp_encoding_of(lapse_text head) {
    if (starts_with(head, "\xef\xbb\xbf"))
        return (lp_encoding){3, false, false};
    if (starts_with(head, "\xff\xfe") || starts_with(head, "\xfe\xff"))
        return (lp_encoding){2, true, head.bytes[0] == '\xfe'};
    bool is_utf16 = head.size >= 2 && !head.bytes[0] != !head.bytes[1];
    return (lp_encoding){0, is_utf16, is_utf16 && !head.bytes[0]};
}

static unsigned unit_at(lp_encoding encoding, lapse_text piece, size_t at) {
    const uint8_t *bytes = (const uint8_t *)piece.bytes + at;
    if (!encoding.is_utf16)
        return bytes[0];
    return (unsigned)bytes[!encoding.is_big_endian] << 8 | bytes[encoding.is_big_endian];
}

bool lp_looks_like_json(lapse_text head) {
    lp_encoding encoding = lp_encoding_of(head);
    size_t width = encoding.is_utf16 ? 2 : 1;
    for (size_t at = encoding.mark_size; at + width <= head.size; at += width) {
        unsigned unit = unit_at(encoding, head, at);
        if (unit != ' ' && unit != '\t' && unit != '\r' && unit != '\n')
            return unit == '[' || unit == '{';
    }
    return true;
}

lapse_text lp_encoding_decode(lp_encoding encoding, lapse_text piece, lp_buffer *spare) {
    if (!encoding.is_utf16)
        return piece;
    lp_buffer_clear(spare);
    for (size_t at = 0; at + 2 <= piece.size; at += 2) {
        unsigned unit = unit_at(encoding, piece, at);
        if (unit < 0x80)
            lp_put_bytes(spare, &(char){(char)unit}, 1);
        else
            lp_put_format(spare, "\\u%04x", unit);
    }
    return lp_buffer_text(spare);
}

size_t lp_encoding_offset(lp_encoding encoding, lapse_text piece, size_t offset) {
    if (!encoding.is_utf16)
        return offset;
    size_t at = 0;
    for (size_t decoded = 0; decoded < offset && at + 2 <= piece.size; at += 2)
        decoded += unit_at(encoding, piece, at) < 0x80 ? 1 : ESCAPE_SIZE;
    return at;
}
