#include "text/text.h"

#include <stdio.h>

void lp_put_repeated(lp_buffer *buffer, const char *chars, size_t times) {
    for (size_t i = 0; i < times; i++)
        lp_put_chars(buffer, chars);
}

void lp_put_vformat(lp_buffer *buffer, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int size = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    char *room = size > 0 ? (char *)lp_buffer_room(buffer, (size_t)size + 1) : NULL;
    if (room)
        buffer->size += (size_t)vsnprintf(room, (size_t)size + 1, format, arguments);
}

void lp_put_format(lp_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lp_put_vformat(buffer, format, arguments);
    va_end(arguments);
}

const char *lp_buffer_chars(lp_buffer *buffer) {
    uint8_t *end = lp_buffer_room(buffer, 1);
    if (!end)
        return "";
    *end = '\0';
    return (const char *)buffer->bytes;
}

int lp_text_compare(lapse_text a, lapse_text b) {
    size_t common = LP_MIN(a.size, b.size);
    int order = common ? memcmp(a.bytes, b.bytes, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
