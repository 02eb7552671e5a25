/* This process's address space, through system calls alone: the hooks may run inside malloc. */
#ifndef LP_AUTOZONES_MAPPINGS_H
#define LP_AUTOZONES_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For code that reads a program's stack or data without knowing what is there. */
#define LP_READS_FOREIGN_MEMORY __attribute__((no_sanitize("address", "thread")))

typedef struct lp_address_range {
    uintptr_t start;
    uintptr_t size;
} lp_address_range;

static inline bool lp_range_holds(lp_address_range range, uintptr_t address) {
    return address - range.start < range.size;
}

/* Zeroed pages that cost memory only once touched, to be freed with munmap. Null on failure. */
void *lp_map_zeroed(size_t size);

/* The mapping that holds `address`; empty if /proc does not tell. If `path_capacity` is not 0,
 * `path` gets the name of its file, which ends in " (deleted)" once that is gone or replaced. */
lp_address_range lp_find_mapping(uintptr_t address, char *path, size_t path_capacity);

#endif
