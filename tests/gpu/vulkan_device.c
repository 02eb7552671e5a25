#include "vulkan_device.h"

#define OK(call) REQUIRE((call) == VK_SUCCESS)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define OF_INSTANCE(name) ((PFN_##name)vkGetInstanceProcAddr(gpu.instance, #name))

vulkan_device gpu;

static VkDebugUtilsMessengerEXT messenger;
static VkCommandPool pool;
static VkBuffer buffer;
static VkDeviceMemory memory;
static VkRenderPass render_pass;
static VkFramebuffer framebuffer;
static VkSemaphore gate;
static uint64_t holds;

static VkBool32 object(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                       VkDebugUtilsMessageTypeFlagsEXT types,
                       const VkDebugUtilsMessengerCallbackDataEXT *data, void *unused) {
    (void)severity, (void)types, (void)unused;
    requirement_failed(data->pMessage, 0);
}

static void open_instance(void) {
    VkValidationFeatureEnableEXT hazards =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features = {TYPE(VALIDATION_FEATURES_EXT),
                                        .enabledValidationFeatureCount = 1,
                                        .pEnabledValidationFeatures = &hazards};
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {"VK_EXT_debug_utils", "VK_EXT_validation_features"};
    VkInstanceCreateInfo instance = {
        TYPE(INSTANCE_CREATE_INFO), &features, 0, &application, 1, &layer, 2, extensions};
    OK(vkCreateInstance(&instance, NULL, &gpu.instance));
    VkDebugUtilsMessengerCreateInfoEXT listener = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = object};
    OK(OF_INSTANCE(vkCreateDebugUtilsMessengerEXT)(gpu.instance, &listener, NULL, &messenger));

    VkPhysicalDevice all[16];
    uint32_t count = 16;
    REQUIRE(vkEnumeratePhysicalDevices(gpu.instance, &count, all) >= 0);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
            gpu.physical = all[i];
    }
    REQUIRE(gpu.physical);
}

static void make_things_to_draw_with(void) {
    VkCommandPoolCreateInfo commands = {TYPE(COMMAND_POOL_CREATE_INFO),
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    OK(vkCreateCommandPool(gpu.device, &commands, NULL, &pool));
    VkBufferCreateInfo filled = {TYPE(BUFFER_CREATE_INFO), .size = 1 << 18,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    OK(vkCreateBuffer(gpu.device, &filled, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, buffer, &needs);
    VkMemoryAllocateInfo room = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    OK(vkAllocateMemory(gpu.device, &room, NULL, &memory));
    OK(vkBindBufferMemory(gpu.device, buffer, memory, 0));

    VkSubpassDescription subpass = {0};
    VkRenderPassCreateInfo empty = {TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1,
                                    .pSubpasses = &subpass};
    OK(vkCreateRenderPass(gpu.device, &empty, NULL, &render_pass));
    VkFramebufferCreateInfo target = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = render_pass,
                                      .width = 1, .height = 1, .layers = 1};
    OK(vkCreateFramebuffer(gpu.device, &target, NULL, &framebuffer));

    VkSemaphoreTypeCreateInfo timeline = {TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo semaphore = {TYPE(SEMAPHORE_CREATE_INFO), .pNext = &timeline};
    OK(vkCreateSemaphore(gpu.device, &semaphore, NULL, &gate));
}

void open_vulkan(bool is_calibrated) {
    open_instance();
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkPhysicalDeviceVulkan12Features features = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                 .hostQueryReset = VK_TRUE,
                                                 .timelineSemaphore = VK_TRUE};
    const char *extension = "VK_EXT_calibrated_timestamps";
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),
                                 .pNext = &features,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = is_calibrated,
                                 .ppEnabledExtensionNames = &extension};
    OK(vkCreateDevice(gpu.physical, &device, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, 0, 0, &gpu.queue);
    make_things_to_draw_with();
}

void close_vulkan(void) {
    OK(vkDeviceWaitIdle(gpu.device));
    vkDestroySemaphore(gpu.device, gate, NULL);
    vkDestroyCommandPool(gpu.device, pool, NULL);
    vkDestroyFramebuffer(gpu.device, framebuffer, NULL);
    vkDestroyRenderPass(gpu.device, render_pass, NULL);
    vkDestroyBuffer(gpu.device, buffer, NULL);
    vkFreeMemory(gpu.device, memory, NULL);
    vkDestroyDevice(gpu.device, NULL);
    OF_INSTANCE(vkDestroyDebugUtilsMessengerEXT)(gpu.instance, messenger, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}

VkCommandBuffer new_commands(VkCommandBufferLevel level) {
    VkCommandBufferAllocateInfo wanted = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool,
                                          .level = level, .commandBufferCount = 1};
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(gpu.device, &wanted, &commands));
    return commands;
}

VkCommandBuffer begin_commands(VkCommandBuffer commands) {
    VkCommandBufferInheritanceInfo nothing = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                                      .pInheritanceInfo = &nothing};
    OK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void fill(VkCommandBuffer commands) {
    VkMemoryBarrier in_turn = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         0, 1, &in_turn, 0, NULL, 0, NULL);
    vkCmdFillBuffer(commands, buffer, 0, VK_WHOLE_SIZE, 7);
}

void begin_render_pass(VkCommandBuffer commands) {
    VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = render_pass,
                                   .framebuffer = framebuffer, .renderArea.extent = {1, 1}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void submit_commands(VkCommandBuffer commands) {
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    OK(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE));
}

void hold_queue(void) {
    holds++;
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo value = {TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                           .waitSemaphoreValueCount = 1,
                                           .pWaitSemaphoreValues = &holds};
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .pNext = &value, .waitSemaphoreCount = 1,
                           .pWaitSemaphores = &gate, .pWaitDstStageMask = &stages};
    OK(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE));
}

void release_queue(void) {
    VkSemaphoreSignalInfo signal = {TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = gate, .value = holds};
    OK(vkSignalSemaphore(gpu.device, &signal));
}
