/* Finding the layer's notes on the program's objects, and making objects of its own. */
#include "layer.h"

void *lp_vk_look_up(lp_vk_device *device, const lp_map *map, const void *handle) {
    pthread_mutex_lock(&device->lock);
    const uint64_t *found = lp_map_find(map, (uintptr_t)handle);
    void *value = found ? (void *)(uintptr_t)*found : NULL;
    pthread_mutex_unlock(&device->lock);
    return value;
}

bool lp_vk_remember(lp_vk_device *device, lp_map *map, const void *handle, const void *value) {
    pthread_mutex_lock(&device->lock);
    uint64_t *place = value ? lp_map_insert(map, (uintptr_t)handle) : NULL;
    if (place)
        *place = (uintptr_t)value;
    else
        lp_map_remove(map, (uintptr_t)handle);
    pthread_mutex_unlock(&device->lock);
    return place || !value;
}

const void *lp_vk_find_in_chain(const void *next, VkStructureType type) {
    const VkBaseInStructure *link = next;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

unsigned lp_vk_timestamp_bits(const lp_vk_device *device, uint32_t family) {
    return family < sizeof device->families / sizeof *device->families &&
                   device->families[family].queueFlags &
                       (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)
               ? device->families[family].timestampValidBits
               : 0;
}

bool lp_vk_make_memory(const lp_vk_device *device, const VkMemoryRequirements *needs,
                       VkMemoryPropertyFlags flags, VkDeviceMemory *memory) {
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs->size};
    for (; !*memory && info.memoryTypeIndex < device->memory.memoryTypeCount;
         info.memoryTypeIndex++)
        if (needs->memoryTypeBits >> info.memoryTypeIndex & 1 &&
            (device->memory.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) == flags &&
            device->AllocateMemory(device->handle, &info, NULL, memory) != VK_SUCCESS)
            *memory = NULL;
    return *memory;
}

/* Reading memory that is not cached is very slow. */
bool lp_vk_make_readback(const lp_vk_device *device, size_t size, lp_vk_readback *readback) {
    if (readback->size >= size)
        return true;
    lp_vk_free_readback(device, readback);
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    const VkMemoryPropertyFlags readable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkBuffer buffer;
    if (device->CreateBuffer(device->handle, &info, NULL, &buffer) != VK_SUCCESS)
        return false;
    readback->buffer = buffer;
    VkMemoryRequirements needs;
    device->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    if ((lp_vk_make_memory(device, &needs, readable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                           &readback->memory) ||
         lp_vk_make_memory(device, &needs, readable, &readback->memory)) &&
        device->BindBufferMemory(device->handle, buffer, readback->memory, 0) == VK_SUCCESS &&
        device->MapMemory(device->handle, readback->memory, 0, size, 0, &readback->bytes) ==
            VK_SUCCESS)
        readback->size = size;
    return readback->size;
}

void lp_vk_free_readback(const lp_vk_device *device, lp_vk_readback *readback) {
    device->DestroyBuffer(device->handle, readback->buffer, NULL);
    device->FreeMemory(device->handle, readback->memory, NULL);
    *readback = (lp_vk_readback){0};
}

bool lp_vk_make_fence(const lp_vk_device *device, VkFence *fence) {
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!*fence && device->CreateFence(device->handle, &info, NULL, fence) != VK_SUCCESS)
        *fence = NULL;
    return *fence;
}

bool lp_vk_make_queries(const lp_vk_device *device, uint32_t count, VkQueryPool *queries) {
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count};
    if (!*queries && device->CreateQueryPool(device->handle, &info, NULL, queries) != VK_SUCCESS)
        *queries = NULL;
    return *queries;
}

bool lp_vk_make_pool(const lp_vk_device *device, uint32_t family, VkCommandPool *pool) {
    const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    if (!*pool && device->CreateCommandPool(device->handle, &info, NULL, pool) != VK_SUCCESS)
        *pool = NULL;
    return *pool;
}

bool lp_vk_begin_own_commands(const lp_vk_device *device, VkCommandPool pool,
                              VkCommandBuffer *commands) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!*commands &&
        (device->AllocateCommandBuffers(device->handle, &info, commands) != VK_SUCCESS ||
         device->set_loader_data(device->handle, *commands) != VK_SUCCESS))
        *commands = NULL;
    return *commands && device->BeginCommandBuffer(*commands, &begin) == VK_SUCCESS;
}

bool lp_vk_end_readback_commands(const lp_vk_device *device, VkCommandBuffer commands) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    device->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                               0, 1, &barrier, 0, NULL, 0, NULL);
    return device->EndCommandBuffer(commands) == VK_SUCCESS;
}
