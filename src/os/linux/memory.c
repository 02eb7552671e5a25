/* Mappings on Linux.
 *
 * Even a mapping that cannot be touched counts against `ulimit -v`, and against the limit for
 * mlockall. So a range is not reserved by mapping it. It is put far from where the kernel places
 * mappings, the stack and the heap, and its parts grow where they are. */
#include "../../base/atomic.h"
#include "linux.h"
#include "own_mapping.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A memfd counts as a file, so growing it past the limit on file sizes would raise SIGXFSZ. The
 * soft limit is lifted for that moment; a hard one leaves no way. */
static int size_memory_file(int file, size_t size) {
    struct rlimit limit, lifted;
    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_max < size)
        return EFBIG;
    lifted = limit;
    lifted.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &lifted);
    int error = ftruncate(file, (off_t)size) ? errno : 0;
    setrlimit(RLIMIT_FSIZE, &limit);
    if (!error && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
        return errno;
    return error;
}

static int close_memory_file(lp_os_mapping *mapping, int error) {
    if (mapping->handle >= 0)
        close(mapping->handle);
    mapping->handle = -1;
    return error;
}

static int open_memory_file(lp_os_mapping *mapping, bool shareable) {
    mapping->handle = shareable ? memfd_create("lapse-pool", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
    if (mapping->handle < 0)
        return shareable ? errno : 0;
    int error = size_memory_file(mapping->handle, mapping->size);
    return error ? close_memory_file(mapping, error) : 0;
}

/* Null if it fails. */
static char *map_piece(const lp_os_mapping *mapping, void *at, size_t start, size_t size,
                       int flags) {
    bool is_shared = mapping->handle >= 0;
    flags |= LP_MAP_OWN | MAP_NORESERVE | (is_shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS);
    void *piece = mmap(at, size, PROT_READ | PROT_WRITE, flags, mapping->handle,
                       is_shared ? (off_t)start : 0);
    if (piece == MAP_FAILED)
        return NULL;
    munlock(piece, size); /* what mlockall allows is the program's to use */
    /* Huge pages would make each thinly used table cost megabytes. */
    madvise(piece, size, MADV_NOHUGEPAGE);
    madvise(piece, size, MADV_DONTDUMP);
    return (char *)piece;
}

int lp_os_map(lp_os_mapping *mapping, size_t size, bool shareable) {
    LP_KEEP_ERRNO;
    mapping->size = size;
    int error = open_memory_file(mapping, shareable);
    mapping->base = error ? NULL : map_piece(mapping, NULL, 0, size, 0);
    return error || mapping->base ? error : close_memory_file(mapping, errno);
}

void lp_os_unmap(lp_os_mapping *mapping) {
    LP_KEEP_ERRNO;
    munmap(mapping->base, mapping->size);
    close_memory_file(mapping, 0);
}

void *lp_os_map_wiped_on_fork(size_t size) {
    LP_KEEP_ERRNO;
    lp_os_mapping mapping;
    if (lp_os_map(&mapping, size, false))
        return NULL;
    madvise(mapping.base, size, MADV_WIPEONFORK);
    return mapping.base;
}

/* An address is only a wish, so that nothing is replaced. EEXIST if it was not granted. */
static int map_parts_at(const lp_os_mapping *mapping, const lp_os_part *parts, size_t count) {
    if (!count)
        return 0;
    char *wished = (char *)mapping->base + parts->start;
    char *piece = map_piece(mapping, wished, parts->start, parts->size, 0);
    if (!piece)
        return errno;
    int error = piece == wished ? map_parts_at(mapping, parts + 1, count - 1) : EEXIST;
    if (error)
        munmap(piece, parts->size);
    return error;
}

/* The first thread's stack is at the top of the address space, and other mappings spread from
 * near the top, from a third or from a sixth of the way up. ThreadSanitizer leaves a program only
 * a second place, far lower. Should both be taken, the parts are mapped whole. */
int lp_os_reserve(lp_os_mapping *mapping, lp_os_part *parts, size_t count, bool shareable) {
    static const unsigned fractions[] = {4, 512};
    LP_KEEP_ERRNO;
    mapping->size = parts[count - 1].start + parts[count - 1].most;
    int error = open_memory_file(mapping, shareable);
    if (error)
        return error;
    const uintptr_t top = getauxval(AT_RANDOM);
    for (size_t i = 0; i < sizeof fractions / sizeof *fractions; i++) {
        uintptr_t place = top / fractions[i];
        place += lp_os_random() % (place / 4 + 1);
        mapping->base = (void *)(place - place % LP_GRANULE);
        if ((error = map_parts_at(mapping, parts, count)) != EEXIST)
            return error ? close_memory_file(mapping, error) : 0;
    }
    for (size_t i = 0; i < count; i++)
        parts[i].size = parts[i].most;
    mapping->base = map_piece(mapping, NULL, 0, mapping->size, 0);
    return mapping->base ? 0 : close_memory_file(mapping, errno);
}

/* It needs no descriptor, which the program may have closed by now. The call is the kernel's own,
 * since the caller holds a lock that recording the C library's might need. */
int lp_os_extend(const lp_os_mapping *mapping, lp_os_part *part, size_t size) {
    LP_KEEP_ERRNO;
    char *last_granule = (char *)mapping->base + part->start + part->size - LP_GRANULE;
    munlock(last_granule, LP_GRANULE); /* or else what is added would be locked too */
    LP_EXCHANGE(&part->extending_to, size);
    bool fails = syscall(SYS_mremap, last_granule, (size_t)LP_GRANULE,
                         LP_GRANULE + size - part->size, 0ul) == -1;
    if (!fails)
        LP_EXCHANGE(&part->size, size);
    LP_EXCHANGE(&part->extending_to, 0);
    return fails ? errno : 0;
}

static int copy_to_own_file(const lp_os_mapping *mapping, const lp_os_part *part) {
    char *copy = map_piece(mapping, NULL, part->start, part->size, MAP_POPULATE);
    if (!copy)
        return errno;
    memcpy(copy, (char *)mapping->base + part->start, part->size);
    __atomic_thread_fence(__ATOMIC_ACQUIRE); /* pairs with the parent's publishing in this part */
    munmap(copy, part->size);
    return 0;
}

int lp_os_renew(lp_os_mapping *mapping, lp_os_part *parts, size_t count, size_t kept_count,
                bool shareable) {
    LP_KEEP_ERRNO;
    close_memory_file(mapping, 0);
    int error = open_memory_file(mapping, shareable);
    for (lp_os_part *part = parts; !error && part < parts + count; part++) {
        char *start = (char *)mapping->base + part->start;
        /* Another thread of the parent was at it. */
        if (part->extending_to > part->size)
            munmap(start + part->size, part->extending_to - part->size);
        part->extending_to = 0;
        bool is_kept = part < parts + kept_count;
        if (is_kept && !shareable)
            continue;
        error = is_kept ? copy_to_own_file(mapping, part) : 0;
        if (!error && !map_piece(mapping, start, part->start, part->size, MAP_FIXED))
            error = errno;
    }
    return error ? close_memory_file(mapping, error) : 0;
}
