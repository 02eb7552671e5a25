/* Timestamps in the program's command buffers.
 *
 * A command buffer resets its own queries, a block at a time. That is not allowed inside a pass, so
 * before each it resets as many as any pass has needed. Nor is a timestamp allowed in a subpass of
 * secondary command buffers or between a suspended pass and its resumption, and with multiview it
 * takes several queries. Labels in such places are counted as lost. */
#include "layer.h"

#include <stdlib.h>

#define LEAST_QUERIES_FOR_PASS 16
#define MOST_QUERIES_FOR_PASS 2048

typedef struct recording {
    lp_vk_device *device;
    lp_vk_commands *commands; /* null if they are not timed */
} recording;

static recording recording_of(VkCommandBuffer handle) {
    lp_vk_device *device = lp_vk_device_of(handle);
    return (recording){device, lp_vk_look_up(device, &device->command_buffers, handle)};
}

VkResult lp_vk_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkCommandPool *pool) {
    lp_vk_device *device = lp_vk_device_of(handle);
    VkResult result = device->CreateCommandPool(handle, info, allocator, pool);
    if (result == VK_SUCCESS && lp_vk_timestamp_bits(device, info->queueFamilyIndex) &&
        !(info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
        lp_vk_remember(device, &device->timed_pools, *pool, *pool);
    return result;
}

VkResult lp_vk_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                      VkCommandBuffer *buffers) {
    lp_vk_device *device = lp_vk_device_of(handle);
    VkResult result = device->AllocateCommandBuffers(handle, info, buffers);
    if (result != VK_SUCCESS || info->level != VK_COMMAND_BUFFER_LEVEL_PRIMARY ||
        !lp_vk_look_up(device, &device->timed_pools, info->commandPool))
        return result;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        lp_vk_commands *commands = malloc(sizeof *commands);
        if (commands)
            *commands = (lp_vk_commands){buffers[i], .pool = info->commandPool};
        if (!lp_vk_remember(device, &device->command_buffers, buffers[i], commands))
            free(commands);
    }
    return result;
}

/* With the device's lock. */
static void forget_commands(lp_vk_device *device, lp_vk_commands *commands) {
    for (size_t i = 0; i < commands->block_count; i++) {
        if (LP_RESERVE(device->spare_blocks, device->spare_capacity, device->spare_count + 1))
            device->spare_blocks[device->spare_count++] = commands->blocks[i];
        else
            device->DestroyQueryPool(device->handle, commands->blocks[i], NULL);
    }
    lp_map_remove(&device->command_buffers, (uintptr_t)commands->handle);
    free(commands->markers);
    free((void *)commands->blocks);
    free(commands);
}

/* Null for all pools. */
static void forget_commands_of_pool(lp_vk_device *device, VkCommandPool pool) {
    pthread_mutex_lock(&device->lock);
    for (size_t i = device->command_buffers.count; i-- > 0;) {
        lp_vk_commands *commands =
            (lp_vk_commands *)(uintptr_t)((lp_map_entry *)device->command_buffers.all)[i].value;
        if (!pool || commands->pool == pool)
            forget_commands(device, commands);
    }
    lp_map_remove(&device->timed_pools, (uintptr_t)pool);
    pthread_mutex_unlock(&device->lock);
}

void lp_vk_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                              const VkCommandBuffer *buffers) {
    lp_vk_device *device = lp_vk_device_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        lp_vk_commands *commands = lp_vk_look_up(device, &device->command_buffers, buffers[i]);
        pthread_mutex_lock(&device->lock);
        if (commands)
            forget_commands(device, commands);
        pthread_mutex_unlock(&device->lock);
    }
    device->FreeCommandBuffers(handle, pool, count, buffers);
}

void lp_vk_DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                              const VkAllocationCallbacks *allocator) {
    lp_vk_device *device = lp_vk_device_of(handle);
    if (pool)
        forget_commands_of_pool(device, pool);
    device->DestroyCommandPool(handle, pool, allocator);
}

void lp_vk_forget_all_commands(lp_vk_device *device) {
    forget_commands_of_pool(device, NULL);
    while (device->spare_count)
        device->DestroyQueryPool(device->handle, device->spare_blocks[--device->spare_count], NULL);
    free((void *)device->spare_blocks);
    lp_map_free(&device->timed_pools);
    lp_map_free(&device->command_buffers);
    lp_map_free(&device->pass_sites);
}

VkResult lp_vk_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info) {
    recording in = recording_of(handle);
    if (in.commands) {
        in.commands->marker_count = in.commands->queries_used = in.commands->queries_reset = 0;
        in.commands->is_in_pass = in.commands->forbids_timestamps = false;
    }
    return in.device->BeginCommandBuffer(handle, info);
}

static bool add_block(lp_vk_device *device, lp_vk_commands *commands) {
    if (!LP_RESERVE(commands->blocks, commands->block_capacity, commands->block_count + 1))
        return false;
    pthread_mutex_lock(&device->lock);
    VkQueryPool block = device->spare_count ? device->spare_blocks[--device->spare_count] : NULL;
    pthread_mutex_unlock(&device->lock);
    if (lp_vk_make_queries(device, LP_VK_BLOCK_QUERIES, &block))
        commands->blocks[commands->block_count++] = block;
    return block;
}

static void reset_queries(recording in, uint32_t wanted) {
    lp_vk_commands *commands = in.commands;
    while (commands->queries_reset - commands->queries_used < wanted) {
        const size_t block = commands->queries_reset / LP_VK_BLOCK_QUERIES;
        if (block == commands->block_count && !add_block(in.device, commands))
            return;
        in.device->CmdResetQueryPool(commands->handle, commands->blocks[block], 0,
                                     LP_VK_BLOCK_QUERIES);
        commands->queries_reset += LP_VK_BLOCK_QUERIES;
    }
}

/* The timestamp is of when all work before it is done, so that a queue's zones follow each other.
 */
static void add_marker(recording in, lapse_site *site, bool is_of_pass) {
    lp_vk_commands *commands = in.commands;
    if (!commands ||
        !LP_RESERVE(commands->markers, commands->marker_capacity, commands->marker_count + 1))
        return;
    lp_vk_marker *marker = &commands->markers[commands->marker_count++];
    *marker = (lp_vk_marker){site, LP_VK_UNTIMED, is_of_pass};
    if (commands->forbids_timestamps)
        return;
    if (commands->is_in_pass)
        commands->queries_in_pass++;
    else
        reset_queries(in, 1);
    if (commands->queries_used == commands->queries_reset)
        return;
    marker->query = commands->queries_used++;
    in.device->CmdWriteTimestamp(commands->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                 commands->blocks[marker->query / LP_VK_BLOCK_QUERIES],
                                 marker->query % LP_VK_BLOCK_QUERIES);
}

static void enter_subpass(recording in, bool is_inline) {
    if (in.commands)
        in.commands->forbids_timestamps = !is_inline || in.commands->has_multiview;
}

/* `pass` is null for dynamic rendering, which has `flags`. */
static void begin_pass(recording in, VkRenderPass pass, VkRenderingFlags flags,
                       bool has_multiview) {
    static lapse_site unnamed = {"render pass", .function = "Vulkan"};
    if (!in.commands)
        return;
    if (!(flags & VK_RENDERING_RESUMING_BIT)) {
        lapse_site *named = lp_vk_look_up(in.device, &in.device->pass_sites, pass);
        reset_queries(in, LEAST_QUERIES_FOR_PASS + LP_PEEK(&in.device->most_queries_in_pass));
        add_marker(in, named ? named : &unnamed, true);
    }
    in.commands->is_in_pass = true;
    in.commands->queries_in_pass = 0;
    in.commands->has_multiview = has_multiview;
    in.commands->will_suspend = flags & VK_RENDERING_SUSPENDING_BIT;
}

static void end_pass(recording in) {
    lp_vk_commands *commands = in.commands;
    if (!commands)
        return;
    if (commands->queries_in_pass > LP_PEEK(&in.device->most_queries_in_pass))
        LP_POKE(&in.device->most_queries_in_pass,
                LP_MIN(commands->queries_in_pass, MOST_QUERIES_FOR_PASS));
    commands->is_in_pass = false;
    commands->forbids_timestamps = commands->will_suspend;
    if (!commands->will_suspend)
        add_marker(in, NULL, true);
}

void lp_vk_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                              VkSubpassContents contents) {
    recording in = recording_of(handle);
    begin_pass(in, info->renderPass, 0, LP_PEEK(&in.device->has_multiview));
    enter_subpass(in, contents == VK_SUBPASS_CONTENTS_INLINE);
    in.device->CmdBeginRenderPass(handle, info, contents);
}

void lp_vk_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                               const VkSubpassBeginInfo *subpass) {
    recording in = recording_of(handle);
    begin_pass(in, info->renderPass, 0, LP_PEEK(&in.device->has_multiview));
    enter_subpass(in, subpass->contents == VK_SUBPASS_CONTENTS_INLINE);
    in.device->CmdBeginRenderPass2(handle, info, subpass);
}

void lp_vk_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info) {
    recording in = recording_of(handle);
    begin_pass(in, NULL, info->flags, info->viewMask);
    enter_subpass(in, !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT));
    in.device->CmdBeginRendering(handle, info);
}

void lp_vk_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents) {
    recording in = recording_of(handle);
    enter_subpass(in, contents == VK_SUBPASS_CONTENTS_INLINE);
    in.device->CmdNextSubpass(handle, contents);
}

void lp_vk_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *next,
                           const VkSubpassEndInfo *last) {
    recording in = recording_of(handle);
    enter_subpass(in, next->contents == VK_SUBPASS_CONTENTS_INLINE);
    in.device->CmdNextSubpass2(handle, next, last);
}

void lp_vk_CmdEndRenderPass(VkCommandBuffer handle) {
    recording in = recording_of(handle);
    in.device->CmdEndRenderPass(handle);
    end_pass(in);
}

void lp_vk_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *last) {
    recording in = recording_of(handle);
    in.device->CmdEndRenderPass2(handle, last);
    end_pass(in);
}

void lp_vk_CmdEndRendering(VkCommandBuffer handle) {
    recording in = recording_of(handle);
    in.device->CmdEndRendering(handle);
    end_pass(in);
}

void lp_vk_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label) {
    recording in = recording_of(handle);
    in.device->CmdBeginDebugUtilsLabelEXT(handle, label);
    add_marker(in, lp_label_site("Vulkan", label->pLabelName, 0), false);
}

void lp_vk_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle) {
    recording in = recording_of(handle);
    add_marker(in, NULL, false);
    in.device->CmdEndDebugUtilsLabelEXT(handle);
}

VkResult lp_vk_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkRenderPass *pass) {
    lp_vk_device *device = lp_vk_device_of(handle);
    const VkRenderPassMultiviewCreateInfo *views =
        lp_vk_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    if (views && views->subpassCount && views->pViewMasks[0])
        LP_POKE(&device->has_multiview, 1);
    return device->CreateRenderPass(handle, info, allocator, pass);
}

VkResult lp_vk_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                 const VkAllocationCallbacks *allocator, VkRenderPass *pass) {
    lp_vk_device *device = lp_vk_device_of(handle);
    if (info->pSubpasses[0].viewMask)
        LP_POKE(&device->has_multiview, 1);
    return device->CreateRenderPass2(handle, info, allocator, pass);
}

void lp_vk_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                             const VkAllocationCallbacks *allocator) {
    lp_vk_device *device = lp_vk_device_of(handle);
    lp_vk_remember(device, &device->pass_sites, pass, NULL);
    device->DestroyRenderPass(handle, pass, allocator);
}

VkResult lp_vk_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                          const VkDebugUtilsObjectNameInfoEXT *info) {
    lp_vk_device *device = lp_vk_device_of(handle);
    void *object = (void *)(uintptr_t)info->objectHandle;
    if (info->objectType == VK_OBJECT_TYPE_RENDER_PASS && info->pObjectName)
        lp_vk_remember(device, &device->pass_sites, object,
                       lp_label_site("Vulkan", info->pObjectName, 0));
    else if (info->objectType == VK_OBJECT_TYPE_QUEUE && info->pObjectName)
        lp_vk_name_queue(device, object, info->pObjectName);
    return device->SetDebugUtilsObjectNameEXT(handle, info);
}
