#include "client.h"

#include <stdio.h>

void lp_scratch_open(lp_scratch *scratch, size_t wanted) {
    bool is_mapped =
        wanted > sizeof scratch->small && lp_os_map(&scratch->mapping, wanted, false) == 0;
    scratch->bytes = is_mapped ? (char *)scratch->mapping.base : scratch->small;
    scratch->capacity = is_mapped ? wanted : sizeof scratch->small;
}

lapse_text lp_scratch_format(lp_scratch *scratch, const char *format, va_list arguments) {
    lp_scratch_open(scratch, 0);
    if (!format)
        return lp_text_of(NULL, 0);
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(scratch->bytes, scratch->capacity, format, arguments);
    if (size >= (int)scratch->capacity) {
        lp_scratch_open(scratch, (size > LAPSE_MAX_TEXT ? LAPSE_MAX_TEXT + 1 : (size_t)size) + 1);
        size = vsnprintf(scratch->bytes, scratch->capacity, format, again);
    }
    va_end(again);
    if (size < 0)
        return lp_text_of(format, LAPSE_TERMINATED);
    return lp_text_of(scratch->bytes,
                      (size_t)size < scratch->capacity ? (size_t)size : scratch->capacity - 1);
}

void lp_scratch_close(lp_scratch *scratch) {
    if (scratch->bytes != scratch->small)
        lp_os_unmap(&scratch->mapping);
}
