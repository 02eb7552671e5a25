/* GPU zones for Vulkan 1.0 and later. It calls Vulkan only through the two functions that it is
 * given, so it works with any loader.
 *
 * A zone may begin and end inside or outside render passes, but not in one with multiview, and in
 * different command buffers of one queue. It counts each time that they are submitted. Nothing
 * here waits for the GPU but lapse_vk_destroy. All take a null `vk`, and without LAPSE_ENABLE they
 * compile to nothing. */
#ifndef LAPSE_GPU_VULKAN_H
#define LAPSE_GPU_VULKAN_H

#include "../gpu.h"

#ifndef VK_VERSION_1_0
#include <vulkan/vulkan_core.h>
#endif

typedef struct lapse_vk lapse_vk;
/* Zero means that there is nothing to end. */
typedef uint32_t lapse_vk_zone;

typedef struct lapse_vk_info {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device; /* enable VK_EXT_calibrated_timestamps if it has that, for closer times */
    VkQueue queue;
    uint32_t family;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    PFN_vkGetDeviceProcAddr get_device_proc_addr;
    const char *name;
    /* Null, except in a layer: its vkSetDeviceLoaderData. */
    VkResult(VKAPI_PTR *set_loader_data)(VkDevice device, void *object);
} lapse_vk_info;

#ifdef LAPSE_ENABLE

/* These four use the queue, so call them where you could call vkQueueSubmit. */

/* Null, with a warning, if the queue has no timestamps or only transfers. */
static inline lapse_vk *lapse_vk_create(const lapse_vk_info *info);
/* Waits for the queue to be idle, and collects the rest. */
static inline void lapse_vk_destroy(lapse_vk *vk);
/* Call it right before each vkQueueSubmit, with its command buffers in their order. One that has
 * zones may be there only once. */
static inline void lapse_vk_submit(lapse_vk *vk, uint32_t count, const VkCommandBuffer *commands);
/* Call it once a frame. It takes the timestamps that have come, and submits a small command buffer
 * that fetches the newer ones. */
static inline void lapse_vk_collect(lapse_vk *vk);

/* These four are for any thread. */

/* The site must last until the command buffer is forgotten. `name` is a run-time name or null. */
static inline lapse_vk_zone lapse_vk_begin(lapse_vk *vk, VkCommandBuffer commands, lapse_site *site,
                                           const char *name);
static inline void lapse_vk_end(lapse_vk *vk, VkCommandBuffer commands, lapse_vk_zone zone);
/* Goes with vkCmdExecuteCommands. A secondary that has zones may run only once in a submission. */
static inline void lapse_vk_execute(lapse_vk *vk, VkCommandBuffer commands, uint32_t count,
                                    const VkCommandBuffer *secondaries);
/* Call it when a command buffer is begun again or freed. Those that are not forgotten may hold
 * 16,000 zones in all. */
static inline void lapse_vk_forget(lapse_vk *vk, VkCommandBuffer commands);

#include "../detail/vulkan_queries.h"

#else

#define lapse_vk_create(...) LAPSE_DETAIL_GIVES((lapse_vk *)NULL, __VA_ARGS__)
#define lapse_vk_destroy(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_vk_submit(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_vk_collect(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_vk_begin(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_vk_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_vk_execute(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_vk_forget(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif

#endif
