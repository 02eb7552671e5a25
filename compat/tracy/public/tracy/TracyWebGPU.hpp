// Tracy's macros for WebGPU. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_WEBGPU_HPP
#define LAPSE_TRACY_WEBGPU_HPP

#include "../lapse_tracy/gpu_unrecorded.hpp"

namespace tracy {
class WebGPUQueueCtx : public detail::GpuContext {};
using WebGPUZoneScope = detail::GpuZone;
} // namespace tracy

#ifdef TRACY_ENABLE
using TracyWebGPUCtx = tracy::WebGPUQueueCtx *;
#else
using TracyWebGPUCtx = void *;
#endif

#define TracyWebGPUContext(...) LAPSE_TRACY_GPU_CREATE(WebGPUQueueCtx, __VA_ARGS__)
#define TracyWebGPUDestroy(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyWebGPUContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyWebGPUCollect(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)

#define TracyWebGPUZone(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyWebGPUZoneC(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyWebGPUZoneS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyWebGPUZoneCS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyWebGPUNamedZone(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyWebGPUNamedZoneC(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyWebGPUNamedZoneS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyWebGPUNamedZoneCS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyWebGPUZoneTransient(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyWebGPUZoneTransientS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)

#endif
