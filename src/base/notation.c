#include "notation.h"

#include <string.h>

typedef struct lp_unit {
    const char *name; /* lower case */
    uint64_t scale;
} lp_unit;

static bool is_decimal_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *past_blanks(const char *text) {
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return text;
}

/* Returns where the digits end, or null if there are none or too many. */
static const char *take_whole_number(const char *text, uint64_t *number) {
    if (!is_decimal_digit(*text))
        return NULL;
    for (*number = 0; is_decimal_digit(*text); text++) {
        if (*number > (uint64_t)INT64_MAX / 10)
            return NULL;
        *number = *number * 10 + (uint64_t)(*text - '0');
    }
    return text;
}

static bool is_unit(const char *text, const char *unit) {
    for (; *unit; text++, unit++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *unit)
            return false;
    return *past_blanks(text) == '\0';
}

static bool parse_with_unit(const char *text, const lp_unit *units, uint64_t *result) {
    uint64_t whole = 0;
    double fraction = 0;
    text = past_blanks(text);
    if (!(text[0] == '.' && is_decimal_digit(text[1])))
        text = take_whole_number(text, &whole);
    if (!text)
        return false;
    if (*text == '.') {
        double place = 1;
        while (is_decimal_digit(*++text)) {
            place /= 10;
            fraction += (*text - '0') * place;
        }
    }
    text = past_blanks(text);
    *result = 0;
    if (whole == 0 && fraction <= 0 && *text == '\0')
        return true;
    for (; units->name; units++) {
        if (is_unit(text, units->name) && whole < (uint64_t)INT64_MAX / units->scale) {
            *result = whole * units->scale + (uint64_t)(fraction * (double)units->scale + 0.4999);
            return true;
        }
    }
    return false;
}

bool lp_parse_duration(const char *text, int64_t *ns) {
    /* Both the micro sign and the Greek mu. */
    static const lp_unit units[] = {
        {"ns", 1},       {"us", 1000},      {"\xc2\xb5s", 1000},  {"\xce\xbcs", 1000},
        {"ms", 1000000}, {"s", 1000000000}, {"min", 60000000000}, {"h", 3600000000000},
        {NULL, 0}};
    uint64_t value;
    if (!parse_with_unit(text, units, &value))
        return false;
    *ns = (int64_t)value;
    return true;
}

bool lp_parse_size(const char *text, uint64_t *bytes) {
    static const lp_unit units[] = {{"", 1},         {"b", 1},         {"k", 1 << 10},
                                    {"kb", 1 << 10}, {"kib", 1 << 10}, {"m", 1 << 20},
                                    {"mb", 1 << 20}, {"mib", 1 << 20}, {"g", 1 << 30},
                                    {"gb", 1 << 30}, {"gib", 1 << 30}, {NULL, 0}};
    return parse_with_unit(text, units, bytes);
}

bool lp_parse_count(const char *text, uint64_t *count) {
    text = take_whole_number(past_blanks(text), count);
    return text && *past_blanks(text) == '\0';
}

bool lp_parse_range(const char *text, uint64_t *first, uint64_t *last) {
    if (lp_parse_count(text, first)) {
        *last = *first;
        return true;
    }
    *first = 0;
    *last = UINT64_MAX;
    text = past_blanks(text);
    bool has_first = *text != ':';
    if (has_first)
        text = take_whole_number(text, first);
    if (!text || *text != ':')
        return false;
    if (*past_blanks(text + 1) == '\0')
        return has_first;
    return lp_parse_count(text + 1, last) && *first <= *last;
}

bool lp_pattern_is_valid(const char *pattern) {
    if (!pattern || !*pattern)
        return false;
    for (; *pattern; pattern++)
        if (*pattern == '\\' && *++pattern == '\0')
            return false;
    return true;
}

/* A mismatch only ever needs to go back to the last star, so the cost is at most quadratic. */
bool lp_pattern_matches(const char *pattern, const char *name, size_t name_size) {
    const char *after_star = NULL;
    size_t at = 0, star_end = 0;
    while (at < name_size) {
        const char *literal = pattern + (*pattern == '\\');
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = at;
        } else if (*pattern == '?') {
            pattern++;
            do
                at++;
            while (at < name_size && ((unsigned char)name[at] & 0xc0) == 0x80);
        } else if (*literal && *literal == name[at]) {
            pattern = literal + 1;
            at++;
        } else if (after_star) {
            pattern = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
