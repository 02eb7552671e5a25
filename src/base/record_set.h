/* Small records of one size, each kept once and numbered from 1 in order of arrival.
 *
 * The records lie in one array, and a hash table of their numbers, at most half full, finds them by
 * their bytes. So they must have no padding. A zeroed struct is empty. */
#ifndef LAPSE_BASE_RECORD_SET_H
#define LAPSE_BASE_RECORD_SET_H

#include "bytes.h"

typedef struct lp_record_set {
    void *records;
    size_t capacity;
    uint32_t count;
    uint32_t *slots;
    size_t slot_count;
} lp_record_set;

/* `size` is the same in every call, and a multiple of 8. Both return the record's number: 0 if it
 * is not there, or if memory runs out. */
uint32_t lp_record_set_find(const lp_record_set *set, const void *record, size_t size);
uint32_t lp_record_set_add(lp_record_set *set, const void *record, size_t size);
/* Leaves it empty and usable. */
void lp_record_set_free(lp_record_set *set);

#endif
