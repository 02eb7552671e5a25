/* Sorts any number of records in a fixed amount of memory.
 *
 * Records gather in memory. Each time that is full they are sorted and appended to a temporary
 * file as a run, and the runs are merged as the records are read back. A failure sticks: later
 * calls do nothing, and lp_sorter_error tells. */
#ifndef LAPSE_CONVERT_SORTER_H
#define LAPSE_CONVERT_SORTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lp_sorter lp_sorter;

/* Records are ordered by group, major, minor and order; equal ones keep the order of adding. */
typedef struct lp_sort_record {
    int64_t major, minor, order;
    uint32_t group;
    uint32_t size; /* of the body, which follows */
} lp_sort_record;

#define LP_SORTER_MIN_MEMORY (512 << 10)
#define LP_SORTER_MAX_BODY (192 << 10)

/* `memory` is from LP_SORTER_MIN_MEMORY to 4 GiB. Null if memory runs out. */
lp_sorter *lp_sorter_create(size_t memory);
void lp_sorter_destroy(lp_sorter *sorter);

/* Returns where to put the record's body, aligned to 8 bytes; null after a failure. */
void *lp_sorter_add(lp_sorter *sorter, const lp_sort_record *record);

/* The first call ends the adding. Null at the end; else valid until the next call. */
const lp_sort_record *lp_sorter_next(lp_sorter *sorter);

/* 0, or an errno value. */
int lp_sorter_error(const lp_sorter *sorter);
/* How much of the records was read back, from 0 to 1. */
double lp_sorter_progress(const lp_sorter *sorter);

static inline const void *lp_record_body(const lp_sort_record *record) {
    return record + 1;
}

#endif
