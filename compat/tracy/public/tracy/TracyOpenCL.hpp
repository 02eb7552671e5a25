// Tracy's macros for OpenCL. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_OPENCL_HPP
#define LAPSE_TRACY_OPENCL_HPP

#include "../lapse_tracy/gpu.hpp"

namespace tracy {
class OpenCLCtx : public detail::GpuContext {};
using OpenCLCtxScope = detail::GpuZone;
} // namespace tracy

#ifdef TRACY_ENABLE
using TracyCLCtx = tracy::OpenCLCtx *;
#else
using TracyCLCtx = void *;
#endif

#define TracyCLContext(...) LAPSE_TRACY_GPU_CREATE(OpenCLCtx, __VA_ARGS__)
#define TracyCLDestroy(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCLContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCLCollect(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCLZoneSetEvent(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCLNamedZoneSetEvent(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)

#define TracyCLZone(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyCLZoneC(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyCLZoneS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyCLZoneCS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyCLNamedZone(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyCLNamedZoneC(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyCLNamedZoneS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyCLNamedZoneCS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyCLZoneTransient(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyCLZoneTransientS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)

#endif
