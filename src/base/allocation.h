/* Allocating and sorting, for all code that the client holds.
 *
 * A drain inside a program has to save a crash while the crashed thread holds the lock of a damaged
 * heap. So the client gives Lapse's own threads another allocator, and nothing here calls the C
 * library's, not even by way of qsort. Any other thread gets malloc, and may mix these with free.
 */
#ifndef LAPSE_BASE_ALLOCATION_H
#define LAPSE_BASE_ALLOCATION_H

#include <stddef.h>

/* As the C library's functions of these names. */
typedef struct lp_allocator {
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *memory, size_t size);
    void (*free)(void *memory);
} lp_allocator;

/* `choose` gives the calling thread's allocator, or null for the C library's. Memory must be freed
 * by a thread that has the allocator it came from. */
void lp_choose_allocators_by(const lp_allocator *(*choose)(void));

void *lp_malloc(size_t size);
void *lp_calloc(size_t count, size_t size);
void *lp_realloc(void *memory, size_t size);
void lp_free(void *memory);
char *lp_strdup(const char *text);

/* For comparisons. */
#define LP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef int lp_comparison(const void *a, const void *b, void *context);

/* As qsort_r, and stable. */
void lp_sort(void *array, size_t count, size_t size, lp_comparison *compare, const void *context);

#endif
