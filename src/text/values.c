#include "text/values.h"

#include "text/escape.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name, *array_name;
    unsigned width;
    bool is_signed;
} types[] = {[LAPSE_BOOL] = {"bool", "bool[]", 1, false},
             [LAPSE_CHAR] = {"char", "char[]", 1, true},
             [LAPSE_INT8] = {"int8", "int8[]", 1, true},
             [LAPSE_UINT8] = {"uint8", "uint8[]", 1, false},
             [LAPSE_INT16] = {"int16", "int16[]", 2, true},
             [LAPSE_UINT16] = {"uint16", "uint16[]", 2, false},
             [LAPSE_INT32] = {"int32", "int32[]", 4, true},
             [LAPSE_UINT32] = {"uint32", "uint32[]", 4, false},
             [LAPSE_INT64] = {"int64", "int64[]", 8, true},
             [LAPSE_UINT64] = {"uint64", "uint64[]", 8, false},
             [LAPSE_FLOAT] = {"float", "float[]", 4, true},
             [LAPSE_DOUBLE] = {"double", "double[]", 8, true},
             [LAPSE_STRING] = {"string", "string[]", 1, false}};

static bool is_real(unsigned type) {
    return type == LAPSE_FLOAT || type == LAPSE_DOUBLE;
}

static double real_of(uint64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

unsigned lp_value_width(unsigned type) {
    return types[type].width;
}

uint64_t lp_value_widen(unsigned type, const void *element) {
    uint8_t bytes[8] = {0};
    memcpy(bytes, element, types[type].width);
    uint64_t number = lp_read_u64(bytes);
    if (type == LAPSE_FLOAT) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)number}, sizeof narrow);
        memcpy(&number, &(double){narrow}, sizeof number);
        return number;
    }
    uint64_t sign = types[type].is_signed ? (uint64_t)1 << (8 * types[type].width - 1) : 0;
    return (number ^ sign) - sign;
}

void lp_value_narrow(unsigned type, uint64_t number, uint8_t *element) {
    if (type == LAPSE_FLOAT) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)real_of(number)}, sizeof bits);
        number = bits;
    }
    lp_write_fixed(element, number, types[type].width);
}

bool lp_value_integer(const lapse_event *event, int64_t *integer) {
    *integer = (int64_t)event->number;
    return event->flags < LAPSE_FLOAT && (event->flags != LAPSE_UINT64 || *integer >= 0);
}

bool lp_value_number(const lapse_event *event, double *number) {
    if (event->flags >= LAPSE_STRING)
        return false;
    *number = is_real(event->flags)           ? real_of(event->number)
              : types[event->flags].is_signed ? (double)(int64_t)event->number
                                              : (double)event->number;
    return true;
}

/* 0.1f is to read 0.1, not 0.10000000149011612. */
static double shortest_for_float(double value) {
    char digits[32];
    for (int precision = 6; precision < 10; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtof(digits, NULL) == (float)value)
            break;
    }
    return strtod(digits, NULL);
}

static void put_number(lp_buffer *out, unsigned type, uint64_t number) {
    if (type == LAPSE_BOOL)
        lp_put_chars(out, number ? "true" : "false");
    else if (type == LAPSE_FLOAT)
        lp_put_chars(out, lp_real_label(shortest_for_float(real_of(number))).text);
    else if (type == LAPSE_DOUBLE)
        lp_put_chars(out, lp_real_label(real_of(number)).text);
    else if (types[type].is_signed)
        lp_put_format(out, "%" PRId64, (int64_t)number);
    else
        lp_put_format(out, "%" PRIu64, number);
}

static void put_array(lp_buffer *out, unsigned type, lapse_text elements) {
    lp_put_chars(out, "[");
    for (size_t at = 0; at + types[type].width <= elements.size; at += types[type].width) {
        const char *element = elements.bytes + at;
        lp_put_chars(out, at ? ", " : "");
        if (type == LAPSE_STRING) {
            size_t size = strnlen(element, elements.size - at);
            lp_escape_json(out, (lapse_text){element, size});
            at += size;
        } else {
            put_number(out, type, lp_value_widen(type, element));
        }
    }
    lp_put_chars(out, "]");
}

void lp_value_format(lp_buffer *out, const lapse_event *event) {
    unsigned type = event->flags & ~LAPSE_VALUE_IS_ARRAY;
    if (type > LAPSE_STRING || event->flags == LAPSE_STRING)
        lp_put_bytes(out, event->text.bytes, event->text.size);
    else if (event->flags & LAPSE_VALUE_IS_ARRAY)
        put_array(out, type, event->text);
    else
        put_number(out, type, event->number);
}

const char *lp_value_type_name(uint32_t flags) {
    unsigned type = flags & ~LAPSE_VALUE_IS_ARRAY;
    if (type > LAPSE_STRING)
        return "unknown";
    return flags & LAPSE_VALUE_IS_ARRAY ? types[type].array_name : types[type].name;
}
