/* The Vulkan layer.
 *
 * It writes timestamps at the passes and labels of the program's primary command buffers, and puts
 * two command buffers of its own around each batch that is submitted. The second copies the batch's
 * timestamps to the host, so a command buffer can be submitted again before they are read. Only
 * destroying a device or a swapchain waits for the GPU. */
#ifndef LAPSE_GPU_VULKAN_LAYER_H
#define LAPSE_GPU_VULKAN_LAYER_H

#include "../gpu.h"
#include "base/map.h"

#include <pthread.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

/* clang-format off */
#define LP_VK_INSTANCE_CALLS(X) \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceFormatProperties) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceSurfaceCapabilitiesKHR)
#define LP_VK_DEVICE_CALLS(X) \
    X(AllocateMemory) X(BindBufferMemory) X(BindImageMemory) X(CmdBlitImage) \
    X(CmdCopyImageToBuffer) X(CmdCopyQueryPoolResults) X(CmdPipelineBarrier) X(CmdResetQueryPool) \
    X(CmdWriteTimestamp) X(CreateBuffer) X(CreateFence) X(CreateImage) X(CreateQueryPool) \
    X(CreateSemaphore) X(DestroyBuffer) X(DestroyFence) X(DestroyImage) X(DestroyQueryPool) \
    X(DestroySemaphore) X(EndCommandBuffer) X(FreeMemory) X(GetBufferMemoryRequirements) \
    X(GetCalibratedTimestampsEXT) X(GetFenceStatus) X(GetImageMemoryRequirements) \
    X(GetSwapchainImagesKHR) X(MapMemory) X(ResetFences)
/* The layer has an lp_vk_NAME for each of these. */
#define LP_VK_DEVICE_HOOKS(X) \
    X(DestroyDevice) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
    X(BeginCommandBuffer) X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2) \
    X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdBeginRendering) X(CmdEndRendering) \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT) \
    X(GetDeviceQueue) X(GetDeviceQueue2) X(QueueSubmit) X(QueueSubmit2) \
    X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) \
    X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) X(WaitSemaphores) \
    X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) \
    X(QueuePresentKHR)
/* clang-format on */

#define LP_VK_MEMBER(name) PFN_vk##name name;
#define LP_VK_DECLARE(name) __typeof__(*(PFN_vk##name)0) lp_vk_##name;
LP_VK_DEVICE_HOOKS(LP_VK_DECLARE)

typedef struct lp_vk_instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr find;
    LP_VK_INSTANCE_CALLS(LP_VK_MEMBER)
} lp_vk_instance;

typedef struct lp_vk_queue lp_vk_queue;

typedef struct lp_vk_device {
    VkDevice handle;
    VkPhysicalDevice physical;
    const lp_vk_instance *instance;
    PFN_vkGetDeviceProcAddr find;
    PFN_vkSetDeviceLoaderData set_loader_data;
    LP_VK_DEVICE_CALLS(LP_VK_MEMBER)
    LP_VK_DEVICE_HOOKS(LP_VK_MEMBER)
    float ns_per_tick;
    VkQueueFamilyProperties families[16];
    VkPhysicalDeviceMemoryProperties memory;

    lp_vk_queue *queues; /* only ever added to, at the front */
    uint32_t has_multiview, most_queries_in_pass;
    pthread_mutex_t lock; /* for the rest */
    lp_map timed_pools, command_buffers, pass_sites, swapchains;
    VkQueryPool *spare_blocks;
    size_t spare_count, spare_capacity;
} lp_vk_device;

/* owners.c */

void *lp_vk_owner_of(const void *handle);
/* A null owner removes it. False if there is none afterwards. */
bool lp_vk_set_owner(const void *handle, void *owner);
/* Of the device itself, a queue or a command buffer. */
lp_vk_device *lp_vk_device_of(const void *handle);

/* objects.c */

/* On one of the device's maps. A value of 0 is none, and setting it removes the key. */
void *lp_vk_look_up(lp_vk_device *device, const lp_map *map, const void *handle);
/* False if memory runs out. */
bool lp_vk_remember(lp_vk_device *device, lp_map *map, const void *handle, const void *value);
/* The first structure of this type in a chain, or null. */
const void *lp_vk_find_in_chain(const void *next, VkStructureType type);
/* 0 unless the family can write, reset and copy timestamps. */
unsigned lp_vk_timestamp_bits(const lp_vk_device *device, uint32_t family);

/* A buffer that the GPU fills for the host. A zeroed struct is none. */
typedef struct lp_vk_readback {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *bytes;
    size_t size;
} lp_vk_readback;

/* Those that make something leave what there is alone, and return false on a failure. */
bool lp_vk_make_readback(const lp_vk_device *device, size_t size, lp_vk_readback *readback);
bool lp_vk_make_memory(const lp_vk_device *device, const VkMemoryRequirements *needs,
                       VkMemoryPropertyFlags flags, VkDeviceMemory *memory);
bool lp_vk_make_fence(const lp_vk_device *device, VkFence *fence);
bool lp_vk_make_queries(const lp_vk_device *device, uint32_t count, VkQueryPool *queries);
bool lp_vk_make_pool(const lp_vk_device *device, uint32_t family, VkCommandPool *pool);
/* Makes it if need be, and begins it. */
bool lp_vk_begin_own_commands(const lp_vk_device *device, VkCommandPool pool,
                              VkCommandBuffer *commands);
/* Makes what they have copied visible to the host, and ends them. */
bool lp_vk_end_readback_commands(const lp_vk_device *device, VkCommandBuffer commands);
void lp_vk_free_readback(const lp_vk_device *device, lp_vk_readback *readback);

/* commands.c */

#define LP_VK_BLOCK_QUERIES 64
#define LP_VK_UNTIMED UINT32_MAX

typedef struct lp_vk_marker {
    lapse_site *site; /* null for an end */
    uint32_t query;   /* counted through the blocks, or LP_VK_UNTIMED */
    bool is_of_pass;
} lp_vk_marker;

typedef struct lp_vk_commands {
    VkCommandBuffer handle;
    VkCommandPool pool;
    lp_vk_marker *markers;
    size_t marker_count, marker_capacity;
    VkQueryPool *blocks;
    size_t block_count, block_capacity;
    uint32_t queries_used, queries_reset, queries_in_pass;
    bool is_in_pass, forbids_timestamps, has_multiview, will_suspend;
} lp_vk_commands;

void lp_vk_forget_all_commands(lp_vk_device *device);

/* queues.c */

uint32_t lp_vk_family_of(lp_vk_device *device, VkQueue handle);
void lp_vk_name_queue(lp_vk_device *device, VkQueue handle, const char *name);
/* Reports the timestamps that have come, and takes note of a lost device. Returns `result`. */
VkResult lp_vk_collect(lp_vk_device *device, VkResult result);
void lp_vk_close_queues(lp_vk_device *device);

#endif
