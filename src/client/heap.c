/* The heap of Lapse's own threads; base/allocation.h says why they have one.
 *
 * Large blocks are mappings of their own. The others are cut from arenas, carry their own size and
 * that of the block before, and are joined with free neighbours when freed. Free blocks wait in
 * bins by size, four to each power of two, so every call takes constant time. An arena that falls
 * empty goes back to the system, unless it is the only such one. */
#include "../base/allocation.h"
#include "../base/bytes.h"
#include "client.h"

enum {
    LP_ARENA_SIZE = 1 << 20,
    LP_LARGE_BLOCK = 1 << 18,
    LP_BLOCK_HEAD = 16, /* the two sizes; also the alignment */
    LP_LEAST_BLOCK = 32,
    LP_HEAP_BINS = 64,
    LP_BLOCK_IS_FREE = 1 /* added to its size */
};

typedef struct lp_heap_block {
    size_t size_before;                    /* 0: it starts an arena */
    size_t size;                           /* with the head; 0: it ends an arena */
    struct lp_heap_block *next, *previous; /* in its bin, while it is free */
} lp_heap_block;

static struct {
    uint32_t lock; /* the drain shares the heap with the threads that write snapshots */
    uint64_t filled_bins;
    lp_heap_block *bins[LP_HEAP_BINS];
} heap;

static void lock_heap(void) {
    while (LP_EXCHANGE(&heap.lock, 1) && !lp_os_has_ended_other_threads())
        lp_os_wait(&heap.lock, 1, LP_MILLISECOND / 20);
}

static void unlock_heap(void) {
    LP_RELEASE(&heap.lock, 0); /* pairs with the exchange above */
}

static lp_heap_block *block_at(void *start, size_t offset) {
    return (lp_heap_block *)(void *)((char *)start + offset);
}

static lp_heap_block *block_before(void *start, size_t distance) {
    return (lp_heap_block *)(void *)((char *)start - distance);
}

static size_t bin_of(size_t size) {
    size_t power = lp_highest_bit(size);
    return (power - lp_highest_bit(LP_LEAST_BLOCK)) * 4 + (size >> (power - 2) & 3);
}

static void put_in_bin(lp_heap_block *block, size_t size) {
    size_t bin = bin_of(size);
    block->size = size + LP_BLOCK_IS_FREE;
    block_at(block, size)->size_before = size;
    block->previous = NULL;
    block->next = heap.bins[bin];
    if (block->next)
        block->next->previous = block;
    heap.bins[bin] = block;
    heap.filled_bins |= (uint64_t)1 << bin;
}

/* Returns its size. */
static size_t take_from_bin(lp_heap_block *block) {
    size_t bin = bin_of(block->size -= LP_BLOCK_IS_FREE);
    *(block->previous ? &block->previous->next : &heap.bins[bin]) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    if (!heap.bins[bin])
        heap.filled_bins &= ~((uint64_t)1 << bin);
    return block->size;
}

static lp_heap_block *map_block(size_t size) {
    lp_os_mapping mapping;
    return lp_os_map(&mapping, size, false) ? NULL : (lp_heap_block *)mapping.base;
}

static void unmap_block(lp_heap_block *block, size_t size) {
    lp_os_mapping mapping = {block, size, -1};
    lp_os_unmap(&mapping);
}

/* Any block of a higher bin is large enough. */
static lp_heap_block *cut_block(size_t size) {
    const uint64_t large_enough = ~(uint64_t)1 << bin_of(size - 1);
    lp_heap_block *arena = heap.filled_bins & large_enough ? NULL : map_block(LP_ARENA_SIZE);
    if (arena)
        put_in_bin(arena, LP_ARENA_SIZE - LP_BLOCK_HEAD);
    if (!(heap.filled_bins & large_enough))
        return NULL;
    lp_heap_block *block = heap.bins[lp_lowest_bit(heap.filled_bins & large_enough)];
    size_t rest = take_from_bin(block) - size;
    if (rest >= LP_LEAST_BLOCK) {
        block->size = block_at(block, size)->size_before = size;
        put_in_bin(block_at(block, size), rest);
    }
    return block;
}

static void join_block(lp_heap_block *block) {
    size_t size = block->size;
    if (block_at(block, size)->size & LP_BLOCK_IS_FREE)
        size += take_from_bin(block_at(block, size));
    if (block_before(block, block->size_before)->size & LP_BLOCK_IS_FREE) {
        block = block_before(block, block->size_before);
        size += take_from_bin(block);
    }
    if (size == LP_ARENA_SIZE - LP_BLOCK_HEAD && heap.bins[bin_of(size)])
        unmap_block(block, LP_ARENA_SIZE);
    else
        put_in_bin(block, size);
}

/* A block that was cut may be a little larger than it was asked to be. */
static bool is_mapped_alone(const lp_heap_block *block) {
    return block->size >= LP_LARGE_BLOCK + LP_LEAST_BLOCK;
}

static void *heap_allocate(size_t wanted) {
    if (wanted > SIZE_MAX / 2)
        return NULL;
    /* One more than the least, so that there is a bin below. */
    size_t size = LP_MAX((wanted + 2 * LP_BLOCK_HEAD - 1) / LP_BLOCK_HEAD * LP_BLOCK_HEAD,
                         (size_t)LP_LEAST_BLOCK + LP_BLOCK_HEAD);
    lp_heap_block *block;
    if (size > LP_LARGE_BLOCK) {
        block = map_block(size + LP_LEAST_BLOCK);
        if (block)
            block->size = size + LP_LEAST_BLOCK;
    } else {
        lock_heap();
        block = cut_block(size);
        unlock_heap();
    }
    return block ? block_at(block, LP_BLOCK_HEAD) : NULL;
}

static void heap_free(void *memory) {
    lp_heap_block *block = block_before(memory, LP_BLOCK_HEAD);
    if (is_mapped_alone(block)) {
        unmap_block(block, block->size);
        return;
    }
    lock_heap();
    join_block(block);
    unlock_heap();
}

static void *heap_calloc(size_t count, size_t size) {
    void *memory = size && count > SIZE_MAX / size ? NULL : heap_allocate(count * size);
    if (memory && !is_mapped_alone(block_before(memory, LP_BLOCK_HEAD)))
        memset(memory, 0, count * size);
    return memory;
}

static void *heap_realloc(void *memory, size_t size) {
    size_t room = memory ? block_before(memory, LP_BLOCK_HEAD)->size - LP_BLOCK_HEAD : 0;
    if (memory && size <= room && size >= room / 2)
        return memory;
    void *moved = heap_allocate(size);
    if (moved && memory) {
        memcpy(moved, memory, LP_MIN(size, room));
        heap_free(memory);
    }
    return moved;
}

const lp_allocator lp_heap = {heap_calloc, heap_realloc, heap_free};

void lp_forget_heap(void) {
    memset(&heap, 0, sizeof heap);
}
