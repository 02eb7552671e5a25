// Tracy's macros for OpenGL. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_OPENGL_HPP
#define LAPSE_TRACY_OPENGL_HPP

#include "../lapse_tracy/gpu.hpp"

namespace tracy {
class GpuCtx : public detail::GpuContext {};
using GpuCtxScope = detail::GpuZone;
} // namespace tracy

#define TracyGpuContext LAPSE_TRACY_GPU_CALL(::tracy::detail::CreateGpuContext<::tracy::GpuCtx>())
#define TracyGpuContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyGpuCollect LAPSE_TRACY_GPU_CALL(0)

#define TracyGpuZone(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyGpuZoneC(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyGpuZoneS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyGpuZoneCS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyGpuNamedZone(...) LAPSE_TRACY_GPU_NAMED_ZONE(__VA_ARGS__)
#define TracyGpuNamedZoneC(...) LAPSE_TRACY_GPU_NAMED_ZONE(__VA_ARGS__)
#define TracyGpuNamedZoneS(...) LAPSE_TRACY_GPU_NAMED_ZONE(__VA_ARGS__)
#define TracyGpuNamedZoneCS(...) LAPSE_TRACY_GPU_NAMED_ZONE(__VA_ARGS__)
#define TracyGpuZoneTransient(...) LAPSE_TRACY_GPU_NAMED_ZONE(__VA_ARGS__)
#define TracyGpuZoneTransientS(...) LAPSE_TRACY_GPU_NAMED_ZONE(__VA_ARGS__)

#endif
