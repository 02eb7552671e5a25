/* What gpu/d3d11.h declares. Not part of the contract.
 *
 * Each place in the ring has a query. Timestamps mean something only inside a disjoint query, which
 * gives their frequency afterwards; so one runs from each collection to the next, and the queue
 * counts in nanoseconds. The counter cannot be read without waiting, so there is no calibration. */
#ifndef LAPSE_DETAIL_D3D11_QUERIES_H
#define LAPSE_DETAIL_D3D11_QUERIES_H

#include "com.h"
#include "gpu_ring.h"

#define LAPSE_DETAIL_D3D11_PERIODS 16u

typedef struct lapse_detail_d3d11_period {
    ID3D11Query *disjoint;
    uint32_t until; /* a count of the ring */
} lapse_detail_d3d11_period;

struct lapse_d3d11 {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    int is_lost;
    uint32_t period, oldest_period, period_start; /* the last is a count of the ring */
    lapse_detail_d3d11_period periods[LAPSE_DETAIL_D3D11_PERIODS];
    lapse_detail_gpu_stack stack;
    ID3D11Query *queries[LAPSE_DETAIL_GPU_QUERIES];
    lapse_detail_gpu_ring ring;
};

static inline int lapse_detail_d3d11_check(lapse_d3d11 *d3d, HRESULT result) {
    if (FAILED(result) && !d3d->is_lost) {
        d3d->is_lost = 1;
        lapse_detail_gpu_warn_of_loss(d3d->ring.queue);
    }
    return result == S_OK;
}

static inline HRESULT lapse_detail_d3d11_make(ID3D11Device *device, D3D11_QUERY kind,
                                              ID3D11Query **query) {
    const D3D11_QUERY_DESC wanted = {kind, 0};
    return *query ? S_OK : LAPSE_DETAIL_CALL(device, CreateQuery, &wanted, query);
}

static inline lapse_detail_d3d11_period *lapse_detail_d3d11_period_at(lapse_d3d11 *d3d,
                                                                      uint32_t count) {
    return &d3d->periods[count % LAPSE_DETAIL_D3D11_PERIODS];
}

static inline void lapse_detail_d3d11_begin_period(lapse_d3d11 *d3d) {
    ID3D11Query **query = &lapse_detail_d3d11_period_at(d3d, d3d->period)->disjoint;
    d3d->period_start = d3d->ring.head;
    if (lapse_detail_d3d11_check(
            d3d, lapse_detail_d3d11_make(d3d->device, D3D11_QUERY_TIMESTAMP_DISJOINT, query)))
        LAPSE_DETAIL_CALL(d3d->context, Begin, (ID3D11Asynchronous *)*query);
}

static inline void lapse_detail_d3d11_end_period(lapse_d3d11 *d3d) {
    lapse_detail_d3d11_period *period = lapse_detail_d3d11_period_at(d3d, d3d->period++);
    period->until = d3d->ring.head;
    LAPSE_DETAIL_CALL(d3d->context, End, (ID3D11Asynchronous *)period->disjoint);
}

static inline int lapse_detail_d3d11_get(lapse_d3d11 *d3d, ID3D11Query *query, void *data,
                                         UINT size) {
    return lapse_detail_d3d11_check(d3d, LAPSE_DETAIL_CALL(d3d->context, GetData,
                                                           (ID3D11Asynchronous *)query, data, size,
                                                           D3D11_ASYNC_GETDATA_DONOTFLUSH));
}

static inline void lapse_detail_d3d11_read(lapse_d3d11 *d3d) {
    lapse_detail_gpu_ring *ring = &d3d->ring;
    for (; d3d->oldest_period != d3d->period; d3d->oldest_period++) {
        const lapse_detail_d3d11_period *period =
            lapse_detail_d3d11_period_at(d3d, d3d->oldest_period);
        D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock;
        if (!lapse_detail_d3d11_get(d3d, period->disjoint, &clock, sizeof clock))
            return;
        if (clock.Disjoint || !clock.Frequency) {
            lapse_gpu_disjoint(ring->queue);
            ring->reported = ring->tail = period->until;
        }
        UINT64 ticks;
        while (ring->tail != period->until &&
               lapse_detail_d3d11_get(d3d, d3d->queries[ring->tail % LAPSE_DETAIL_GPU_QUERIES],
                                      &ticks, sizeof ticks))
            lapse_detail_gpu_answer(ring,
                                    ticks / clock.Frequency * 1000000000 +
                                        ticks % clock.Frequency * 1000000000 / clock.Frequency);
        lapse_detail_gpu_report(ring);
        if (ring->tail != period->until)
            return;
    }
}

static inline void lapse_d3d11_collect(lapse_d3d11 *d3d) {
    if (!d3d || d3d->is_lost)
        return;
    if (d3d->period_start != d3d->ring.head &&
        d3d->period + 1 - d3d->oldest_period < LAPSE_DETAIL_D3D11_PERIODS) {
        lapse_detail_d3d11_end_period(d3d);
        lapse_detail_d3d11_begin_period(d3d);
    }
    lapse_detail_d3d11_read(d3d);
}

static inline void lapse_detail_d3d11_write(lapse_d3d11 *d3d, uint32_t number) {
    if (number != LAPSE_DETAIL_GPU_NO_QUERY &&
        lapse_detail_d3d11_check(d3d, lapse_detail_d3d11_make(d3d->device, D3D11_QUERY_TIMESTAMP,
                                                              &d3d->queries[number])))
        LAPSE_DETAIL_CALL(d3d->context, End, (ID3D11Asynchronous *)d3d->queries[number]);
}

static inline void lapse_d3d11_begin(lapse_d3d11 *d3d, lapse_site *site, const char *name) {
    if (d3d && d3d->ring.head - d3d->period_start >= LAPSE_DETAIL_GPU_QUERIES / 4)
        lapse_d3d11_collect(d3d);
    if (d3d && !d3d->is_lost)
        lapse_detail_d3d11_write(d3d, lapse_detail_gpu_push(&d3d->ring, &d3d->stack, site, name));
}

static inline void lapse_d3d11_end(lapse_d3d11 *d3d) {
    if (d3d && !d3d->is_lost)
        lapse_detail_d3d11_write(d3d, lapse_detail_gpu_pop(&d3d->ring, &d3d->stack));
}

static inline lapse_d3d11 *lapse_d3d11_create(const char *name, ID3D11Device *device,
                                              ID3D11DeviceContext *context) {
    ID3D11Query *first = NULL;
    const int has_timestamps =
        SUCCEEDED(lapse_detail_d3d11_make(device, D3D11_QUERY_TIMESTAMP, &first));
    const lapse_id queue =
        lapse_gpu_queue_define(name ? name : "Direct3D 11", 1, has_timestamps ? 64 : 0);
    lapse_d3d11 *d3d = queue ? (lapse_d3d11 *)calloc(1, sizeof *d3d) : NULL;
    if (!d3d) {
        LAPSE_DETAIL_LET_GO(first);
        return NULL;
    }
    LAPSE_DETAIL_ASK(device, AddRef);
    LAPSE_DETAIL_ASK(context, AddRef);
    d3d->device = device;
    d3d->context = context;
    d3d->queries[0] = first;
    d3d->ring.queue = queue;
    lapse_detail_d3d11_begin_period(d3d);
    return d3d;
}

static inline void lapse_d3d11_destroy(lapse_d3d11 *d3d) {
    if (!d3d)
        return;
    if (!d3d->is_lost) {
        lapse_detail_d3d11_end_period(d3d);
        LAPSE_DETAIL_ASK(d3d->context, Flush);
    }
    for (const ULONGLONG since = GetTickCount64();
         !d3d->is_lost && d3d->ring.tail != d3d->ring.head && GetTickCount64() - since < 2000;
         Sleep(1))
        lapse_detail_d3d11_read(d3d);
    lapse_detail_gpu_abandon(&d3d->ring);
    for (uint32_t i = 0; i < LAPSE_DETAIL_GPU_QUERIES; i++)
        LAPSE_DETAIL_LET_GO(d3d->queries[i]);
    for (uint32_t i = 0; i < LAPSE_DETAIL_D3D11_PERIODS; i++)
        LAPSE_DETAIL_LET_GO(d3d->periods[i].disjoint);
    LAPSE_DETAIL_LET_GO(d3d->context);
    LAPSE_DETAIL_LET_GO(d3d->device);
    free(d3d);
}

#endif
