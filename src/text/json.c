#include "text/json.h"

#include "text/escape.h"
#include "text/units.h"

#include <math.h>

static void start_line(lp_json *json) {
    lp_put_bytes(&json->out, "\n", 1);
    lp_put_repeated(&json->out, "  ", json->depth);
}

static void start_value(lp_json *json, const char *key) {
    if (json->needs_comma)
        lp_put_bytes(&json->out, ",", 1);
    if (json->depth > 0 && json->depth <= json->line_depth)
        start_line(json);
    if (key) {
        lp_escape_json(&json->out, lp_text_of(key));
        lp_put_bytes(&json->out, ":", 1);
        if (json->line_depth)
            lp_put_bytes(&json->out, " ", 1);
    }
    json->needs_comma = true;
}

static void open_bracket(lp_json *json, const char *key, const char *bracket) {
    start_value(json, key);
    lp_put_bytes(&json->out, bracket, 1);
    json->depth++;
    json->needs_comma = false;
}

static void close_bracket(lp_json *json, const char *bracket) {
    json->depth--;
    if (json->needs_comma && json->depth < json->line_depth)
        start_line(json);
    lp_put_bytes(&json->out, bracket, 1);
    json->needs_comma = true;
}

void lp_json_begin_object(lp_json *json, const char *key) {
    open_bracket(json, key, "{");
}

void lp_json_end_object(lp_json *json) {
    close_bracket(json, "}");
}

void lp_json_begin_array(lp_json *json, const char *key) {
    open_bracket(json, key, "[");
}

void lp_json_end_array(lp_json *json) {
    close_bracket(json, "]");
}

void lp_json_break_line(lp_json *json) {
    if (json->needs_comma)
        lp_put_bytes(&json->out, ",", 1);
    lp_put_bytes(&json->out, "\n", 1);
    json->needs_comma = false;
}

void lp_json_raw(lp_json *json, const char *key, const char *value) {
    start_value(json, key);
    lp_put_chars(&json->out, value);
}

void lp_json_text(lp_json *json, const char *key, lapse_text text) {
    start_value(json, key);
    lp_escape_json(&json->out, text);
}

void lp_json_string(lp_json *json, const char *key, const char *text) {
    lp_json_text(json, key, lp_text_of(text));
}

#define MOST_INTEGER_BYTES 24 /* with a sign and a comma */

/* By hand, because exports write billions of these and printf would be most of their time. */
static inline uint8_t *write_digits(uint8_t *at, uint64_t magnitude, bool negative) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t count = 1;
    for (uint64_t next = 10; count < 20 && magnitude >= next; next *= 10)
        count++;
    *at = '-';
    uint8_t *first = at + negative, *digit = first + count;
    for (; magnitude >= 10; magnitude /= 100)
        memcpy(digit -= 2, pairs + 2 * (magnitude % 100), 2);
    if (digit > first)
        *first = (uint8_t)('0' + magnitude);
    return first + count;
}

static uint64_t magnitude_of(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static void write_integer(lp_json *json, const char *key, uint64_t magnitude, bool negative) {
    start_value(json, key);
    uint8_t *at = lp_buffer_room(&json->out, MOST_INTEGER_BYTES);
    if (at)
        json->out.size += (size_t)(write_digits(at, magnitude, negative) - at);
}

void lp_json_ints(lp_json *json, const int64_t *values, size_t count) {
    start_value(json, NULL);
    uint8_t *start = lp_buffer_room(&json->out, count * MOST_INTEGER_BYTES), *at = start;
    if (!start)
        return;
    for (size_t i = 0; i < count; i++) {
        at = write_digits(at, magnitude_of(values[i]), values[i] < 0);
        *at++ = ',';
    }
    json->out.size += (size_t)(at - start) - 1;
}

void lp_json_int(lp_json *json, const char *key, int64_t value) {
    write_integer(json, key, magnitude_of(value), value < 0);
}

void lp_json_uint(lp_json *json, const char *key, uint64_t value) {
    write_integer(json, key, value, false);
}

void lp_json_thousandths(lp_json *json, const char *key, int64_t value) {
    lp_json_int(json, key, value / 1000);
    int rest = (int)(value % 1000);
    char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                       (char)('0' + rest % 10)};
    if (rest)
        lp_put_bytes(&json->out, fraction, sizeof fraction);
}

void lp_json_real(lp_json *json, const char *key, double value) {
    lp_json_raw(json, key, isfinite(value) ? lp_real_label(value).text : "null");
}

void lp_json_bool(lp_json *json, const char *key, bool value) {
    lp_json_raw(json, key, value ? "true" : "false");
}

void lp_json_null(lp_json *json, const char *key) {
    lp_json_raw(json, key, "null");
}
