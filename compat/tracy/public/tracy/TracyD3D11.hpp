// Tracy's macros for Direct3D 11, on <lapse/gpu/d3d11.h>.
#ifndef LAPSE_TRACY_D3D11_HPP
#define LAPSE_TRACY_D3D11_HPP

#include "../lapse_tracy/gpu.hpp"

#ifdef TRACY_ENABLE

#include "../lapse/gpu/d3d11.h"

namespace tracy {

class D3D11Ctx : public detail::GpuQueue {
public:
    D3D11Ctx(ID3D11Device *device, ID3D11DeviceContext *context)
        : m_d3d(lapse_d3d11_create(nullptr, device, context)) {
        m_queue = m_d3d ? m_d3d->ring.queue : 0;
    }
    ~D3D11Ctx() { lapse_d3d11_destroy(m_d3d); }

    void Collect() { lapse_d3d11_collect(m_d3d); }

private:
    friend class D3D11ZoneScope;
    lapse_d3d11 *m_d3d;
};

class D3D11ZoneScope {
public:
    D3D11ZoneScope(detail::GpuSite site, D3D11Ctx *context)
        : m_d3d(site.site && context ? context->m_d3d : nullptr) {
        lapse_d3d11_begin(m_d3d, site.site, nullptr);
    }
    LAPSE_TRACY_GPU_CONSTRUCTORS(D3D11ZoneScope, (D3D11Ctx * context, ), (), (context));

    ~D3D11ZoneScope() { lapse_d3d11_end(m_d3d); }

private:
    lapse_d3d11 *m_d3d;
};

static inline D3D11Ctx *CreateD3D11Context(ID3D11Device *device, ID3D11DeviceContext *context) {
    return new D3D11Ctx(device, context);
}

static inline void DestroyD3D11Context(D3D11Ctx *context) {
    delete context;
}

} // namespace tracy

using TracyD3D11Ctx = tracy::D3D11Ctx *;

#else

namespace tracy {
class D3D11ZoneScope {};
} // namespace tracy
using TracyD3D11Ctx = void *;

#endif

#define TracyD3D11Context(...) LAPSE_TRACY_GPU_NEW(::tracy::CreateD3D11Context(__VA_ARGS__))
#define TracyD3D11Destroy(ctx) LAPSE_TRACY_GPU_DO(::tracy::DestroyD3D11Context(ctx))
#define TracyD3D11ContextName(ctx, name, size) LAPSE_TRACY_GPU_DO((ctx)->Name(name, size))
#define TracyD3D11Collect(ctx) LAPSE_TRACY_GPU_DO((ctx)->Collect())
#define TracyD3D11NewFrame(ctx)

#define TracyD3D11NamedZoneCS(ctx, var, name, color, depth, active) \
    LAPSE_TRACY_GPU_SCOPE(D3D11ZoneScope, var, name, color, depth, active, ctx)
#define TracyD3D11NamedZoneC(ctx, var, name, color, active) \
    TracyD3D11NamedZoneCS(ctx, var, name, color, 0, active)
#define TracyD3D11NamedZoneS(ctx, var, name, depth, active) \
    TracyD3D11NamedZoneCS(ctx, var, name, 0, depth, active)
#define TracyD3D11NamedZone(ctx, var, name, active) \
    TracyD3D11NamedZoneCS(ctx, var, name, 0, 0, active)
#define TracyD3D11ZoneCS(ctx, name, color, depth) \
    LAPSE_TRACY_GPU_UNNAMED(TracyD3D11NamedZoneCS(ctx, ___tracy_gpu_zone, name, color, depth, true))
#define TracyD3D11ZoneC(ctx, name, color) TracyD3D11ZoneCS(ctx, name, color, 0)
#define TracyD3D11ZoneS(ctx, name, depth) TracyD3D11ZoneCS(ctx, name, 0, depth)
#define TracyD3D11Zone(ctx, name) TracyD3D11ZoneCS(ctx, name, 0, 0)
#define TracyD3D11ZoneTransientS(ctx, var, name, depth, active) \
    LAPSE_TRACY_GPU_TRANSIENT(D3D11ZoneScope, var, name, depth, active, ctx)
#define TracyD3D11ZoneTransient(ctx, var, name, active) \
    TracyD3D11ZoneTransientS(ctx, var, name, 0, active)

#endif
