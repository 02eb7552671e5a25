/* The latest blocks, in a fixed amount of memory.
 *
 * Blocks are counted references, so that a snapshot can hold on to them while the ring moves on;
 * only the drain's thread changes the counts. They go in whole periods, from one flush of all
 * tracks to the next, so the ring starts at one moment for every track. */
#ifndef LAPSE_CAPTURE_OUTPUTS_RING_H
#define LAPSE_CAPTURE_OUTPUTS_RING_H

#include "../../format/encoder.h"

/* The block's bytes follow it. */
typedef struct lp_ring_block {
    struct lp_ring_block *next;
    int64_t period; /* when its period began */
    int64_t last_time;
    size_t size;
    size_t references;
} lp_ring_block;

/* A copy with one reference, or null. */
lp_ring_block *lp_ring_block_create(const lp_block *block);
void lp_ring_block_release(lp_ring_block *block);

/* Starts zeroed, but for its capacity and the two times. */
typedef struct lp_ring {
    uint64_t capacity, size;
    int64_t start_time; /* it has everything from here on */
    int64_t period;
    lp_ring_block *first, *last;
    size_t count;
} lp_ring;

void lp_ring_append(lp_ring *ring, const lp_block *block);
void lp_ring_clear(lp_ring *ring);

/* A ring's blocks at one moment. Any thread may read them. */
typedef struct lp_ring_view {
    lp_ring_block **blocks;
    size_t count;
} lp_ring_view;

bool lp_ring_hold(lp_ring *ring, lp_ring_view *view);
void lp_ring_release(lp_ring_view *view);

static inline const uint8_t *lp_ring_bytes(const lp_ring_block *block) {
    return (const uint8_t *)(block + 1);
}

#endif
