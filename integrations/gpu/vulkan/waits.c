/* The calls in which a thread waits for the GPU or the display. One that only polls gets no zone.
 */
#include "layer.h"

VkResult lp_vk_QueueWaitIdle(VkQueue queue) {
    LP_WAITING_ZONE("vkQueueWaitIdle");
    lp_vk_device *device = lp_vk_device_of(queue);
    return lp_vk_collect(device, device->QueueWaitIdle(queue));
}

VkResult lp_vk_DeviceWaitIdle(VkDevice handle) {
    LP_WAITING_ZONE("vkDeviceWaitIdle");
    lp_vk_device *device = lp_vk_device_of(handle);
    return lp_vk_collect(device, device->DeviceWaitIdle(handle));
}

VkResult lp_vk_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences,
                             VkBool32 for_all, uint64_t timeout) {
    lp_vk_device *device = lp_vk_device_of(handle);
    if (!timeout)
        return device->WaitForFences(handle, count, fences, for_all, timeout);
    LP_WAITING_ZONE("vkWaitForFences");
    return lp_vk_collect(device, device->WaitForFences(handle, count, fences, for_all, timeout));
}

VkResult lp_vk_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    lp_vk_device *device = lp_vk_device_of(handle);
    if (!timeout)
        return device->WaitSemaphores(handle, info, timeout);
    LP_WAITING_ZONE("vkWaitSemaphores");
    return lp_vk_collect(device, device->WaitSemaphores(handle, info, timeout));
}

VkResult lp_vk_AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                                   VkSemaphore semaphore, VkFence fence, uint32_t *index) {
    LP_WAITING_ZONE("vkAcquireNextImageKHR");
    return lp_vk_device_of(handle)->AcquireNextImageKHR(handle, swapchain, timeout, semaphore,
                                                        fence, index);
}

VkResult lp_vk_AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info,
                                    uint32_t *index) {
    LP_WAITING_ZONE("vkAcquireNextImageKHR");
    return lp_vk_device_of(handle)->AcquireNextImage2KHR(handle, info, index);
}
