/* Protobuf's wire format, read in place. Perfetto's schema has hundreds of messages, of which a few
 * fields are wanted, so they are looked up by number and no code is generated. */
#ifndef LAPSE_CONVERT_PERFETTO_PROTOBUF_H
#define LAPSE_CONVERT_PERFETTO_PROTOBUF_H

#include "base/bytes.h"

#include <lapse/model.h>

enum {
    LP_WIRE_VARINT = 0,
    LP_WIRE_FIXED64 = 1,
    LP_WIRE_SIZED = 2,
    LP_WIRE_FIXED32 = 5
};

typedef struct lp_wire_field {
    uint64_t value;       /* a number, or else a size */
    const uint8_t *bytes; /* null for a number */
} lp_wire_field;

/* Returns the next field's number; or 0 at the end, or with the input failed. */
static inline uint64_t lp_next_field(lp_input *input, lp_wire_field *field) {
    const uint64_t tag = input->left ? lp_get_varint(input) : 0, type = tag & 7;
    *field = (lp_wire_field){0};
    if (type == LP_WIRE_SIZED) {
        const lp_input content = lp_get_string(input);
        *field = (lp_wire_field){content.left, content.at};
    } else if (type == LP_WIRE_FIXED64 || type == LP_WIRE_FIXED32) {
        field->value = lp_get_unsigned(input, type == LP_WIRE_FIXED64 ? 8 : 4);
    } else if (type == LP_WIRE_VARINT && tag) {
        field->value = lp_get_varint(input);
    }
    if (tag ? tag < 8 || type == 3 || type == 4 || type > LP_WIRE_FIXED32 : input->left > 0)
        lp_input_fail(input);
    return input->failed ? 0 : tag >> 3;
}

static inline lp_input lp_content_of(lp_wire_field field) {
    return lp_input_of(field.bytes ? field.bytes : (const uint8_t *)"",
                       field.bytes ? (size_t)field.value : 0);
}

/* Moves past the next message of a repeated field. False at the end. */
static inline bool lp_next_of(lp_input *rest, unsigned number, lp_input *content) {
    lp_wire_field field;
    for (uint64_t found; (found = lp_next_field(rest, &field));)
        if (found == number) {
            *content = lp_content_of(field);
            return true;
        }
    return false;
}

/* The numbers of a repeated field, which may be packed. */
typedef struct lp_numbers {
    lp_input rest;
    unsigned number;
    bool is_fixed64;
    lp_input packed;
} lp_numbers;

static inline bool lp_next_number(lp_numbers *list, uint64_t *value) {
    while (!list->packed.left) {
        lp_wire_field field;
        const uint64_t found = lp_next_field(&list->rest, &field);
        if (!found)
            return false;
        if (found != list->number)
            continue;
        *value = field.value;
        if (!field.bytes)
            return true;
        list->packed = lp_content_of(field);
    }
    *value = list->is_fixed64 ? lp_get_unsigned(&list->packed, 8) : lp_get_varint(&list->packed);
    return !list->packed.failed;
}

#define LP_MOST_FIELDS 192

/* The last of each field with a low number. One that is missing reads as zero, or empty. */
typedef struct lp_message {
    lp_input whole;
    uint64_t present[LP_MOST_FIELDS / 64];
    lp_wire_field fields[LP_MOST_FIELDS];
} lp_message;

/* False if it is malformed. It then has the fields before the fault. */
static inline bool lp_read_message(lp_message *message, lp_input input) {
    message->whole = input;
    memset(message->present, 0, sizeof message->present);
    lp_wire_field field;
    for (uint64_t number; (number = lp_next_field(&input, &field));)
        if (number < LP_MOST_FIELDS) {
            message->present[number / 64] |= (uint64_t)1 << number % 64;
            message->fields[number] = field;
        }
    return !input.failed;
}

static inline bool lp_has(const lp_message *message, unsigned number) {
    return message->present[number / 64] >> number % 64 & 1;
}

static inline uint64_t lp_number_in(const lp_message *message, unsigned number) {
    return lp_has(message, number) && !message->fields[number].bytes ? message->fields[number].value
                                                                     : 0;
}

static inline lp_input lp_content_in(const lp_message *message, unsigned number) {
    return lp_content_of(lp_has(message, number) ? message->fields[number] : (lp_wire_field){0});
}

static inline lapse_text lp_text_in(const lp_message *message, unsigned number) {
    const lp_input content = lp_content_in(message, number);
    return (lapse_text){(const char *)content.at, content.left};
}

static inline lp_numbers lp_numbers_in(const lp_message *message, unsigned number,
                                       bool is_fixed64) {
    return (lp_numbers){lp_has(message, number) ? message->whole : lp_input_of("", 0), number,
                        is_fixed64, lp_input_of("", 0)};
}

#endif
