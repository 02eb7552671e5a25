/* liblapse-heap.so, which `lapse record --heap` puts into every program.
 *
 * It allocates nothing itself: each call goes on to the allocator that the program would have had,
 * and is written as a memory event. One call of the program may lead to others, as when the
 * allocator's `new` calls its malloc, or that calls mmap. Those are known by where they come from,
 * and not by a flag around the call, which an exception or a longjmp would leave set. */
#ifndef LAPSE_HEAP_HEAP_H
#define LAPSE_HEAP_HEAP_H

#include "../preload/preload.h"

typedef struct lp_code_range {
    uintptr_t start, size;
} lp_code_range;

/* malloc.c */

/* Finds the allocator, if that is still to be done. False for the calls which that makes. */
bool lp_heap_start(void);

/* allocator.c */

/* This library, and the allocator's unless that is the C library. */
extern lp_code_range lp_inner_code[2];
/* Fills those in, and takes over the calls that the allocator has besides the C library's. */
void lp_adopt_allocator(const void *its_malloc);

/* `from`, here and below, is the return address of the call. */
static inline bool lp_is_inner_call(const void *from) {
    return (uintptr_t)from - lp_inner_code[0].start < lp_inner_code[0].size ||
           (uintptr_t)from - lp_inner_code[1].start < lp_inner_code[1].size;
}

/* recording.c */

/* The id of a pool, which `known` keeps. */
lapse_id lp_heap_pool(lapse_id *known, const char *name, uint16_t flags, uint32_t sample_bytes);

/* After the call. It returns the block, which may be null. */
void *lp_record_allocation(void *block, size_t size, const void *from);
/* Before the call. */
void lp_record_free(void *block, const void *from);

/* A free whose time is taken before the call, and which counts only if that succeeds. */
typedef struct lp_pending_free {
    lp_thread *thread; /* null if it is not to be written */
    uint64_t ticks;
    void *block;
    bool was_sampled, was_latest;
} lp_pending_free;

lp_pending_free lp_begin_reallocation(void *block, const void *from);
void *lp_record_reallocation(const lp_pending_free *old, void *block, size_t size,
                             const void *from);

/* sampling.c */

/* Counts the bytes, and says whether the block is one to record. */
bool lp_sample_allocation(const void *block, size_t size, uint32_t mean_bytes);
/* Forgets the block. True if it was recorded, and now and then for another. */
bool lp_sample_free(const void *block);
/* Takes that back. */
void lp_sample_again(const void *block);

#endif
