/* Building and comparing text. It is built in an lp_buffer, whose failure is sticky. */
#ifndef LAPSE_TEXT_TEXT_H
#define LAPSE_TEXT_TEXT_H

#include "base/bytes.h"

#include <lapse/model.h>
#include <stdarg.h>

static inline void lp_put_chars(lp_buffer *buffer, const char *chars) {
    lp_put_bytes(buffer, chars, strlen(chars));
}

void lp_put_repeated(lp_buffer *buffer, const char *chars, size_t times);
void lp_put_format(lp_buffer *buffer, const char *format, ...) LAPSE_PRINTF(2, 3);
void lp_put_vformat(lp_buffer *buffer, const char *format, va_list arguments) LAPSE_PRINTF(2, 0);

/* The contents as a C string, until the buffer next changes; "" if it failed. */
const char *lp_buffer_chars(lp_buffer *buffer);

static inline lapse_text lp_buffer_text(const lp_buffer *buffer) {
    return (lapse_text){buffer->bytes ? (const char *)buffer->bytes : "", buffer->size};
}

static inline lapse_text lp_text_of(const char *chars) {
    return (lapse_text){chars, strlen(chars)};
}

/* Orders by bytes, as strcmp does. */
int lp_text_compare(lapse_text a, lapse_text b);

#endif
