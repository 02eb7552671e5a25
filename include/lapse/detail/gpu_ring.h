/* The timestamps that a queue still owes, oldest first. The headers in gpu/ share this; it is not
 * part of the contract. */
#ifndef LAPSE_DETAIL_GPU_RING_H
#define LAPSE_DETAIL_GPU_RING_H

#include "../gpu.h"

#include <stdlib.h>
#include <string.h>

#define LAPSE_DETAIL_GPU_QUERIES 32768u
#define LAPSE_DETAIL_GPU_NO_QUERY UINT32_MAX
#define LAPSE_DETAIL_GPU_DEPTH 64u

/* The three counts go on, and wrap round:  reported <= those answered < tail <= the rest < head */
typedef struct lapse_detail_gpu_ring {
    lapse_id queue;
    uint32_t reported, tail, head;
    lapse_gpu_timestamp readings[LAPSE_DETAIL_GPU_QUERIES];
} lapse_detail_gpu_ring;

static inline lapse_gpu_timestamp *lapse_detail_gpu_at(lapse_detail_gpu_ring *ring,
                                                       uint32_t count) {
    return &ring->readings[count % LAPSE_DETAIL_GPU_QUERIES];
}

static inline uint32_t lapse_detail_gpu_room(const lapse_detail_gpu_ring *ring) {
    return LAPSE_DETAIL_GPU_QUERIES - (ring->head - ring->reported);
}

/* Gives its place. */
static inline uint32_t lapse_detail_gpu_await(lapse_detail_gpu_ring *ring, lapse_gpu_zone zone,
                                              int is_end) {
    lapse_detail_gpu_at(ring, ring->head)->zone = is_end ? zone | LAPSE_GPU_END : zone;
    return ring->head++ % LAPSE_DETAIL_GPU_QUERIES;
}

/* These two settle the oldest reading. */
static inline void lapse_detail_gpu_answer(lapse_detail_gpu_ring *ring, uint64_t ticks) {
    lapse_detail_gpu_at(ring, ring->tail++)->ticks = ticks;
}

static inline void lapse_detail_gpu_give_up(lapse_detail_gpu_ring *ring) {
    lapse_gpu_timestamp *reading = lapse_detail_gpu_at(ring, ring->tail++);
    lapse_gpu_lose(reading->zone & ~LAPSE_GPU_END);
    reading->zone = 0;
}

/* Follows some answers. */
static inline void lapse_detail_gpu_report(lapse_detail_gpu_ring *ring) {
    while (ring->reported != ring->tail) {
        const uint32_t to_the_end =
            LAPSE_DETAIL_GPU_QUERIES - ring->reported % LAPSE_DETAIL_GPU_QUERIES;
        const uint32_t left = ring->tail - ring->reported,
                       count = left < to_the_end ? left : to_the_end;
        lapse_gpu_report(lapse_detail_gpu_at(ring, ring->reported), count);
        ring->reported += count;
    }
}

static inline void lapse_detail_gpu_abandon(lapse_detail_gpu_ring *ring) {
    while (ring->tail != ring->head)
        lapse_detail_gpu_give_up(ring);
}

static inline void lapse_detail_gpu_warn_of_loss(lapse_id queue) {
    lapse_warn("gpu_device_lost", "a GPU was lost or its driver failed, so its zones end there");
    lapse_gpu_disjoint(queue);
}

/* Reading a device's counter is a call into the kernel, and ten a second are plenty. */
static inline int lapse_detail_gpu_is_due(int64_t *due, int64_t now) {
    if (now < *due)
        return 0;
    *due = now + 100000000;
    return 1;
}

/* The open zones of an API whose calls run in the order in which they are made. There a reading's
 * place in the ring is also its query. */
typedef struct lapse_detail_gpu_stack {
    uint32_t depth;
    lapse_gpu_zone zones[LAPSE_DETAIL_GPU_DEPTH];
    unsigned char has_query[LAPSE_DETAIL_GPU_DEPTH];
} lapse_detail_gpu_stack;

/* For a zone, and for the ends of those around it. */
static inline int lapse_detail_gpu_has_room(const lapse_detail_gpu_ring *ring) {
    return lapse_detail_gpu_room(ring) >= LAPSE_DETAIL_GPU_DEPTH + 2;
}

/* These two give the query to write, or LAPSE_DETAIL_GPU_NO_QUERY. */
static inline uint32_t lapse_detail_gpu_push(lapse_detail_gpu_ring *ring,
                                             lapse_detail_gpu_stack *stack, lapse_site *site,
                                             const char *name) {
    const uint32_t depth = stack->depth++;
    if (depth >= LAPSE_DETAIL_GPU_DEPTH) {
        lapse_gpu_lose(
            lapse_gpu_submit(ring->queue, site, name, stack->zones[LAPSE_DETAIL_GPU_DEPTH - 1]));
        return LAPSE_DETAIL_GPU_NO_QUERY;
    }
    const lapse_gpu_zone zone =
        lapse_gpu_submit(ring->queue, site, name, depth ? stack->zones[depth - 1] : 0);
    stack->zones[depth] = zone;
    stack->has_query[depth] = LAPSE_GPU_IS_RECORDED(zone) && lapse_detail_gpu_has_room(ring);
    if (stack->has_query[depth])
        return lapse_detail_gpu_await(ring, zone, 0);
    lapse_gpu_lose(zone);
    return LAPSE_DETAIL_GPU_NO_QUERY;
}

static inline uint32_t lapse_detail_gpu_pop(lapse_detail_gpu_ring *ring,
                                            lapse_detail_gpu_stack *stack) {
    if (!stack->depth) {
        lapse_warn("unmatched_end", "a GPU zone was ended while none was open");
        return LAPSE_DETAIL_GPU_NO_QUERY;
    }
    const uint32_t depth = --stack->depth;
    if (depth >= LAPSE_DETAIL_GPU_DEPTH || !stack->has_query[depth])
        return LAPSE_DETAIL_GPU_NO_QUERY;
    return lapse_detail_gpu_await(ring, stack->zones[depth], 1);
}

#endif
