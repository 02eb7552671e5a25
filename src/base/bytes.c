#include "bytes.h"

#include <errno.h>

bool (*lp_growth_guard)(size_t bytes);

bool lp_may_grow_by(size_t bytes) {
    if (!lp_growth_guard || lp_growth_guard(bytes))
        return true;
    errno = ENOMEM;
    return false;
}

bool lp_grow_array(void *array_address, size_t *capacity, size_t count, size_t element_size) {
    if (count > SIZE_MAX / 2 / element_size)
        return false;
    size_t grown = LP_MAX(count, *capacity * 2);
    if (!lp_may_grow_by((grown - *capacity) * element_size))
        return false;
    void *array;
    memcpy((void *)&array, array_address, sizeof array);
    array = lp_realloc(array, grown * element_size);
    if (!array)
        return false;
    memcpy(array_address, (const void *)&array, sizeof array);
    *capacity = grown;
    return true;
}

bool lp_buffer_grow(lp_buffer *buffer, size_t more) {
    /* The spare bytes keep small buffers from growing a byte at a time. */
    if (more > SIZE_MAX / 4 ||
        !LP_RESERVE(buffer->bytes, buffer->capacity, buffer->size + more + 8))
        buffer->failed = true;
    return !buffer->failed;
}

void lp_buffer_free(lp_buffer *buffer) {
    lp_free(buffer->bytes);
    memset(buffer, 0, sizeof *buffer);
}
