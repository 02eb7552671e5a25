#include "convert/json/repair.h"

#include "convert/json/numbers.h"

#include <ctype.h>
#include <stdlib.h>

/* As a place in the text: it takes more text to tell. */
#define BEYOND SIZE_MAX

enum {
    UNICODE_ESCAPE_SIZE = 6
};

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static bool ends_word(char c) {
    return lp_is_json_space(c) || is_one_of(c, "{}[],:\"");
}

static size_t after_space(lapse_text text, size_t at) {
    while (at < text.size && lp_is_json_space(text.bytes[at]))
        at++;
    return at < text.size ? at : BEYOND;
}

/* The unit of UTF-16 that a \uXXXX stands for, or -1. */
static long unit_at(lapse_text text, size_t at) {
    char digits[5] = "";
    if (at + UNICODE_ESCAPE_SIZE > text.size || memcmp(text.bytes + at, "\\u", 2) != 0)
        return -1;
    for (size_t i = 0; i < 4; i++)
        if (!isxdigit((unsigned char)(digits[i] = text.bytes[at + 2 + i])))
            return -1;
    return strtol(digits, NULL, 16);
}

/* Where the string that `text` starts with has its closing quote. If it is taken to be escaped and
 * proves not to be, 0. */
static size_t closing_quote(lapse_text text, bool is_escaped) {
    for (size_t at = 1; at < text.size; at++) {
        if (text.bytes[at] == '"') {
            size_t next = after_space(text, at + 1);
            if (next == BEYOND || is_one_of(text.bytes[next], ",:]}"))
                return next == BEYOND ? BEYOND : at;
            if (is_escaped)
                return 0;
        } else if (text.bytes[at] == '\\' && is_escaped && at + 1 < text.size) {
            if (text.bytes[at + 1] == 'u' && at + UNICODE_ESCAPE_SIZE > text.size)
                return BEYOND;
            if (!is_one_of(text.bytes[at + 1], "\"\\/bfnrt") && unit_at(text, at) < 0)
                return 0;
            at++;
        }
    }
    return BEYOND;
}

/* JavaScript writes one where it has cut a string in the middle of a character. */
static bool is_half_a_pair(lapse_text text, size_t at) {
    return (unit_at(text, at) & ~0x3ffL) == 0xd800 &&
           (unit_at(text, at + UNICODE_ESCAPE_SIZE) & ~0x3ffL) != 0xdc00;
}

static void put_string(lp_buffer *out, lapse_text inside, bool is_escaped) {
    lp_put_chars(out, "\"");
    for (size_t at = 0; at < inside.size; at++) {
        unsigned char c = (unsigned char)inside.bytes[at];
        if (c < ' ') {
            lp_put_format(out, "\\u%04x", c);
        } else if (c != '\\' && c != '"') {
            lp_put_bytes(out, &c, 1);
        } else if (!is_escaped) {
            lp_put_chars(out, c == '"' ? "\\\"" : "\\\\");
        } else if (is_half_a_pair(inside, at)) {
            lp_put_chars(out, "\\ufffd");
            at += UNICODE_ESCAPE_SIZE - 1;
        } else {
            lp_put_bytes(out, inside.bytes + at++, 2);
        }
    }
    lp_put_chars(out, "\"");
}

static size_t repair_string(lapse_text text, lp_buffer *out) {
    size_t escaped_end = closing_quote(text, true);
    size_t end = escaped_end ? escaped_end : closing_quote(text, false);
    if (end == BEYOND)
        return BEYOND;
    /* A key with a quote in it is a line that was cut short, and the start of the next. Ending it
     * at that quote leaves the fault for the parser to find. */
    if (!escaped_end && text.bytes[after_space(text, end + 1)] == ':')
        end = (size_t)((const char *)memchr(text.bytes + 1, '"', end) - text.bytes);
    put_string(out, (lapse_text){text.bytes + 1, end - 1}, escaped_end != 0);
    return end + 1;
}

/* Importers read numbers from strings too, so only plain whole ones need stay what they are. */
static bool becomes_string(lapse_text word) {
    static const char *const values[] = {"True", "False", "None", "(nil)"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (lp_text_compare(word, lp_text_of(values[i])) == 0)
            return true;
    size_t first = word.bytes[0] == '-', at = first;
    while (at < word.size && isdigit((unsigned char)word.bytes[at]))
        at++;
    const size_t longest_whole = 20;
    if (at == word.size && at <= longest_whole && (at <= first + 1 || word.bytes[first] != '0'))
        return false;
    return lp_parse_real(word, &(double){0});
}

static size_t repair_word(lapse_text text, lp_buffer *out) {
    lapse_text word = {text.bytes, 1};
    while (word.size < text.size && !ends_word(text.bytes[word.size]))
        word.size++;
    if (word.size == text.size)
        return BEYOND;
    if (becomes_string(word))
        put_string(out, word, false);
    else
        lp_put_bytes(out, word.bytes, word.size);
    return word.size;
}

size_t lp_json_repair(lapse_text text, lp_buffer *out, size_t most) {
    size_t at = 0;
    lp_buffer_clear(out);
    while (at < text.size && out->size < most) {
        lapse_text rest = {text.bytes + at, text.size - at};
        size_t size = 1;
        if (*rest.bytes == '"')
            size = repair_string(rest, out);
        else if (!ends_word(*rest.bytes))
            size = repair_word(rest, out);
        else
            lp_put_bytes(out, rest.bytes, 1);
        if (size == BEYOND)
            break;
        at += size;
    }
    return at;
}
