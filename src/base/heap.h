/* The binary heap: an array whose first element precedes all others. The caller owns the array and
 * its count. It is all inline, so that each use is compiled for its type and its order. */
#ifndef LAPSE_BASE_HEAP_H
#define LAPSE_BASE_HEAP_H

#include "bytes.h"

typedef bool lp_precedes(const void *a, const void *b);

/* Adds `*element` to a heap of `count` elements that has room for one more. For both functions it
 * must lie outside of the heap. */
LP_ALWAYS_INLINE void lp_heap_push(void *heap, size_t count, const void *element, size_t size,
                                   lp_precedes *precedes) {
    char *all = (char *)heap;
    size_t at = count;
    for (; at && precedes(element, all + (at - 1) / 2 * size); at = (at - 1) / 2)
        memcpy(all + at * size, all + (at - 1) / 2 * size, size);
    memcpy(all + at * size, element, size);
}

/* Drops the first element and adds `*element`. To drop it only, pass the last and count one less.
 */
LP_ALWAYS_INLINE void lp_heap_replace_first(void *heap, size_t count, const void *element,
                                            size_t size, lp_precedes *precedes) {
    char *all = (char *)heap;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(all + (child + 1) * size, all + child * size))
            child++;
        if (!precedes(all + child * size, element))
            break;
        memcpy(all + at * size, all + child * size, size);
    }
    memcpy(all + at * size, element, size);
}

#endif
