// Tracy's macros for OpenCL, on <lapse/gpu/opencl.h>.
#ifndef LAPSE_TRACY_OPENCL_HPP
#define LAPSE_TRACY_OPENCL_HPP

#include "../lapse_tracy/gpu.hpp"

#ifdef TRACY_ENABLE

#include "../lapse/gpu/opencl.h"

namespace tracy {

class OpenCLCtx : public detail::GpuQueue {
public:
    OpenCLCtx(cl_context, cl_device_id) : m_cl(lapse_cl_create(nullptr)) {
        m_queue = m_cl ? m_cl->queue : 0;
    }
    ~OpenCLCtx() { lapse_cl_destroy(m_cl); }

    void Collect() { lapse_cl_collect(m_cl); }

private:
    friend class OpenCLCtxScope;
    lapse_cl *m_cl;
};

class OpenCLCtxScope {
public:
    OpenCLCtxScope(detail::GpuSite site, OpenCLCtx *context)
        : m_cl(site.site && context ? context->m_cl : nullptr),
          m_zone(lapse_cl_begin(m_cl, site.site, nullptr)) {}
    LAPSE_TRACY_GPU_CONSTRUCTORS(OpenCLCtxScope, (OpenCLCtx * context, ), (), (context));

    ~OpenCLCtxScope() { SetEvent(nullptr); }

    void SetEvent(cl_event event) {
        lapse_cl_end(m_cl, m_zone, event);
        m_cl = nullptr;
    }

private:
    lapse_cl *m_cl;
    lapse_cl_zone m_zone;
};

static inline OpenCLCtx *CreateCLContext(cl_context context, cl_device_id device) {
    return new OpenCLCtx(context, device);
}

static inline void DestroyCLContext(OpenCLCtx *context) {
    delete context;
}

} // namespace tracy

using TracyCLCtx = tracy::OpenCLCtx *;

#else

namespace tracy {
class OpenCLCtxScope {};
} // namespace tracy
using TracyCLCtx = void *;

#endif

#define TracyCLContext(...) LAPSE_TRACY_GPU_NEW(::tracy::CreateCLContext(__VA_ARGS__))
#define TracyCLDestroy(ctx) LAPSE_TRACY_GPU_DO(::tracy::DestroyCLContext(ctx))
#define TracyCLContextName(ctx, name, size) LAPSE_TRACY_GPU_DO((ctx)->Name(name, size))
#define TracyCLCollect(ctx) LAPSE_TRACY_GPU_DO((ctx)->Collect())
#define TracyCLNamedZoneSetEvent(var, event) LAPSE_TRACY_GPU_DO(var.SetEvent(event))
#define TracyCLZoneSetEvent(event) TracyCLNamedZoneSetEvent(___tracy_gpu_zone, event)

#define TracyCLNamedZoneCS(ctx, var, name, color, depth, active) \
    LAPSE_TRACY_GPU_SCOPE(OpenCLCtxScope, var, name, color, depth, active, ctx)
#define TracyCLNamedZoneC(ctx, var, name, color, active) \
    TracyCLNamedZoneCS(ctx, var, name, color, 0, active)
#define TracyCLNamedZoneS(ctx, var, name, depth, active) \
    TracyCLNamedZoneCS(ctx, var, name, 0, depth, active)
#define TracyCLNamedZone(ctx, var, name, active) TracyCLNamedZoneCS(ctx, var, name, 0, 0, active)
#define TracyCLZoneCS(ctx, name, color, depth) \
    LAPSE_TRACY_GPU_UNNAMED(TracyCLNamedZoneCS(ctx, ___tracy_gpu_zone, name, color, depth, true))
#define TracyCLZoneC(ctx, name, color) TracyCLZoneCS(ctx, name, color, 0)
#define TracyCLZoneS(ctx, name, depth) TracyCLZoneCS(ctx, name, 0, depth)
#define TracyCLZone(ctx, name) TracyCLZoneCS(ctx, name, 0, 0)
#define TracyCLZoneTransientS(ctx, var, name, depth, active) \
    LAPSE_TRACY_GPU_TRANSIENT(OpenCLCtxScope, var, name, depth, active, ctx)
#define TracyCLZoneTransient(ctx, var, name, active) \
    TracyCLZoneTransientS(ctx, var, name, 0, active)

#endif
