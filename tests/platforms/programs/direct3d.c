/* GPU zones through Lapse's headers for Direct3D, for ../direct3d_test.c. */
#define COBJMACROS
#include <initguid.h>

#include "direct3d.h"

#include <lapse/gpu/d3d11.h>
#include <lapse/gpu/d3d12.h>

static lapse_site *site_named(const char *name) {
    return lapse_site_define(&(lapse_site){.name = name});
}

static ID3D11Device *device_11;
static ID3D11DeviceContext *context_11;
static ID3D11RenderTargetView *target_11;

void open_direct3d_11(ID3D11Device **device, ID3D11DeviceContext **context) {
    OK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                         &device_11, NULL, &context_11));
    *device = device_11;
    *context = context_11;
}

/* An exit would kill Wine's rendering thread wherever it is, even in the middle of a free. */
void close_direct3d_11(void) {
    if (target_11)
        ID3D11RenderTargetView_Release(target_11);
    ID3D11DeviceContext_Release(context_11);
    REQUIRE(ID3D11Device_Release(device_11) == 0);
}

static void await_11(ID3D11Query *query, void *data, UINT size) {
    while (ID3D11DeviceContext_GetData(context_11, (ID3D11Asynchronous *)query, data, size, 0) ==
           S_FALSE)
        Sleep(1);
}

static void clear_11(void) {
    if (!target_11) {
        const D3D11_TEXTURE2D_DESC wanted = {256,
                                             256,
                                             1,
                                             1,
                                             DXGI_FORMAT_R8G8B8A8_UNORM,
                                             {1, 0},
                                             D3D11_USAGE_DEFAULT,
                                             D3D11_BIND_RENDER_TARGET,
                                             0,
                                             0};
        ID3D11Texture2D *picture;
        OK(ID3D11Device_CreateTexture2D(device_11, &wanted, NULL, &picture));
        OK(ID3D11Device_CreateRenderTargetView(device_11, (ID3D11Resource *)picture, NULL,
                                               &target_11));
        ID3D11Texture2D_Release(picture);
    }
    ID3D11DeviceContext_ClearRenderTargetView(context_11, target_11, ((const float[]){1, 0, 0, 1}));
    ID3D11DeviceContext_Flush(context_11);
}

PROGRAM(direct3d_11) {
    open_direct3d_11(&device_11, &context_11);
    lapse_d3d11 *d3d = lapse_d3d11_create("graphics", device_11, context_11);
    REQUIRE(d3d);
    for (int frame = 0; frame < 20; frame++) {
        lapse_d3d11_begin(d3d, site_named("frame"), NULL);
        lapse_d3d11_begin(d3d, site_named("measured"), NULL);
        clear_11();
        lapse_d3d11_end(d3d);
        /* It spans two periods. */
        if (frame % 2)
            lapse_d3d11_collect(d3d);
        lapse_d3d11_end(d3d);
        UINT64 ticks[2];
        for (int i = 0; i < 2; i++)
            await_11(d3d->queries[4 * frame + 1 + i], &ticks[i], sizeof *ticks);
        note_direct_times(ticks[0], ticks[1]); /* Wine counts in nanoseconds */
        lapse_d3d11_collect(d3d);
    }
    lapse_d3d11_destroy(d3d);
    close_direct3d_11();
}

static ID3D12Device *device_12;
static ID3D12CommandQueue *queue_12;

static ID3D12CommandQueue *new_queue(D3D12_COMMAND_LIST_TYPE type) {
    ID3D12CommandQueue *queue;
    OK(ID3D12Device_CreateCommandQueue(device_12, &(D3D12_COMMAND_QUEUE_DESC){.Type = type},
                                       &IID_ID3D12CommandQueue, (void **)&queue));
    return queue;
}

void open_direct3d_12(ID3D12Device **device, ID3D12CommandQueue **queue) {
    OK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device_12));
    *device = device_12;
    *queue = queue_12 = new_queue(D3D12_COMMAND_LIST_TYPE_DIRECT);
}

ID3D12GraphicsCommandList *new_list(void) {
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    OK(ID3D12Device_CreateCommandAllocator(device_12, D3D12_COMMAND_LIST_TYPE_DIRECT,
                                           &IID_ID3D12CommandAllocator, (void **)&allocator));
    OK(ID3D12Device_CreateCommandList(device_12, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator, NULL,
                                      &IID_ID3D12GraphicsCommandList, (void **)&list));
    return list;
}

static ID3D12Fence *new_fence(void) {
    ID3D12Fence *fence;
    OK(ID3D12Device_CreateFence(device_12, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                (void **)&fence));
    return fence;
}

void execute_and_wait(ID3D12GraphicsCommandList *list) {
    ID3D12Fence *fence = new_fence();
    ID3D12CommandQueue_ExecuteCommandLists(queue_12, 1, (ID3D12CommandList **)&list);
    OK(ID3D12CommandQueue_Signal(queue_12, fence, 1));
    while (!ID3D12Fence_GetCompletedValue(fence))
        Sleep(1);
}

static ID3D12Resource *new_buffer(D3D12_HEAP_TYPE type, D3D12_RESOURCE_STATES state) {
    const D3D12_RESOURCE_DESC wanted = {
        D3D12_RESOURCE_DIMENSION_BUFFER, 0, 1 << 18, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1, 0},
        D3D12_TEXTURE_LAYOUT_ROW_MAJOR,  0};
    ID3D12Resource *buffer;
    OK(ID3D12Device_CreateCommittedResource(device_12, &(D3D12_HEAP_PROPERTIES){.Type = type}, 0,
                                            &wanted, state, NULL, &IID_ID3D12Resource,
                                            (void **)&buffer));
    return buffer;
}

PROGRAM(direct3d_12) {
    open_direct3d_12(&device_12, &queue_12);
    REQUIRE(!lapse_d3d12_create("copies", device_12, new_queue(D3D12_COMMAND_LIST_TYPE_COPY)));
    lapse_d3d12 *d3d = lapse_d3d12_create("graphics", device_12, queue_12);
    REQUIRE(d3d);
    ID3D12Resource *source = new_buffer(D3D12_HEAP_TYPE_UPLOAD, D3D12_RESOURCE_STATE_GENERIC_READ);
    ID3D12Resource *direct = new_buffer(D3D12_HEAP_TYPE_READBACK, D3D12_RESOURCE_STATE_COPY_DEST);
    UINT64 *ticks, frequency;
    OK(ID3D12Resource_Map(direct, 0, NULL, (void **)&ticks));
    OK(ID3D12CommandQueue_GetTimestampFrequency(queue_12, &frequency));
    REQUIRE(frequency == 1000000000);

    /* Recorded once: a zone that spans two lists, and one in a list that is never executed. */
    ID3D12GraphicsCommandList *first = new_list(), *last = new_list(), *unused = new_list();
    lapse_d3d12_zone frame = lapse_d3d12_begin(d3d, first, site_named("frame"), NULL);
    lapse_d3d12_zone measured = lapse_d3d12_begin(d3d, last, site_named("measured"), NULL);
    ID3D12GraphicsCommandList_CopyResource(last, direct, source);
    lapse_d3d12_end(d3d, last, measured);
    lapse_d3d12_end(d3d, last, frame);
    ID3D12GraphicsCommandList_ResolveQueryData(last, d3d->queries.heap, D3D12_QUERY_TYPE_TIMESTAMP,
                                               measured, 2, direct, 0);
    lapse_d3d12_end(d3d, unused, lapse_d3d12_begin(d3d, unused, site_named("unused"), NULL));
    lapse_d3d12_forget(d3d, unused);
    OK(ID3D12GraphicsCommandList_Close(first));
    OK(ID3D12GraphicsCommandList_Close(last));
    for (int i = 0; i < 20; i++) {
        lapse_d3d12_submit(
            d3d, 2, (ID3D12CommandList *[]){(ID3D12CommandList *)first, (ID3D12CommandList *)last});
        execute_and_wait(first);
        execute_and_wait(last);
        note_direct_times(ticks[0], ticks[1]);
        if (i % 3 == 0)
            lapse_d3d12_collect(d3d);
    }
    lapse_d3d12_destroy(d3d);
}
