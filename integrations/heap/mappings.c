/* Anonymous mappings. They may be unmapped in part, mapped over or moved, and following that takes
 * a table of them all. So each change is written as the freeing of a range, and readers work out
 * what it hits. */
#include "heap.h"

#include "os/linux/own_mapping.h"

#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    void *(*mmap)(void *, size_t, int, int, int, off_t);
    int (*munmap)(void *, size_t);
    void *(*mremap)(void *, size_t, size_t, int, ...);
} next;

static lapse_id mappings_pool, reservations_pool;

static void find_next(void) {
    if (LP_ACQUIRE(&next.mmap)) /* pairs with the fence below */
        return;
    lp_find_next(&next.munmap, "munmap");
    lp_find_next(&next.mremap, "mremap");
    __atomic_thread_fence(__ATOMIC_RELEASE);
    lp_find_next(&next.mmap, "mmap");
}

static lapse_id pool_for(int protection) {
    const uint16_t flags = LAPSE_POOL_HAS_RANGES;
    return protection == PROT_NONE
               ? lp_heap_pool(&reservations_pool, "reservations", flags | LAPSE_POOL_IS_RESERVED, 0)
               : lp_heap_pool(&mappings_pool, "mappings", flags, 0);
}

static lp_thread *thread_for(const void *from) {
    return lp_heap_start() && !lp_is_inner_call(from) ? lp_preload_thread() : NULL;
}

/* Until there is a mapping nothing can change, and the call may be one of a client that starts. */
static lp_thread *thread_for_change(const void *from) {
    return LP_PEEK(&mappings_pool) || LP_PEEK(&reservations_pool) ? thread_for(from) : NULL;
}

static lp_entry new_range_event(lapse_event_type type, lapse_id pool, const void *start,
                                size_t size, uint64_t ticks) {
    const size_t page = (size_t)getpagesize();
    lp_entry entry = lp_new_event(type, pool, ticks);
    entry.flags = LAPSE_MEMORY_IS_AUTOMATIC;
    lp_add_field(&entry, (uintptr_t)start);
    lp_add_field(&entry, (size + page - 1) / page * page);
    return entry;
}

static void write_unmapping(lp_thread *thread, const void *start, size_t size, uint64_t ticks) {
    lp_entry entry = new_range_event(LAPSE_EVENT_FREE, pool_for(PROT_READ), start, size, ticks);
    lp_write(thread, &entry, LP_AN_EVENT);
}

static void write_mapping(lp_thread *thread, lapse_id pool, const void *start, size_t size,
                          unsigned flags, const void *from) {
    lp_entry entry = new_range_event(LAPSE_EVENT_ALLOCATE, pool, start, size,
                                     lp_pool_ordered_ticks(lp_pool_of(thread)));
    entry.flags |= flags;
    lp_write_with_stack(thread, &entry, UINT32_MAX, from);
}

static uint64_t ticks_of(const lp_thread *thread) {
    return thread ? lp_pool_ticks(lp_pool_of(thread)) : 0;
}

LP_STANDS_IN void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    find_next();
    void *start = next.mmap(addr, len, prot, flags, fd, offset);
    bool matters = start != MAP_FAILED && (flags & (MAP_ANONYMOUS | MAP_FIXED));
    lp_thread *thread = matters && !(flags & LP_MAP_OWN) ? thread_for(LAPSE_CALLER) : NULL;
    if (thread && (flags & MAP_FIXED))
        write_unmapping(thread, start, len, ticks_of(thread));
    if (thread && (flags & MAP_ANONYMOUS))
        write_mapping(thread, pool_for(prot), start, len, 0, LAPSE_CALLER);
    return start;
}

LP_STANDS_IN __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

LP_STANDS_IN int munmap(void *addr, size_t len) {
    find_next();
    lp_thread *thread = thread_for_change(LAPSE_CALLER);
    uint64_t ticks = ticks_of(thread);
    int result = next.munmap(addr, len);
    if (thread && result == 0)
        write_unmapping(thread, addr, len, ticks);
    return result;
}

LP_STANDS_IN void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *wished = va_arg(rest, void *); /* ignored unless a flag asks for it */
    va_end(rest);
    find_next();
    lp_thread *thread = thread_for_change(LAPSE_CALLER);
    uint64_t ticks = ticks_of(thread);
    void *start = next.mremap(addr, old_len, new_len, flags, wished);
    if (!thread || start == MAP_FAILED)
        return start;
    if (flags & MREMAP_FIXED)
        write_unmapping(thread, start, new_len, ticks);
    write_unmapping(thread, addr, old_len, ticks);
    write_mapping(thread, pool_for(PROT_READ), start, new_len, LAPSE_MEMORY_IS_MOVED, LAPSE_CALLER);
    return start;
}
