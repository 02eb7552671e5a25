/* The malloc family. The C++ library's operators, strdup and reallocarray come here too. */
#include "heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
} next;

static bool is_starting, has_allocator;

/* There is one thread as yet, since starting another allocates. An older dlsym asks for memory to
 * report errors in, and does without. */
static LP_OUT_OF_LINE bool find_allocator(void) {
    if (LP_EXCHANGE(&is_starting, true))
        return false;
#define FIND(name) lp_find_next(&next.name, #name)
    FIND(malloc), FIND(calloc), FIND(realloc), FIND(free), FIND(posix_memalign);
    FIND(aligned_alloc), FIND(memalign), FIND(valloc), FIND(pvalloc);
    LP_POKE(&has_allocator, true);
    lp_adopt_allocator((const void *)next.malloc);
    return true;
}

bool lp_heap_start(void) {
    return !LP_RARELY(!LP_PEEK(&has_allocator)) || find_allocator();
}

#define ALLOCATE(call, size) \
    (lp_heap_start() ? lp_record_allocation(next.call, size, LAPSE_CALLER) : NULL)

LP_STANDS_IN void *malloc(size_t size) {
    return ALLOCATE(malloc(size), size);
}
LP_STANDS_IN void *calloc(size_t nmemb, size_t size) {
    return ALLOCATE(calloc(nmemb, size), nmemb * size);
}
LP_STANDS_IN void *aligned_alloc(size_t alignment, size_t size) {
    return ALLOCATE(aligned_alloc(alignment, size), size);
}
LP_STANDS_IN void *memalign(size_t alignment, size_t size) {
    return ALLOCATE(memalign(alignment, size), size);
}
LP_STANDS_IN void *valloc(size_t size) {
    return ALLOCATE(valloc(size), size);
}
LP_STANDS_IN void *pvalloc(size_t size) {
    return ALLOCATE(pvalloc(size), size);
}

LP_STANDS_IN int posix_memalign(void **memptr, size_t alignment, size_t size) {
    int error = lp_heap_start() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
    if (!error)
        lp_record_allocation(*memptr, size, LAPSE_CALLER);
    return error;
}

LP_STANDS_IN void *realloc(void *ptr, size_t size) {
    if (!lp_heap_start())
        return NULL;
    lp_pending_free old = lp_begin_reallocation(ptr, LAPSE_CALLER);
    return lp_record_reallocation(&old, next.realloc(ptr, size), size, LAPSE_CALLER);
}

LP_STANDS_IN void free(void *ptr) {
    if (!ptr || !lp_heap_start())
        return;
    lp_record_free(ptr, LAPSE_CALLER);
    next.free(ptr);
}
