/* What gpu/d3d12.h declares. Not part of the contract.
 *
 * A flush is a command list of ours, which resolves queries to mapped memory, and a signal of our
 * fence. That happens in the queue's order, so a list may be executed again before it is read. */
#ifndef LAPSE_DETAIL_D3D12_QUERIES_H
#define LAPSE_DETAIL_D3D12_QUERIES_H

#include "com.h"
#include "gpu_marks.h"

/* A queue's timestamp queries, and as many places to resolve them to. */
typedef struct lapse_detail_d3d12_queries {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    D3D12_COMMAND_LIST_TYPE type;
    ID3D12QueryHeap *heap;
    ID3D12Resource *buffer;
    uint64_t *ticks;
    int64_t calibration_due;
} lapse_detail_d3d12_queries;

typedef struct lapse_detail_d3d12_flush {
    ID3D12CommandAllocator *allocator;
    uint32_t until; /* a count of the ring */
} lapse_detail_d3d12_flush;

struct lapse_d3d12 {
    lapse_detail_d3d12_queries queries;
    ID3D12GraphicsCommandList *list;
    ID3D12Fence *fence; /* counts the flushes that have run */
    int is_lost;
    uint64_t flushes_begun, flushes_read;
    lapse_detail_d3d12_flush flushes[LAPSE_DETAIL_GPU_FLUSHES];
    lapse_detail_gpu_marks marks;
};

/* Wine cannot read the counter, and says 0. */
static inline void lapse_detail_d3d12_calibrate(lapse_detail_d3d12_queries *queries, lapse_id id) {
    UINT64 ticks, host_ticks;
    const int64_t before = lapse_now();
    if (lapse_detail_gpu_is_due(&queries->calibration_due, before) &&
        SUCCEEDED(LAPSE_DETAIL_CALL(queries->queue, GetClockCalibration, &ticks, &host_ticks)) &&
        ticks)
        lapse_gpu_calibrate(id, ticks, before, lapse_now());
}

static inline D3D12_COMMAND_LIST_TYPE lapse_detail_d3d12_type_of(ID3D12CommandQueue *queue) {
#if defined(__cplusplus) && !defined(CINTERFACE)
    return queue->GetDesc().Type;
#else
    D3D12_COMMAND_QUEUE_DESC description;
    return queue->lpVtbl->GetDesc(queue, &description)->Type;
#endif
}

static inline int lapse_detail_d3d12_make(lapse_detail_d3d12_queries *queries, UINT count) {
    const D3D12_QUERY_HEAP_DESC heap = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, count, 0};
    const D3D12_HEAP_PROPERTIES memory = {D3D12_HEAP_TYPE_READBACK, D3D12_CPU_PAGE_PROPERTY_UNKNOWN,
                                          D3D12_MEMORY_POOL_UNKNOWN, 0, 0};
    D3D12_RESOURCE_DESC buffer;
    memset(&buffer, 0, sizeof buffer);
    buffer.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    buffer.Width = count * sizeof *queries->ticks;
    buffer.Height = buffer.SampleDesc.Count = buffer.DepthOrArraySize = buffer.MipLevels = 1;
    buffer.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    if (FAILED(LAPSE_DETAIL_CALL(queries->device, CreateQueryHeap, &heap,
                                 LAPSE_DETAIL_IID(ID3D12QueryHeap), (void **)&queries->heap)) ||
        FAILED(LAPSE_DETAIL_CALL(queries->device, CreateCommittedResource, &memory,
                                 D3D12_HEAP_FLAG_NONE, &buffer, D3D12_RESOURCE_STATE_COPY_DEST,
                                 NULL, LAPSE_DETAIL_IID(ID3D12Resource),
                                 (void **)&queries->buffer)) ||
        FAILED(LAPSE_DETAIL_CALL(queries->buffer, Map, 0, NULL, (void **)&queries->ticks)))
        return 0;
    memset(queries->ticks, 0, count * sizeof *queries->ticks);
    return 1;
}

/* Of a zeroed struct, which is to be closed even if this gives 0. */
static inline lapse_id lapse_detail_d3d12_open(lapse_detail_d3d12_queries *queries,
                                               const char *name, ID3D12Device *device,
                                               ID3D12CommandQueue *queue, UINT count) {
    LAPSE_DETAIL_ASK(device, AddRef);
    LAPSE_DETAIL_ASK(queue, AddRef);
    queries->device = device;
    queries->queue = queue;
    queries->type = lapse_detail_d3d12_type_of(queue);
    UINT64 frequency = 0;
    const int has_timestamps =
        (queries->type == D3D12_COMMAND_LIST_TYPE_DIRECT ||
         queries->type == D3D12_COMMAND_LIST_TYPE_COMPUTE) &&
        SUCCEEDED(LAPSE_DETAIL_CALL(queue, GetTimestampFrequency, &frequency)) && frequency &&
        lapse_detail_d3d12_make(queries, count);
    const lapse_id id = lapse_gpu_queue_define(name ? name : "Direct3D 12",
                                               has_timestamps ? 1e9 / (double)frequency : 1,
                                               has_timestamps ? 64 : 0);
    if (id)
        lapse_detail_d3d12_calibrate(queries, id);
    return id;
}

static inline void lapse_detail_d3d12_close(lapse_detail_d3d12_queries *queries) {
    LAPSE_DETAIL_LET_GO(queries->buffer);
    LAPSE_DETAIL_LET_GO(queries->heap);
    LAPSE_DETAIL_LET_GO(queries->queue);
    LAPSE_DETAIL_LET_GO(queries->device);
}

static inline int lapse_detail_d3d12_check(lapse_d3d12 *d3d, HRESULT result) {
    if (FAILED(result) && !d3d->is_lost) {
        d3d->is_lost = 1;
        lapse_detail_gpu_warn_of_loss(d3d->marks.ring.queue);
    }
    return SUCCEEDED(result);
}

static inline int lapse_detail_d3d12_start(lapse_d3d12 *d3d, ID3D12CommandAllocator **allocator) {
    const lapse_detail_d3d12_queries *queries = &d3d->queries;
    HRESULT result =
        *allocator
            ? LAPSE_DETAIL_ASK(*allocator, Reset)
            : LAPSE_DETAIL_CALL(queries->device, CreateCommandAllocator, queries->type,
                                LAPSE_DETAIL_IID(ID3D12CommandAllocator), (void **)allocator);
    if (SUCCEEDED(result))
        result = d3d->list ? LAPSE_DETAIL_CALL(d3d->list, Reset, *allocator, NULL)
                           : LAPSE_DETAIL_CALL(queries->device, CreateCommandList, 0, queries->type,
                                               *allocator, NULL,
                                               LAPSE_DETAIL_IID(ID3D12GraphicsCommandList),
                                               (void **)&d3d->list);
    return lapse_detail_d3d12_check(d3d, result);
}

/* False if the GPU is too far behind for another. */
static inline int lapse_detail_d3d12_try_flush(lapse_d3d12 *d3d) {
    lapse_detail_gpu_ring *ring = &d3d->marks.ring;
    const lapse_detail_d3d12_queries *queries = &d3d->queries;
    if (d3d->is_lost || (d3d->marks.flushed == ring->head && !d3d->marks.has_overflowed))
        return 1;
    if (d3d->flushes_begun - d3d->flushes_read == LAPSE_DETAIL_GPU_FLUSHES)
        return 0;
    lapse_detail_d3d12_flush *flush = &d3d->flushes[d3d->flushes_begun % LAPSE_DETAIL_GPU_FLUSHES];
    if (!lapse_detail_d3d12_start(d3d, &flush->allocator))
        return 1;
    for (uint32_t at = d3d->marks.flushed, count; at != ring->head; at += count) {
        count = lapse_detail_gpu_run(&d3d->marks, at);
        LAPSE_DETAIL_CALL(d3d->list, ResolveQueryData, queries->heap, D3D12_QUERY_TYPE_TIMESTAMP,
                          d3d->marks.queries[at % LAPSE_DETAIL_GPU_QUERIES], count, queries->buffer,
                          at % LAPSE_DETAIL_GPU_QUERIES * sizeof *queries->ticks);
    }
    flush->until = ring->head;
    lapse_detail_gpu_note_flush(&d3d->marks, 1);
    if (lapse_detail_d3d12_check(d3d, LAPSE_DETAIL_ASK(d3d->list, Close))) {
        ID3D12CommandList *list = (ID3D12CommandList *)d3d->list;
        LAPSE_DETAIL_CALL(queries->queue, ExecuteCommandLists, 1, &list);
        if (lapse_detail_d3d12_check(
                d3d, LAPSE_DETAIL_CALL(queries->queue, Signal, d3d->fence, d3d->flushes_begun + 1)))
            d3d->flushes_begun++;
    }
    return 1;
}

static inline void lapse_detail_d3d12_read(lapse_d3d12 *d3d) {
    lapse_detail_gpu_ring *ring = &d3d->marks.ring;
    const UINT64 done = LAPSE_DETAIL_ASK(d3d->fence, GetCompletedValue);
    /* So the fences of a removed device say. */
    if (d3d->is_lost || !lapse_detail_d3d12_check(d3d, done == UINT64_MAX ? E_FAIL : S_OK))
        return;
    lapse_detail_d3d12_calibrate(&d3d->queries, ring->queue);
    for (; d3d->flushes_read < done; d3d->flushes_read++)
        while (ring->tail != d3d->flushes[d3d->flushes_read % LAPSE_DETAIL_GPU_FLUSHES].until)
            lapse_detail_gpu_answer(ring,
                                    d3d->queries.ticks[ring->tail % LAPSE_DETAIL_GPU_QUERIES]);
    lapse_detail_gpu_report(ring);
}

static inline void lapse_d3d12_collect(lapse_d3d12 *d3d) {
    if (!d3d)
        return;
    lapse_detail_d3d12_read(d3d);
    lapse_detail_d3d12_try_flush(d3d);
}

static inline void lapse_d3d12_submit(lapse_d3d12 *d3d, UINT count,
                                      ID3D12CommandList *const *lists) {
    if (!d3d)
        return;
    int must_flush = 0;
    for (UINT i = 0; i < count && !must_flush; i++)
        must_flush = lapse_detail_gpu_needs_flush(&d3d->marks, lists[i]);
    if (must_flush || lapse_detail_gpu_room(&d3d->marks.ring) < LAPSE_DETAIL_GPU_QUERIES / 2) {
        lapse_detail_d3d12_read(d3d);
        if (!lapse_detail_d3d12_try_flush(d3d) && must_flush)
            lapse_detail_gpu_note_flush(&d3d->marks, 0);
    }
    for (UINT i = 0; i < count && !d3d->is_lost; i++)
        lapse_detail_gpu_announce(&d3d->marks, lists[i]);
}

static inline lapse_d3d12_zone lapse_d3d12_begin(lapse_d3d12 *d3d, ID3D12GraphicsCommandList *list,
                                                 lapse_site *site, const char *name) {
    const uint32_t query = d3d ? lapse_detail_gpu_mark_begin(&d3d->marks, list, site, name) : 0;
    if (query)
        LAPSE_DETAIL_CALL(list, EndQuery, d3d->queries.heap, D3D12_QUERY_TYPE_TIMESTAMP, query);
    return query;
}

static inline void lapse_d3d12_end(lapse_d3d12 *d3d, ID3D12GraphicsCommandList *list,
                                   lapse_d3d12_zone zone) {
    const uint32_t query = d3d && zone ? lapse_detail_gpu_mark_end(&d3d->marks, list, zone) : 0;
    if (query)
        LAPSE_DETAIL_CALL(list, EndQuery, d3d->queries.heap, D3D12_QUERY_TYPE_TIMESTAMP, query);
}

static inline void lapse_d3d12_forget(lapse_d3d12 *d3d, ID3D12GraphicsCommandList *list) {
    if (d3d)
        lapse_detail_gpu_forget(&d3d->marks, list);
}

static inline void lapse_d3d12_destroy(lapse_d3d12 *d3d) {
    if (!d3d)
        return;
    /* The first flush may find no room. Without an event, the fence's call waits. */
    for (int i = 0; d3d->fence && i < 2; i++) {
        lapse_detail_d3d12_try_flush(d3d);
        LAPSE_DETAIL_CALL(d3d->fence, SetEventOnCompletion, d3d->flushes_begun, NULL);
        lapse_detail_d3d12_read(d3d);
    }
    LAPSE_DETAIL_LET_GO(d3d->list);
    for (uint32_t i = 0; i < LAPSE_DETAIL_GPU_FLUSHES; i++)
        LAPSE_DETAIL_LET_GO(d3d->flushes[i].allocator);
    LAPSE_DETAIL_LET_GO(d3d->fence);
    lapse_detail_d3d12_close(&d3d->queries);
    lapse_detail_gpu_marks_free(&d3d->marks);
    free(d3d);
}

static inline lapse_d3d12 *lapse_d3d12_create(const char *name, ID3D12Device *device,
                                              ID3D12CommandQueue *queue) {
    lapse_d3d12 *d3d = (lapse_d3d12 *)calloc(1, sizeof *d3d);
    if (!d3d)
        return NULL;
    const lapse_id id =
        lapse_detail_d3d12_open(&d3d->queries, name, device, queue, LAPSE_DETAIL_GPU_QUERIES);
    lapse_detail_gpu_marks_init(&d3d->marks, id);
    if (id && lapse_detail_d3d12_check(
                  d3d, LAPSE_DETAIL_CALL(device, CreateFence, 0, D3D12_FENCE_FLAG_NONE,
                                         LAPSE_DETAIL_IID(ID3D12Fence), (void **)&d3d->fence)))
        return d3d;
    lapse_d3d12_destroy(d3d);
    return NULL;
}

#endif
