// Tracy's macros for Vulkan. Vulkan's header, or a loader's, comes first.
#ifndef LAPSE_TRACY_VULKAN_HPP
#define LAPSE_TRACY_VULKAN_HPP

#include "../lapse_tracy/gpu.hpp"

#ifdef TRACY_ENABLE

#include "../lapse_tracy/vulkan.hpp"

using TracyVkCtx = tracy::VkCtx *;

#else

namespace tracy {
class VkCtxScope {};
} // namespace tracy
using TracyVkCtx = void *;

#endif

#ifdef TRACY_VK_USE_SYMBOL_TABLE
#define TracyVkContext(...) LAPSE_TRACY_GPU_NEW(::tracy::CreateVkContext(__VA_ARGS__))
#define TracyVkContextCalibrated(...) \
    LAPSE_TRACY_GPU_NEW(::tracy::CreateVkContext(__VA_ARGS__, true))
#else
#define TracyVkContext(...) \
    LAPSE_TRACY_GPU_NEW(::tracy::CreateVkContext(__VA_ARGS__, nullptr, nullptr))
#define TracyVkContextCalibrated(...) LAPSE_TRACY_GPU_NEW(::tracy::CreateVkContext(__VA_ARGS__))
#endif
#define TracyVkContextHostCalibrated(...) LAPSE_TRACY_GPU_NEW(::tracy::CreateVkContext(__VA_ARGS__))
#define TracyVkDestroy(ctx) LAPSE_TRACY_GPU_DO(::tracy::DestroyVkContext(ctx))
#define TracyVkContextName(ctx, name, size) LAPSE_TRACY_GPU_DO((ctx)->Name(name, size))
#define TracyVkCollect(ctx, commands) LAPSE_TRACY_GPU_DO((ctx)->Collect(commands))
#define TracyVkCollectHost(ctx) TracyVkCollect(ctx, VK_NULL_HANDLE)

#define TracyVkNamedZoneCS(ctx, var, commands, name, color, depth, active) \
    LAPSE_TRACY_GPU_SCOPE(VkCtxScope, var, name, color, depth, active, ctx, commands)
#define TracyVkNamedZoneC(ctx, var, commands, name, color, active) \
    TracyVkNamedZoneCS(ctx, var, commands, name, color, 0, active)
#define TracyVkNamedZoneS(ctx, var, commands, name, depth, active) \
    TracyVkNamedZoneCS(ctx, var, commands, name, 0, depth, active)
#define TracyVkNamedZone(ctx, var, commands, name, active) \
    TracyVkNamedZoneCS(ctx, var, commands, name, 0, 0, active)
#define TracyVkZoneCS(ctx, commands, name, color, depth) \
    LAPSE_TRACY_GPU_UNNAMED(                             \
        TracyVkNamedZoneCS(ctx, ___tracy_gpu_zone, commands, name, color, depth, true))
#define TracyVkZoneC(ctx, commands, name, color) TracyVkZoneCS(ctx, commands, name, color, 0)
#define TracyVkZoneS(ctx, commands, name, depth) TracyVkZoneCS(ctx, commands, name, 0, depth)
#define TracyVkZone(ctx, commands, name) TracyVkZoneCS(ctx, commands, name, 0, 0)
#define TracyVkZoneTransientS(ctx, var, commands, name, depth, active) \
    LAPSE_TRACY_GPU_TRANSIENT(VkCtxScope, var, name, depth, active, ctx, commands)
#define TracyVkZoneTransient(ctx, var, commands, name, active) \
    TracyVkZoneTransientS(ctx, var, commands, name, 0, active)

#endif
