#include "allocation.h"

#include "atomic.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const lp_allocator *(*allocator_chooser)(void);

void lp_choose_allocators_by(const lp_allocator *(*choose)(void)) {
    LP_POKE(&allocator_chooser, choose);
}

static const lp_allocator *own_allocator(void) {
    const lp_allocator *(*choose)(void) = LP_PEEK(&allocator_chooser);
    return choose ? choose() : NULL;
}

void *lp_malloc(size_t size) {
    const lp_allocator *own = own_allocator();
    return own ? own->realloc(NULL, size) : malloc(size);
}

void *lp_calloc(size_t count, size_t size) {
    const lp_allocator *own = own_allocator();
    return own ? own->calloc(count, size) : calloc(count, size);
}

void *lp_realloc(void *memory, size_t size) {
    const lp_allocator *own = own_allocator();
    return own ? own->realloc(memory, size) : realloc(memory, size);
}

void lp_free(void *memory) {
    const lp_allocator *own = memory ? own_allocator() : NULL;
    if (own)
        own->free(memory);
    else
        free(memory);
}

char *lp_strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = (char *)lp_malloc(size);
    return copy ? (char *)memcpy(copy, text, size) : NULL;
}

typedef struct lp_sorting {
    size_t size;
    lp_comparison *compare;
    void *context;
    uint8_t *spare; /* room for half of the array */
} lp_sorting;

static void merge_sort(const lp_sorting *sorting, uint8_t *array, size_t count) {
    const size_t size = sorting->size, half = count / 2;
    if (!half)
        return;
    uint8_t *right = array + half * size, *const end = array + count * size;
    merge_sort(sorting, array, half);
    merge_sort(sorting, right, count - half);
    if (sorting->compare(right - size, right, sorting->context) <= 0)
        return;
    uint8_t *left = (uint8_t *)memcpy(sorting->spare, array, half * size);
    for (; array < right && right < end; array += size) {
        uint8_t **from = sorting->compare(left, right, sorting->context) <= 0 ? &left : &right;
        if (size == sizeof(uint64_t)) /* spares the commonest size a call */
            memcpy(array, *from, sizeof(uint64_t));
        else
            memcpy(array, *from, size);
        *from += size;
    }
    memcpy(array, left, (size_t)(right - array));
}

/* Slow, but it needs no memory. */
static void insertion_sort(const lp_sorting *sorting, uint8_t *array, size_t count) {
    const size_t size = sorting->size;
    for (size_t i = 1; i < count; i++) {
        for (uint8_t *at = array + i * size;
             at > array && sorting->compare(at - size, at, sorting->context) > 0;) {
            for (const uint8_t *before = at - size; at > before;) {
                uint8_t byte = *--at;
                *at = at[size];
                at[size] = byte;
            }
        }
    }
}

void lp_sort(void *array, size_t count, size_t size, lp_comparison *compare, const void *context) {
    lp_sorting sorting = {size, compare, (void *)(uintptr_t)context,
                          count > 2 ? (uint8_t *)lp_malloc(count / 2 * size) : NULL};
    if (sorting.spare)
        merge_sort(&sorting, (uint8_t *)array, count);
    else
        insertion_sort(&sorting, (uint8_t *)array, count);
    lp_free(sorting.spare);
}
