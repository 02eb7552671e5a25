#include "text/escape.h"

typedef enum target {
    TO_UTF8,
    TO_JSON,
    TO_TERMINAL,
    TO_MARKDOWN,
    TO_CSV
} target;

size_t lp_utf8_decode(lapse_text text, uint32_t *character) {
    static const uint32_t smallest_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > text.size)
        return 0;
    uint32_t code = bytes[0] & (0x7fu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    if (code < smallest_of_size[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *character = code;
    return size;
}

static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static bool is_one_of(uint32_t c, const char *set) {
    return c != 0 && c < 0x80 && strchr(set, (int)c);
}

static bool needs_escape(uint32_t c, target to) {
    switch (to) {
    case TO_JSON:
        return c == '"' || c == '\\' || is_control(c);
    case TO_TERMINAL:
        return is_control(c);
    case TO_MARKDOWN:
        return is_one_of(c, "\\`*_[]<>|&~$@#") || is_control(c);
    case TO_CSV:
        return c == '"' || (is_control(c) && !is_one_of(c, "\t\n\r"));
    default:
        return false;
    }
}

static void append_escape(lp_buffer *out, uint32_t c, target to) {
    if (c == '"' && to == TO_CSV)
        lp_put_chars(out, "\"\"");
    else if (!is_control(c))
        lp_put_format(out, "\\%c", (int)c);
    else if (is_one_of(c, "\t\n\r"))
        lp_put_chars(out, c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\r");
    else if (c < 0x80 && to != TO_JSON)
        lp_put_format(out, "\\x%02x", c);
    else
        lp_put_format(out, "\\u%04x", c);
}

static void escape(lp_buffer *out, lapse_text text, target to) {
    size_t copied = 0;
    for (size_t at = 0; at < text.size;) {
        uint32_t c;
        size_t size = lp_utf8_decode((lapse_text){text.bytes + at, text.size - at}, &c);
        if (size && !needs_escape(c, to)) {
            at += size;
            continue;
        }
        lp_put_bytes(out, text.bytes + copied, at - copied);
        if (size)
            append_escape(out, c, to);
        else
            lp_put_format(out, "%sx%02x", to == TO_JSON ? "\\\\" : "\\", c);
        at += size ? size : 1;
        copied = at;
    }
    if (copied < text.size)
        lp_put_bytes(out, text.bytes + copied, text.size - copied);
}

void lp_escape_utf8(lp_buffer *out, lapse_text text) {
    escape(out, text, TO_UTF8);
}

/* Keys and most names are plain ASCII, and an export writes billions of them. */
void lp_escape_json(lp_buffer *out, lapse_text text) {
    uint8_t *at = lp_buffer_room(out, text.size + 2);
    if (!at)
        return;
    *at++ = '"';
    size_t plain = 0;
    for (uint8_t c; plain < text.size && (c = (uint8_t)text.bytes[plain]) >= 0x20 && c < 0x7f &&
                    c != '"' && c != '\\';)
        at[plain++] = c;
    at[plain] = '"';
    out->size += 1 + plain + (plain == text.size);
    if (plain < text.size) {
        escape(out, (lapse_text){text.bytes + plain, text.size - plain}, TO_JSON);
        lp_put_bytes(out, "\"", 1);
    }
}

void lp_escape_terminal(lp_buffer *out, lapse_text text) {
    escape(out, text, TO_TERMINAL);
}

void lp_escape_markdown(lp_buffer *out, lapse_text text) {
    escape(out, text, TO_MARKDOWN);
}

static bool looks_like_formula(lapse_text text) {
    size_t at = 0;
    while (at < text.size && is_one_of((unsigned char)text.bytes[at], "' \t\r\n"))
        at++;
    return at < text.size && is_one_of((unsigned char)text.bytes[at], "=+-@");
}

void lp_escape_csv(lp_buffer *out, lapse_text text) {
    /* Semicolons and tabs are quoted too: some spreadsheets split on them. */
    lp_escape_field(out, text, ",;\t");
}

void lp_escape_field(lp_buffer *out, lapse_text text, const char *separators) {
    bool quoted = false;
    for (size_t i = 0; i < text.size && !quoted; i++)
        quoted = is_one_of((unsigned char)text.bytes[i], "\"\r\n") ||
                 is_one_of((unsigned char)text.bytes[i], separators);
    lp_put_chars(out, quoted ? "\"" : "");
    lp_put_chars(out, looks_like_formula(text) ? "'" : "");
    escape(out, text, TO_CSV);
    lp_put_chars(out, quoted ? "\"" : "");
}
