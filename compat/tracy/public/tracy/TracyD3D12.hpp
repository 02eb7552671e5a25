// Tracy's macros for Direct3D 12. A zone's end copies its two timestamps to mapped memory, where
// zero means that they have not come. So nothing needs a fence, or TracyD3D12NewFrame.
#ifndef LAPSE_TRACY_D3D12_HPP
#define LAPSE_TRACY_D3D12_HPP

#include "../lapse_tracy/gpu.hpp"

#ifdef TRACY_ENABLE

#include "../lapse/gpu/d3d12.h"
#include "../lapse_tracy/gpu_queries.hpp"

#include <dxgi.h>

namespace tracy {

class D3D12QueueCtx : public detail::GpuQueries {
public:
    D3D12QueueCtx(ID3D12Device *device, ID3D12CommandQueue *queue) : m_queries() {
        const lapse_id id =
            lapse_detail_d3d12_open(&m_queries, nullptr, device, queue, 2 * kMostPairs);
        if (id)
            Start(id, kMostPairs);
    }

    ~D3D12QueueCtx() {
        Collect();
        GiveUpUntil(Head());
        lapse_detail_d3d12_close(&m_queries);
    }

    void NewFrame() {}

    void Collect() {
        if (!m_queue || IsLost())
            return;
        lapse_detail_d3d12_calibrate(&m_queries, m_queue);
        const bool is_there = SUCCEEDED(m_queries.device->GetDeviceRemovedReason());
        volatile uint64_t *const ticks = m_queries.ticks;
        CollectWith(
            [=](size_t first, size_t count, detail::GpuPair *pairs) {
                for (size_t i = 0; is_there && i < count; i++) {
                    pairs[i].begin.is_available = pairs[i].begin.ticks = ticks[2 * (first + i)];
                    pairs[i].end.is_available = pairs[i].end.ticks = ticks[2 * (first + i) + 1];
                }
                return is_there;
            },
            [=](size_t first, size_t count) {
                for (size_t i = 2 * first; i < 2 * (first + count); i++)
                    ticks[i] = 0;
            });
    }

private:
    friend class D3D12ZoneScope;
    lapse_detail_d3d12_queries m_queries;
};

class D3D12ZoneScope {
public:
    D3D12ZoneScope(detail::GpuSite site, D3D12QueueCtx *context,
                   ID3D12GraphicsCommandList *commands)
        : m_context(site.site ? context : nullptr), m_commands(commands), m_zone() {
        if (m_context && (m_zone = m_context->Begin(site.site)).query != D3D12QueueCtx::kNone)
            m_commands->EndQuery(m_context->m_queries.heap, D3D12_QUERY_TYPE_TIMESTAMP,
                                 m_zone.query);
    }
    LAPSE_TRACY_GPU_CONSTRUCTORS(D3D12ZoneScope, (D3D12QueueCtx * context, ),
                                 (ID3D12GraphicsCommandList * commands, ), (context, commands));
    // Unlike the others, these two have the command list before the location.
    D3D12ZoneScope(D3D12QueueCtx *context, ID3D12GraphicsCommandList *commands,
                   const SourceLocationData *location, bool active)
        : D3D12ZoneScope(context, location, commands, active) {}
    D3D12ZoneScope(D3D12QueueCtx *context, ID3D12GraphicsCommandList *commands,
                   const SourceLocationData *location, int32_t, bool active)
        : D3D12ZoneScope(context, location, commands, active) {}

    ~D3D12ZoneScope() {
        if (!m_context)
            return;
        D3D12QueueCtx::End(m_zone);
        if (m_zone.query == D3D12QueueCtx::kNone)
            return;
        const lapse_detail_d3d12_queries &queries = m_context->m_queries;
        m_commands->EndQuery(queries.heap, D3D12_QUERY_TYPE_TIMESTAMP, m_zone.query + 1);
        m_commands->ResolveQueryData(queries.heap, D3D12_QUERY_TYPE_TIMESTAMP, m_zone.query, 2,
                                     queries.buffer, m_zone.query * sizeof(uint64_t));
    }

private:
    D3D12QueueCtx *m_context;
    ID3D12GraphicsCommandList *m_commands;
    D3D12QueueCtx::Zone m_zone;
};

static inline D3D12QueueCtx *CreateD3D12Context(ID3D12Device *device, ID3D12CommandQueue *queue) {
    return new D3D12QueueCtx(device, queue);
}

static inline void DestroyD3D12Context(D3D12QueueCtx *context) {
    delete context;
}

} // namespace tracy

using TracyD3D12Ctx = tracy::D3D12QueueCtx *;

#else

namespace tracy {
class D3D12ZoneScope {};
} // namespace tracy
using TracyD3D12Ctx = void *;

#endif

#define TracyD3D12Context(...) LAPSE_TRACY_GPU_NEW(::tracy::CreateD3D12Context(__VA_ARGS__))
#define TracyD3D12Destroy(ctx) LAPSE_TRACY_GPU_DO(::tracy::DestroyD3D12Context(ctx))
#define TracyD3D12ContextName(ctx, name, size) LAPSE_TRACY_GPU_DO((ctx)->Name(name, size))
#define TracyD3D12Collect(ctx) LAPSE_TRACY_GPU_DO((ctx)->Collect())
#define TracyD3D12NewFrame(ctx) LAPSE_TRACY_GPU_DO((ctx)->NewFrame())

#define TracyD3D12NamedZoneCS(ctx, var, commands, name, color, depth, active) \
    LAPSE_TRACY_GPU_SCOPE(D3D12ZoneScope, var, name, color, depth, active, ctx, commands)
#define TracyD3D12NamedZoneC(ctx, var, commands, name, color, active) \
    TracyD3D12NamedZoneCS(ctx, var, commands, name, color, 0, active)
#define TracyD3D12NamedZoneS(ctx, var, commands, name, depth, active) \
    TracyD3D12NamedZoneCS(ctx, var, commands, name, 0, depth, active)
#define TracyD3D12NamedZone(ctx, var, commands, name, active) \
    TracyD3D12NamedZoneCS(ctx, var, commands, name, 0, 0, active)
#define TracyD3D12ZoneCS(ctx, commands, name, color, depth) \
    LAPSE_TRACY_GPU_UNNAMED(                                \
        TracyD3D12NamedZoneCS(ctx, ___tracy_gpu_zone, commands, name, color, depth, true))
#define TracyD3D12ZoneC(ctx, commands, name, color) TracyD3D12ZoneCS(ctx, commands, name, color, 0)
#define TracyD3D12ZoneS(ctx, commands, name, depth) TracyD3D12ZoneCS(ctx, commands, name, 0, depth)
#define TracyD3D12Zone(ctx, commands, name) TracyD3D12ZoneCS(ctx, commands, name, 0, 0)
#define TracyD3D12ZoneTransientS(ctx, var, commands, name, depth, active) \
    LAPSE_TRACY_GPU_TRANSIENT(D3D12ZoneScope, var, name, depth, active, ctx, commands)
#define TracyD3D12ZoneTransient(ctx, var, commands, name, active) \
    TracyD3D12ZoneTransientS(ctx, var, commands, name, 0, active)

#endif
