// Tracy's macros for Direct3D 12. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_D3D12_HPP
#define LAPSE_TRACY_D3D12_HPP

#include "../lapse_tracy/gpu.hpp"

namespace tracy {
class D3D12QueueCtx : public detail::GpuContext {};
using D3D12ZoneScope = detail::GpuZone;
} // namespace tracy

#ifdef TRACY_ENABLE
using TracyD3D12Ctx = tracy::D3D12QueueCtx *;
#else
using TracyD3D12Ctx = void *;
#endif

#define TracyD3D12Context(...) LAPSE_TRACY_GPU_CREATE(D3D12QueueCtx, __VA_ARGS__)
#define TracyD3D12Destroy(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyD3D12ContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyD3D12NewFrame(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyD3D12Collect(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)

#define TracyD3D12Zone(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D12ZoneC(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D12ZoneS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D12ZoneCS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyD3D12NamedZone(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D12NamedZoneC(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D12NamedZoneS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D12NamedZoneCS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D12ZoneTransient(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyD3D12ZoneTransientS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)

#endif
