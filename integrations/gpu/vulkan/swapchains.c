/* Presents, and their frame images. The GPU scales the image down between the program's semaphores
 * and one of the layer's, for which the present then waits. */
#include "layer.h"

#include <stdlib.h>

#define MOST_SWAPCHAIN_IMAGES 16
#define MOST_AWAITED_SEMAPHORES 16

typedef struct capture {
    VkCommandBuffer commands;
    VkImage small;
    VkDeviceMemory memory;
    lp_vk_readback pixels;
    VkFence fence;
    uint64_t frame;
} capture;

typedef struct swapchain {
    lp_vk_device *device;
    VkExtent2D extent;
    lp_image_size size;
    VkFormat small_format;
    VkImage images[MOST_SWAPCHAIN_IMAGES];
    VkSemaphore copied[MOST_SWAPCHAIN_IMAGES];
    VkCommandPool pool;
    uint32_t family; /* of that */
    capture captures[LP_CAPTURES];
    uint64_t begun, delivered;
} swapchain;

static bool can_be_copied(const lp_vk_device *device, const VkSwapchainCreateInfoKHR *info) {
    const VkFormatFeatureFlags needed =
        VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    VkSurfaceCapabilitiesKHR surface;
    VkFormatProperties format;
    device->instance->GetPhysicalDeviceFormatProperties(device->physical, info->imageFormat,
                                                        &format);
    return device->instance->GetPhysicalDeviceSurfaceCapabilitiesKHR(
               device->physical, info->surface, &surface) == VK_SUCCESS &&
           surface.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT &&
           (format.optimalTilingFeatures & needed) == needed &&
           !(info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) &&
           info->presentMode <= VK_PRESENT_MODE_FIFO_RELAXED_KHR;
}

/* A blit decodes sRGB, and the other formats here are linear, so all these need encoding. */
static VkFormat small_format_for(VkFormat format) {
    return format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_R8G8B8A8_SRGB ||
                   format == VK_FORMAT_A8B8G8R8_SRGB_PACK32 ||
                   format == VK_FORMAT_R16G16B16A16_SFLOAT
               ? VK_FORMAT_R8G8B8A8_SRGB
               : VK_FORMAT_R8G8B8A8_UNORM;
}

VkResult lp_vk_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *asked,
                                  const VkAllocationCallbacks *allocator, VkSwapchainKHR *made) {
    lp_vk_device *device = lp_vk_device_of(handle);
    const bool takes_images = lp_wants_images() && can_be_copied(device, asked);
    if (lp_wants_images() && !takes_images)
        lp_refuse_images("its swapchain cannot be copied from");
    VkSwapchainCreateInfoKHR info = *asked;
    info.imageUsage |= takes_images ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : 0;
    lp_forget_window((uintptr_t)info.oldSwapchain);
    VkResult result = device->CreateSwapchainKHR(handle, &info, allocator, made);
    swapchain *chain = result == VK_SUCCESS && takes_images ? malloc(sizeof *chain) : NULL;
    if (!chain)
        return result;
    *chain = (swapchain){device, info.imageExtent,
                         lp_size_of_image(info.imageExtent.width, info.imageExtent.height),
                         .small_format = small_format_for(info.imageFormat)};
    uint32_t count = 0;
    if (device->GetSwapchainImagesKHR(handle, *made, &count, NULL) != VK_SUCCESS ||
        count > MOST_SWAPCHAIN_IMAGES ||
        device->GetSwapchainImagesKHR(handle, *made, &count, chain->images) != VK_SUCCESS ||
        !lp_vk_remember(device, &device->swapchains, *made, chain))
        free(chain);
    return result;
}

static void deliver_images(swapchain *chain, uint64_t timeout) {
    const lp_vk_device *device = chain->device;
    for (; chain->delivered < chain->begun; chain->delivered++) {
        capture *oldest = &chain->captures[chain->delivered % LP_CAPTURES];
        if (device->WaitForFences(device->handle, 1, &oldest->fence, true, timeout) != VK_SUCCESS)
            return;
        device->ResetFences(device->handle, 1, &oldest->fence);
        lapse_frame_image(oldest->pixels.bytes, chain->size.width, chain->size.height,
                          4 * (ptrdiff_t)chain->size.width,
                          (unsigned)(lp_present_frame() - oldest->frame), 0);
    }
}

void lp_vk_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR made,
                               const VkAllocationCallbacks *allocator) {
    lp_vk_device *device = lp_vk_device_of(handle);
    swapchain *chain = lp_vk_look_up(device, &device->swapchains, made);
    lp_vk_remember(device, &device->swapchains, made, NULL);
    lp_forget_window((uintptr_t)made);
    if (chain)
        deliver_images(chain, UINT64_MAX);
    device->DestroySwapchainKHR(handle, made, allocator);
    if (!chain)
        return;
    device->DestroyCommandPool(handle, chain->pool, NULL);
    for (size_t i = 0; i < MOST_SWAPCHAIN_IMAGES; i++)
        device->DestroySemaphore(handle, chain->copied[i], NULL);
    for (capture *each = chain->captures; each < chain->captures + LP_CAPTURES; each++) {
        device->DestroyImage(handle, each->small, NULL);
        device->FreeMemory(handle, each->memory, NULL);
        device->DestroyFence(handle, each->fence, NULL);
        lp_vk_free_readback(device, &each->pixels);
    }
    free(chain);
}

static bool make_small_image(const swapchain *chain, capture *into) {
    const lp_vk_device *device = chain->device;
    const VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = chain->small_format,
                                    .extent = {chain->size.width, chain->size.height, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image;
    if (into->small || device->CreateImage(device->handle, &info, NULL, &image) != VK_SUCCESS)
        return into->small;
    VkMemoryRequirements needs;
    device->GetImageMemoryRequirements(device->handle, image, &needs);
    if (lp_vk_make_memory(device, &needs, 0, &into->memory) &&
        device->BindImageMemory(device->handle, image, into->memory, 0) == VK_SUCCESS)
        into->small = image;
    else
        device->DestroyImage(device->handle, image, NULL);
    return into->small;
}

static void change_layout(const lp_vk_device *device, VkCommandBuffer commands, VkImage image,
                          VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          NULL,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          from,
                                          to,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    device->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                               &barrier);
}

static bool record_copy(const swapchain *chain, const capture *into, VkImage shown) {
    const lp_vk_device *device = chain->device;
    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                        target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageSubresourceLayers color = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit blit = {
        color,
        {{0, 0, 0}, {(int32_t)chain->extent.width, (int32_t)chain->extent.height, 1}},
        color,
        {{0, 0, 0}, {(int32_t)chain->size.width, (int32_t)chain->size.height, 1}}};
    const VkBufferImageCopy copy = {.imageSubresource = color,
                                    .imageExtent = {chain->size.width, chain->size.height, 1}};
    change_layout(device, into->commands, shown, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, source);
    change_layout(device, into->commands, into->small, VK_IMAGE_LAYOUT_UNDEFINED, target);
    device->CmdBlitImage(into->commands, shown, source, into->small, target, 1, &blit,
                         VK_FILTER_LINEAR);
    change_layout(device, into->commands, shown, source, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    change_layout(device, into->commands, into->small, target, source);
    device->CmdCopyImageToBuffer(into->commands, into->small, source, into->pixels.buffer, 1,
                                 &copy);
    return lp_vk_end_readback_commands(device, into->commands);
}

static bool prepare_capture(swapchain *chain, capture *into, uint32_t family, uint32_t index) {
    const lp_vk_device *device = chain->device;
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    if (!chain->pool)
        chain->family = family;
    if (!chain->copied[index] && device->CreateSemaphore(device->handle, &semaphore, NULL,
                                                         &chain->copied[index]) != VK_SUCCESS)
        chain->copied[index] = NULL;
    return chain->copied[index] && family == chain->family &&
           family < sizeof device->families / sizeof *device->families &&
           device->families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT &&
           lp_vk_make_pool(device, family, &chain->pool) &&
           lp_vk_make_fence(device, &into->fence) && make_small_image(chain, into) &&
           lp_vk_make_readback(device, (size_t)4 * chain->size.width * chain->size.height,
                               &into->pixels) &&
           lp_vk_begin_own_commands(device, chain->pool, &into->commands) &&
           record_copy(chain, into, chain->images[index]);
}

static void take_image(swapchain *chain, VkQueue queue, VkPresentInfoKHR *present) {
    deliver_images(chain, 0);
    if (!lapse_is_recording())
        return;
    if (chain->begun - chain->delivered == LP_CAPTURES) {
        lp_count_dropped_image();
        return;
    }
    capture *into = &chain->captures[chain->begun % LP_CAPTURES];
    const uint32_t index = present->pImageIndices[0];
    if (present->waitSemaphoreCount > MOST_AWAITED_SEMAPHORES ||
        !prepare_capture(chain, into, lp_vk_family_of(chain->device, queue), index)) {
        lp_refuse_images("the queue that presents cannot copy them");
        return;
    }
    VkPipelineStageFlags stages[MOST_AWAITED_SEMAPHORES];
    for (size_t i = 0; i < MOST_AWAITED_SEMAPHORES; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 NULL,
                                 present->waitSemaphoreCount,
                                 present->pWaitSemaphores,
                                 stages,
                                 1,
                                 &into->commands,
                                 1,
                                 &chain->copied[index]};
    if (chain->device->QueueSubmit(queue, 1, &submit, into->fence) != VK_SUCCESS)
        return;
    into->frame = lp_present_frame();
    chain->begun++;
    present->waitSemaphoreCount = 1;
    present->pWaitSemaphores = &chain->copied[index];
}

static VkResult present_in_zone(lp_vk_device *device, VkQueue queue, const VkPresentInfoKHR *info) {
    LP_WAITING_ZONE("vkQueuePresentKHR");
    return device->QueuePresentKHR(queue, info);
}

VkResult lp_vk_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *asked) {
    lp_vk_device *device = lp_vk_device_of(queue);
    VkPresentInfoKHR info = *asked;
    const bool ends_frame = lp_window_sets_the_pace((uintptr_t)info.pSwapchains[0]);
    swapchain *chain =
        ends_frame ? lp_vk_look_up(device, &device->swapchains, info.pSwapchains[0]) : NULL;
    if (chain)
        take_image(chain, queue, &info);
    VkResult result = lp_vk_collect(device, present_in_zone(device, queue, &info));
    if (ends_frame)
        lp_mark_presented_frame();
    return result;
}
