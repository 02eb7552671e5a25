/* Arrays that grow, and a pool of texts. A function that runs out of memory changes nothing. */
#ifndef LAPSE_COMMON_CONTAINERS_H
#define LAPSE_COMMON_CONTAINERS_H

#include "base/allocation.h"
#include "base/bytes.h"
#include "base/map.h"

#include <lapse/model.h>

/* Appends a zeroed element to an array from malloc and returns it, or null. `array` is the address
 * of the pointer. */
void *lp_array_append(void *array, size_t *count, size_t *capacity, size_t element_size);
#define LP_APPEND(array, count, capacity) \
    lp_array_append(&(array), &(count), &(capacity), sizeof *(array))

/* A copy from malloc, or null. */
void *lp_array_copy(const void *array, size_t count, size_t element_size);

/* The first of an array of comparisons that is not a tie. */
#define LP_FIRST_ORDER(orders) lp_first_order(orders, sizeof(orders) / sizeof *(orders))
static inline int lp_first_order(const int *orders, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Keeps one copy of each text, so that equal texts have equal pointers and can be part of keys.
 * A null pointer is an empty pool. */
typedef struct lp_text_pool lp_text_pool;

/* Replaces `text` with the pool's copy, which ends in a NUL. Empty text becomes {NULL, 0}. */
bool lp_text_pool_keep(lp_text_pool **pool, lapse_text *text);
/* The same without adding; false if the pool lacks it. */
bool lp_text_pool_find(const lp_text_pool *pool, lapse_text *text);
void lp_text_pool_free(lp_text_pool *pool);

/* Defines an lp_comparison as the first of these comparisons that is not a tie. They are
 * expressions in `context` and in `a` and `b`, which point to the type. */
#define LP_ORDER(name, type, ...)                                         \
    static int name(const void *left, const void *right, void *context) { \
        __typeof__(type) const *a = left, *b = right;                     \
        const int orders[] = {__VA_ARGS__};                               \
        (void)context;                                                    \
        return LP_FIRST_ORDER(orders);                                    \
    }                                                                     \
    static lp_comparison name
#define LP_RISING(member) LP_COMPARE(a->member, b->member)
#define LP_FALLING(member) LP_COMPARE(b->member, a->member)

#endif
