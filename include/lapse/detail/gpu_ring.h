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

typedef struct lapse_detail_gpu_reading {
    lapse_gpu_zone zone;
    uint32_t query, is_end;
} lapse_detail_gpu_reading;

typedef struct lapse_detail_gpu_ring {
    lapse_id queue;
    uint32_t head, tail; /* these count on, and wrap round */
    lapse_detail_gpu_reading readings[LAPSE_DETAIL_GPU_QUERIES];
} lapse_detail_gpu_ring;

static inline lapse_detail_gpu_reading *lapse_detail_gpu_at(lapse_detail_gpu_ring *ring,
                                                            uint32_t count) {
    return &ring->readings[count % LAPSE_DETAIL_GPU_QUERIES];
}

static inline uint32_t lapse_detail_gpu_room(const lapse_detail_gpu_ring *ring) {
    return LAPSE_DETAIL_GPU_QUERIES - (ring->head - ring->tail);
}

static inline uint32_t lapse_detail_gpu_await(lapse_detail_gpu_ring *ring, lapse_gpu_zone zone,
                                              uint32_t query, int is_end) {
    lapse_detail_gpu_reading reading = {zone, query, (uint32_t)is_end};
    *lapse_detail_gpu_at(ring, ring->head++) = reading;
    return query;
}

static inline void lapse_detail_gpu_report(lapse_gpu_zone zone, int is_end, uint64_t ticks) {
    if (is_end)
        lapse_gpu_ended(zone, ticks);
    else
        lapse_gpu_began(zone, ticks);
}

/* Settles the oldest reading. */
static inline void lapse_detail_gpu_answer(lapse_detail_gpu_ring *ring, int is_known,
                                           uint64_t ticks) {
    const lapse_detail_gpu_reading *reading = lapse_detail_gpu_at(ring, ring->tail++);
    if (is_known)
        lapse_detail_gpu_report(reading->zone, (int)reading->is_end, ticks);
    else
        lapse_gpu_lose(reading->zone);
}

static inline void lapse_detail_gpu_abandon(lapse_detail_gpu_ring *ring) {
    while (ring->tail != ring->head)
        lapse_detail_gpu_answer(ring, 0, 0);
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
        return lapse_detail_gpu_await(ring, zone, ring->head % LAPSE_DETAIL_GPU_QUERIES, 0);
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
    return lapse_detail_gpu_await(ring, stack->zones[depth], ring->head % LAPSE_DETAIL_GPU_QUERIES,
                                  1);
}

#endif
