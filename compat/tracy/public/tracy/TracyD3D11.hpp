// Tracy's macros for Direct3D 11. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_D3D11_HPP
#define LAPSE_TRACY_D3D11_HPP

#include "../lapse_tracy/gpu.hpp"

namespace tracy {
class D3D11Ctx : public detail::GpuContext {};
using D3D11ZoneScope = detail::GpuZone;
} // namespace tracy

#ifdef TRACY_ENABLE
using TracyD3D11Ctx = tracy::D3D11Ctx *;
#else
using TracyD3D11Ctx = void *;
#endif

#define TracyD3D11Context(...) LAPSE_TRACY_GPU_CREATE(D3D11Ctx, __VA_ARGS__)
#define TracyD3D11Destroy(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyD3D11ContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyD3D11Collect(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)

#define TracyD3D11Zone(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D11ZoneC(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D11ZoneS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D11ZoneCS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D11NamedZone(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D11NamedZoneC(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D11NamedZoneS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D11NamedZoneCS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D11ZoneTransient(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D11ZoneTransientS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)

#endif
