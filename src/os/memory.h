/* Mappings, and ranges of addresses that are mapped piece by piece. The rules of os.h hold. */
#ifndef LAPSE_OS_MEMORY_H
#define LAPSE_OS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* A multiple of every system's page size. */
#define LP_GRANULE ((size_t)1 << 16)

typedef struct lp_os_mapping {
    void *base;
    size_t size;
    int handle; /* by which another process can map it, or -1 */
} lp_os_mapping;

/* Zeroed memory that costs nothing until it is touched. */
int lp_os_map(lp_os_mapping *mapping, size_t size, bool shareable);
void lp_os_unmap(lp_os_mapping *mapping);
/* Private memory that is never unmapped, and that a child process finds zeroed, however it was
 * forked, on Linux from 4.14 on. Null if there is none. */
void *lp_os_map_wiped_on_fork(size_t size);

/* A part of a range, of which only the first `size` bytes may be touched. All are in granules. */
typedef struct lp_os_part {
    size_t start, size, most;
    size_t extending_to;
} lp_os_part;

/* Finds addresses for the parts, which follow one another, and maps the first `size` of each. The
 * rest counts against no limit of the process, and mlockall does not make it resident. */
int lp_os_reserve(lp_os_mapping *mapping, lp_os_part *parts, size_t count, bool shareable);
/* Raises a part's size. One thread at a time. */
int lp_os_extend(const lp_os_mapping *mapping, lp_os_part *part, size_t size);
/* For a forked child: from now on its parts have nothing to do with its parent's. The first
 * `kept_count` keep their content, and are copied in their order if need be; the rest are zeroed.
 */
int lp_os_renew(lp_os_mapping *mapping, lp_os_part *parts, size_t count, size_t kept_count,
                bool shareable);

#endif
