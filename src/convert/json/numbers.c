#include "convert/json/numbers.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool take_sign(const char **at, const char *end) {
    bool negative = *at < end && **at == '-';
    if (*at < end && (**at == '-' || **at == '+'))
        ++*at;
    return negative;
}

/* Nearly every number is a few digits, perhaps with a point, that need no rounding. */
static bool parse_plain(lapse_text text, int decimals, int64_t *value) {
    if (text.size == 0 || text.size > 20)
        return false;
    uint64_t digits = 0;
    size_t i = 0;
    for (; i < text.size && is_digit(text.bytes[i]); i++)
        digits = digits * 10 + (uint64_t)(text.bytes[i] - '0');
    if (i == 0 || i + (size_t)decimals > 19)
        return false;
    if (i < text.size && text.bytes[i] == '.')
        for (i++; i < text.size && decimals > 0 && is_digit(text.bytes[i]); i++, decimals--)
            digits = digits * 10 + (uint64_t)(text.bytes[i] - '0');
    for (; decimals > 0; decimals--)
        digits *= 10;
    *value = (int64_t)digits;
    return i == text.size && digits <= INT64_MAX;
}

static bool parse_any(lapse_text text, int decimals, int64_t *value, bool *exact) {
    const char *at = text.bytes, *end = at + text.size;
    while (at < end && *at == ' ')
        at++;
    while (at < end && end[-1] == ' ')
        end--;
    bool negative = take_sign(&at, end);
    const char *first = at, *point = NULL;
    for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++)
        if (*at == '.')
            point = at;
    const char *last = at;
    if (last - first == (point != NULL))
        return false;

    long exponent = 0;
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        bool exponent_is_negative = take_sign(&at, end);
        if (at == end)
            return false;
        for (; at < end && is_digit(*at); at++)
            exponent = exponent < 1000 ? exponent * 10 + (*at - '0') : exponent;
        exponent = exponent_is_negative ? -exponent : exponent;
    }
    if (at != end)
        return false;

    long digits_to_keep = ((point ? point : last) - first) + exponent + decimals;
    int64_t result = 0;
    bool round_up = false;
    for (at = first; at < last || digits_to_keep > 0; at += at < last) {
        if (at == point)
            continue;
        int digit = at < last ? *at - '0' : 0;
        if (digits_to_keep <= 0) {
            round_up |= digits_to_keep == 0 && digit >= 5;
            *exact &= digit == 0;
        } else if (__builtin_mul_overflow(result, 10, &result) ||
                   __builtin_add_overflow(result, digit, &result)) {
            return false;
        }
        digits_to_keep--;
    }
    if (__builtin_add_overflow(result, (int)round_up, &result))
        return false;
    *value = negative ? -result : result;
    return true;
}

bool lp_parse_scaled(lapse_text text, int decimals, int64_t *value) {
    bool exact = true;
    return parse_plain(text, decimals, value) || parse_any(text, decimals, value, &exact);
}

bool lp_parse_whole(lapse_text text, int64_t *value) {
    bool exact = true;
    return parse_plain(text, 0, value) || (parse_any(text, 0, value, &exact) && exact);
}

bool lp_parse_id(lapse_text text, uint64_t *value) {
    int64_t whole;
    if (lp_parse_whole(text, &whole)) {
        *value = (uint64_t)whole;
        return true;
    }
    bool hexadecimal = text.size > 2 && text.bytes[0] == '0' && (text.bytes[1] | 32) == 'x';
    *value = 0;
    for (size_t i = hexadecimal ? 2 : 0; i < text.size; i++) {
        char c = text.bytes[i], letter = (char)(c | 32);
        if (!is_digit(c) && !(hexadecimal && letter >= 'a' && letter <= 'f'))
            return false;
        if (__builtin_mul_overflow(*value, hexadecimal ? 16U : 10U, value) ||
            __builtin_add_overflow(*value, is_digit(c) ? c - '0' : letter - 'a' + 10, value))
            return false;
    }
    return text.size > 0;
}

bool lp_parse_real(lapse_text text, double *value) {
    char chars[400], *end;
    if (text.size == 0 || text.size >= sizeof chars)
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    memcpy(chars, text.bytes, text.size);
    chars[text.size] = 0;
    *value = strtod_l(chars, &end, plain);
    freelocale(plain);
    return end == chars + text.size;
}
