/* A Vulkan device under Khronos's validation layer, any word of which ends the program. */
#ifndef LAPSE_TESTS_GPU_VULKAN_DEVICE_H
#define LAPSE_TESTS_GPU_VULKAN_DEVICE_H

#include "devices.h"

#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vulkan_device {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue; /* of family 0 */
} vulkan_device;

extern vulkan_device gpu;

void open_vulkan(bool is_calibrated);
/* The layer objects to whatever is left. */
void close_vulkan(void);

VkCommandBuffer new_commands(VkCommandBufferLevel level);
/* For any number of submissions, also at once. */
VkCommandBuffer begin_commands(VkCommandBuffer commands);
void fill(VkCommandBuffer commands);
void begin_render_pass(VkCommandBuffer commands);
void submit_commands(VkCommandBuffer commands);
/* Nothing that is submitted between these two runs before the second. */
void hold_queue(void);
void release_queue(void);

#ifdef __cplusplus
}
#endif

#endif
