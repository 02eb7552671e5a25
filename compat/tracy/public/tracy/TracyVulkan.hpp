// Tracy's macros for Vulkan. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_VULKAN_HPP
#define LAPSE_TRACY_VULKAN_HPP

#include "../lapse_tracy/gpu.hpp"

namespace tracy {
class VkCtx : public detail::GpuContext {};
using VkCtxScope = detail::GpuZone;
} // namespace tracy

#ifdef TRACY_ENABLE
using TracyVkCtx = tracy::VkCtx *;
#else
using TracyVkCtx = void *;
#endif

#define TracyVkContext(...) LAPSE_TRACY_GPU_CREATE(VkCtx, __VA_ARGS__)
#define TracyVkContextCalibrated(...) LAPSE_TRACY_GPU_CREATE(VkCtx, __VA_ARGS__)
#define TracyVkContextHostCalibrated(...) LAPSE_TRACY_GPU_CREATE(VkCtx, __VA_ARGS__)
#define TracyVkDestroy(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyVkContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyVkCollect(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyVkCollectHost(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)

#define TracyVkZone(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyVkZoneC(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyVkZoneS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyVkZoneCS(...) LAPSE_TRACY_GPU_ZONE(__VA_ARGS__)
#define TracyVkNamedZone(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyVkNamedZoneC(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyVkNamedZoneS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyVkNamedZoneCS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyVkZoneTransient(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)
#define TracyVkZoneTransientS(ctx, var, ...) LAPSE_TRACY_GPU_NAMED_ZONE(var, ctx, __VA_ARGS__)

#endif
