/* Growable memory, and reading and writing the format's numbers in it.
 *
 * Failure is sticky in both directions: a buffer that could not grow, or an input that ran out,
 * ignores further calls, so a caller checks once at the end. Fixed-width numbers are little-endian;
 * a varint has seven bits a byte, lowest first; signed varints are zigzagged. */
#ifndef LAPSE_BASE_BYTES_H
#define LAPSE_BASE_BYTES_H

#include "allocation.h"
#include "compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LP_MAX_VARINT 10

#define LP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* If it is set, arrays, buffers and maps ask it before they grow. See store/budget.h. */
extern bool (*lp_growth_guard)(size_t bytes);
/* False, with errno set, if the guard refuses. */
bool lp_may_grow_by(size_t bytes);

/* Makes room for `count` elements in a malloc'ed array, at least doubling it when it grows.
 * `array_address` is the address of the pointer. False, with nothing changed, if memory ran out. */
bool lp_grow_array(void *array_address, size_t *capacity, size_t count, size_t element_size);
#define LP_RESERVE(array, capacity, count) \
    ((count) <= (capacity) || lp_grow_array((void *)&(array), &(capacity), count, sizeof *(array)))

/* A zeroed struct is empty. */
typedef struct lp_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
} lp_buffer;

bool lp_buffer_grow(lp_buffer *buffer, size_t more);
void lp_buffer_free(lp_buffer *buffer);

static inline void lp_buffer_clear(lp_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

/* Where up to `more` bytes may be written, or null. The caller then adds to `size`. */
static inline uint8_t *lp_buffer_room(lp_buffer *buffer, size_t more) {
    if (buffer->failed ||
        (more >= buffer->capacity - buffer->size && !lp_buffer_grow(buffer, more)))
        return NULL;
    return buffer->bytes + buffer->size;
}

static inline uint64_t lp_zigzag(int64_t value) {
    return ((uint64_t)value << 1) ^ (0 - ((uint64_t)value >> 63));
}

static inline int64_t lp_unzigzag(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Sums and differences of numbers that a file supplied wrap round, which is defined. */
static inline int64_t lp_wrapping_add(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t lp_wrapping_subtract(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline uint64_t lp_bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double lp_double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Returns the end of what it wrote. */
static inline uint8_t *lp_write_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline void lp_write_fixed(uint8_t *at, uint64_t value, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        at[i] = (uint8_t)(value >> (8 * i));
}

static inline uint32_t lp_read_u32(const uint8_t *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t lp_read_u64(const uint8_t *at) {
    return lp_read_u32(at) | (uint64_t)lp_read_u32(at + 4) << 32;
}

static inline void lp_put_bytes(lp_buffer *buffer, const void *bytes, size_t size) {
    uint8_t *at = size ? lp_buffer_room(buffer, size) : NULL;
    if (at) {
        memcpy(at, bytes, size);
        buffer->size += size;
    }
}

static inline void lp_put_varint(lp_buffer *buffer, uint64_t value) {
    uint8_t *at = lp_buffer_room(buffer, LP_MAX_VARINT);
    if (at)
        buffer->size += (size_t)(lp_write_varint(at, value) - at);
}

static inline void lp_put_signed(lp_buffer *buffer, int64_t value) {
    lp_put_varint(buffer, lp_zigzag(value));
}

/* A varint size, then the bytes. */
static inline void lp_put_string(lp_buffer *buffer, const void *bytes, size_t size) {
    lp_put_varint(buffer, size);
    lp_put_bytes(buffer, bytes, size);
}

/* Bytes being read. Past the end, everything reads as zero and `failed` is set. */
typedef struct lp_input {
    const uint8_t *at;
    size_t left;
    bool failed;
} lp_input;

static inline lp_input lp_input_of(const void *bytes, size_t size) {
    lp_input input = {(const uint8_t *)bytes, size, false};
    return input;
}

static inline void lp_input_fail(lp_input *input) {
    input->left = 0;
    input->failed = true;
}

static inline uint64_t lp_get_varint(lp_input *input) {
    uint64_t value = 0;
    for (unsigned shift = 0; input->left && shift < 64; shift += 7) {
        uint8_t byte = *input->at++;
        input->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    lp_input_fail(input);
    return 0;
}

static inline int64_t lp_get_signed(lp_input *input) {
    return lp_unzigzag(lp_get_varint(input));
}

/* A varint that fails the input if it is above `most`. */
static inline uint64_t lp_get_at_most(lp_input *input, uint64_t most) {
    uint64_t value = lp_get_varint(input);
    if (value <= most)
        return value;
    lp_input_fail(input);
    return 0;
}

static inline uint32_t lp_get_u32(lp_input *input) {
    return (uint32_t)lp_get_at_most(input, UINT32_MAX);
}

/* The next `size` bytes as an input of their own, which is empty if there are not that many. */
static inline lp_input lp_get_bytes(lp_input *input, uint64_t size) {
    if (size > input->left)
        lp_input_fail(input);
    lp_input part = {input->at, input->failed ? 0 : (size_t)size, input->failed};
    if (part.left) {
        input->at += part.left;
        input->left -= part.left;
    }
    return part;
}

/* A little-endian number of up to eight bytes. */
static inline uint64_t lp_get_unsigned(lp_input *input, size_t width) {
    lp_input bytes = lp_get_bytes(input, width);
    uint64_t value = 0;
    while (bytes.left)
        value = value << 8 | bytes.at[--bytes.left];
    return value;
}

static inline lp_input lp_get_string(lp_input *input) {
    return lp_get_bytes(input, lp_get_varint(input));
}

#endif
