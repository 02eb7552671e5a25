#include "ring.h"

#include "../../base/bytes.h"

lp_ring_block *lp_ring_block_create(const lp_block *block) {
    lp_ring_block *copy = (lp_ring_block *)lp_malloc(sizeof *copy + block->size);
    if (!copy)
        return NULL;
    lp_ring_block header = {NULL, 0, block->last_time, block->size, 1};
    *copy = header;
    memcpy(copy + 1, block->bytes, block->size);
    return copy;
}

void lp_ring_block_release(lp_ring_block *block) {
    if (--block->references == 0)
        lp_free(block);
}

static void drop_first_block(lp_ring *ring) {
    lp_ring_block *block = ring->first;
    ring->first = block->next;
    if (!ring->first)
        ring->last = NULL;
    ring->size -= sizeof *block + block->size;
    ring->count--;
    lp_ring_block_release(block);
}

/* A period that alone is more than the ring holds has to be cut. */
static void make_room_in_ring(lp_ring *ring, size_t size) {
    while (ring->first && ring->size + size > ring->capacity) {
        int64_t period = ring->first->period;
        if (period == ring->period) {
            ring->start_time = LP_MAX(ring->start_time, ring->first->last_time);
            drop_first_block(ring);
            continue;
        }
        while (ring->first && ring->first->period == period)
            drop_first_block(ring);
        ring->start_time =
            LP_MAX(ring->start_time, ring->first ? ring->first->period : ring->period);
    }
}

void lp_ring_append(lp_ring *ring, const lp_block *block) {
    size_t size = sizeof(lp_ring_block) + block->size;
    make_room_in_ring(ring, size);
    lp_ring_block *kept = lp_ring_block_create(block);
    if (!kept)
        return;
    kept->period = ring->period;
    *(ring->last ? &ring->last->next : &ring->first) = kept;
    ring->last = kept;
    ring->size += size;
    ring->count++;
}

void lp_ring_clear(lp_ring *ring) {
    while (ring->first)
        drop_first_block(ring);
}

bool lp_ring_hold(lp_ring *ring, lp_ring_view *view) {
    view->count = 0;
    view->blocks = (lp_ring_block **)lp_malloc((ring->count + 1) * sizeof(lp_ring_block *));
    for (lp_ring_block *block = ring->first; block && view->blocks; block = block->next) {
        block->references++;
        view->blocks[view->count++] = block;
    }
    return view->blocks != NULL;
}

void lp_ring_release(lp_ring_view *view) {
    while (view->count)
        lp_ring_block_release(view->blocks[--view->count]);
    lp_free(view->blocks);
    view->blocks = NULL;
}
