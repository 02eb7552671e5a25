/* The containers that the analysis is built from. A function that runs out of memory changes
 * nothing. */
#ifndef LAPSE_QUERY_CONTAINERS_H
#define LAPSE_QUERY_CONTAINERS_H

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

/* For comparators. */
#define LP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* The first of an array of comparisons that is not a tie. */
#define LP_FIRST_ORDER(orders) lp_first_order(orders, sizeof(orders) / sizeof *(orders))
static inline int lp_first_order(const int *orders, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Records that are found by the key that each starts with. Keys are compared as bytes, so they have
 * no padding, and their size is a multiple of four. The records lie in one array, in the order
 * added until one is removed; adding or removing moves them. */
typedef struct lp_records {
    void *all; /* from malloc */
    size_t count, capacity;
    size_t key_size, record_size;
    uint64_t *slots; /* a hash table of their places */
    size_t slot_count;
    size_t last_place; /* of the record that was last got, which is often the next one too */
} lp_records;

#define LP_RECORDS_OF(key_type, record_type)                                                   \
    ((lp_records){.key_size = sizeof(char[sizeof(key_type) % 4 ? -1 : (int)sizeof(key_type)]), \
                  .record_size = sizeof(record_type)})

/* Null if there is none. */
void *lp_records_find(const lp_records *records, const void *key);
/* Finds the record, or adds one that is zeroed after its key; null if memory runs out. */
void *lp_records_get(lp_records *records, const void *key);
/* The last record takes its place. */
void lp_records_remove(lp_records *records, void *record);
/* Into a struct that holds nothing yet, and that can be freed also after a failure. */
bool lp_records_copy(lp_records *copy, const lp_records *records);
/* Both leave it empty and usable. Taking hands the array to the caller. */
void *lp_records_take(lp_records *records, size_t *count);
void lp_records_free(lp_records *records);

/* Keeps one copy of each text, so that equal texts have equal pointers and can be part of keys.
 * A null pointer is an empty pool. */
typedef struct lp_text_pool lp_text_pool;

/* Replaces `text` with the pool's copy, which ends in a NUL. Empty text becomes {NULL, 0}. */
bool lp_text_pool_keep(lp_text_pool **pool, lapse_text *text);
/* The same without adding; false if the pool lacks it. */
bool lp_text_pool_find(const lp_text_pool *pool, lapse_text *text);
void lp_text_pool_free(lp_text_pool *pool);

#endif
