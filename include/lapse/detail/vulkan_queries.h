/* What gpu/vulkan.h declares. Not part of the contract.
 *
 * A flush is a command buffer of ours, which copies queries to mapped memory and resets them. That
 * happens in the queue's order, so a command buffer may be submitted again while it still runs. The
 * host only asks fences: vkGetQueryPoolResults waits for the whole device in some drivers.
 *
 * A copy that waits for a query would hang the GPU if a mistake left that unwritten, and one that
 * does not wait may come too early. So a flush writes query 0, and waits only for that. */
#ifndef LAPSE_DETAIL_VULKAN_QUERIES_H
#define LAPSE_DETAIL_VULKAN_QUERIES_H

#include "gpu_marks.h"

/* clang-format off */
#define LAPSE_DETAIL_VK_FUNCTIONS(F)                                                             \
    F(CreateQueryPool) F(DestroyQueryPool) F(CreateBuffer) F(DestroyBuffer)                      \
    F(GetBufferMemoryRequirements) F(AllocateMemory) F(FreeMemory) F(BindBufferMemory)           \
    F(MapMemory) F(CreateCommandPool) F(DestroyCommandPool) F(AllocateCommandBuffers)            \
    F(BeginCommandBuffer) F(EndCommandBuffer) F(CreateFence) F(DestroyFence) F(GetFenceStatus)   \
    F(ResetFences) F(QueueSubmit) F(QueueWaitIdle) F(CmdWriteTimestamp) F(CmdResetQueryPool)     \
    F(CmdCopyQueryPoolResults) F(CmdPipelineBarrier)
/* clang-format on */

/* Declares a zeroed Vulkan structure. */
#define LAPSE_DETAIL_VK_STRUCT(Type, variable, TYPE) \
    Type variable;                                   \
    memset(&variable, 0, sizeof variable);           \
    variable.sType = VK_STRUCTURE_TYPE_##TYPE

typedef struct lapse_detail_vk_result {
    uint64_t ticks, is_available;
} lapse_detail_vk_result;

#define LAPSE_DETAIL_VK_RESULT (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)

typedef struct lapse_detail_vk_flush {
    VkCommandBuffer commands;
    VkFence fence;
    uint32_t until; /* a count of the ring */
} lapse_detail_vk_flush;

struct lapse_vk {
#define LAPSE_DETAIL_VK_DECLARE(name) PFN_vk##name name;
    LAPSE_DETAIL_VK_FUNCTIONS(LAPSE_DETAIL_VK_DECLARE)
    PFN_vkGetCalibratedTimestampsEXT GetCalibratedTimestamps;
    lapse_vk_info info;
    VkQueryPool queries;
    VkBuffer buffer;
    VkDeviceMemory memory;
    const lapse_detail_vk_result *results; /* for each place of the ring, and for query 0 */
    VkCommandPool pool;
    VkCommandBuffer reset_all;
    int is_lost;
    int64_t calibration_due;
    uint32_t flushes_begun, flushes_read;
    lapse_detail_vk_flush flushes[LAPSE_DETAIL_GPU_FLUSHES];
    lapse_detail_gpu_marks marks;
};

/* Null unless one of the two extensions is enabled. */
static inline PFN_vkGetCalibratedTimestampsEXT
lapse_detail_vk_find_calibration(VkDevice device, PFN_vkGetDeviceProcAddr find) {
    PFN_vkVoidFunction get = find(device, "vkGetCalibratedTimestampsEXT");
    return (PFN_vkGetCalibratedTimestampsEXT)(get ? get
                                                  : find(device, "vkGetCalibratedTimestampsKHR"));
}

static inline void lapse_detail_vk_calibrate(lapse_id queue, VkDevice device,
                                             PFN_vkGetCalibratedTimestampsEXT get) {
    LAPSE_DETAIL_VK_STRUCT(VkCalibratedTimestampInfoEXT, which, CALIBRATED_TIMESTAMP_INFO_EXT);
    which.timeDomain = VK_TIME_DOMAIN_DEVICE_EXT;
    uint64_t ticks, deviation;
    const int64_t before = lapse_now();
    if (get && get(device, 1, &which, &ticks, &deviation) == VK_SUCCESS)
        lapse_gpu_calibrate(queue, ticks, before, lapse_now());
}

static inline int lapse_detail_vk_check(lapse_vk *vk, VkResult result) {
    if (result < 0 && !vk->is_lost) {
        vk->is_lost = 1;
        lapse_detail_gpu_warn_of_loss(vk->marks.ring.queue);
    }
    return result == VK_SUCCESS;
}

static inline int lapse_detail_vk_start(lapse_vk *vk, VkCommandBuffer *commands,
                                        VkCommandBufferUsageFlags usage) {
    if (!*commands) {
        LAPSE_DETAIL_VK_STRUCT(VkCommandBufferAllocateInfo, wanted, COMMAND_BUFFER_ALLOCATE_INFO);
        wanted.commandPool = vk->pool;
        wanted.commandBufferCount = 1;
        if (!lapse_detail_vk_check(vk,
                                   vk->AllocateCommandBuffers(vk->info.device, &wanted, commands)))
            return 0;
        if (vk->info.set_loader_data)
            vk->info.set_loader_data(vk->info.device, *commands);
    }
    LAPSE_DETAIL_VK_STRUCT(VkCommandBufferBeginInfo, begin, COMMAND_BUFFER_BEGIN_INFO);
    begin.flags = usage;
    return lapse_detail_vk_check(vk, vk->BeginCommandBuffer(*commands, &begin));
}

static inline int lapse_detail_vk_run(lapse_vk *vk, VkCommandBuffer commands, VkFence fence) {
    LAPSE_DETAIL_VK_STRUCT(VkSubmitInfo, submit, SUBMIT_INFO);
    submit.commandBufferCount = 1;
    submit.pCommandBuffers = &commands;
    return lapse_detail_vk_check(vk, vk->QueueSubmit(vk->info.queue, 1, &submit, fence));
}

static inline void lapse_detail_vk_barrier(lapse_vk *vk, VkCommandBuffer commands,
                                           VkPipelineStageFlags from, VkPipelineStageFlags to,
                                           VkAccessFlags access) {
    LAPSE_DETAIL_VK_STRUCT(VkMemoryBarrier, barrier, MEMORY_BARRIER);
    barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.dstAccessMask = access;
    vk->CmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static inline void lapse_detail_vk_record_copies(lapse_vk *vk, VkCommandBuffer commands) {
    lapse_detail_gpu_ring *ring = &vk->marks.ring;
    vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vk->queries, 0);
    lapse_detail_vk_barrier(vk, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
    vk->CmdCopyQueryPoolResults(commands, vk->queries, 0, 1, vk->buffer,
                                LAPSE_DETAIL_GPU_QUERIES * sizeof *vk->results, sizeof *vk->results,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    vk->CmdResetQueryPool(commands, vk->queries, 0, 1);
    for (uint32_t at = vk->marks.flushed, count; at != ring->head; at += count) {
        const uint32_t first = vk->marks.queries[at % LAPSE_DETAIL_GPU_QUERIES];
        count = lapse_detail_gpu_run(&vk->marks, at);
        vk->CmdCopyQueryPoolResults(commands, vk->queries, first, count, vk->buffer,
                                    at % LAPSE_DETAIL_GPU_QUERIES * sizeof *vk->results,
                                    sizeof *vk->results, LAPSE_DETAIL_VK_RESULT);
        vk->CmdResetQueryPool(commands, vk->queries, first, count);
    }
    if (vk->marks.has_overflowed)
        vk->CmdResetQueryPool(commands, vk->queries, 0, LAPSE_DETAIL_GPU_QUERIES);
    lapse_detail_vk_barrier(vk, commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                            VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

/* False if the GPU is too far behind for another. */
static inline int lapse_detail_vk_try_flush(lapse_vk *vk) {
    if (vk->is_lost || (vk->marks.flushed == vk->marks.ring.head && !vk->marks.has_overflowed))
        return 1;
    if (vk->flushes_begun - vk->flushes_read == LAPSE_DETAIL_GPU_FLUSHES)
        return 0;
    lapse_detail_vk_flush *flush = &vk->flushes[vk->flushes_begun % LAPSE_DETAIL_GPU_FLUSHES];
    LAPSE_DETAIL_VK_STRUCT(VkFenceCreateInfo, fence, FENCE_CREATE_INFO);
    if (lapse_detail_vk_check(
            vk, flush->fence ? vk->ResetFences(vk->info.device, 1, &flush->fence)
                             : vk->CreateFence(vk->info.device, &fence, NULL, &flush->fence)) &&
        lapse_detail_vk_start(vk, &flush->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)) {
        lapse_detail_vk_record_copies(vk, flush->commands);
        flush->until = vk->marks.ring.head;
        if (lapse_detail_vk_check(vk, vk->EndCommandBuffer(flush->commands)) &&
            lapse_detail_vk_run(vk, flush->commands, flush->fence))
            vk->flushes_begun++;
        lapse_detail_gpu_note_flush(&vk->marks, 1);
    }
    return 1;
}

static inline void lapse_detail_vk_read(lapse_vk *vk) {
    lapse_detail_gpu_ring *ring = &vk->marks.ring;
    if (!vk->is_lost && lapse_detail_gpu_is_due(&vk->calibration_due, lapse_now()))
        lapse_detail_vk_calibrate(ring->queue, vk->info.device, vk->GetCalibratedTimestamps);
    for (; !vk->is_lost && vk->flushes_read != vk->flushes_begun; vk->flushes_read++) {
        const lapse_detail_vk_flush *flush =
            &vk->flushes[vk->flushes_read % LAPSE_DETAIL_GPU_FLUSHES];
        if (!lapse_detail_vk_check(vk, vk->GetFenceStatus(vk->info.device, flush->fence)))
            return;
        while (ring->tail != flush->until) {
            const lapse_detail_vk_result *result =
                &vk->results[ring->tail % LAPSE_DETAIL_GPU_QUERIES];
            if (result->is_available)
                lapse_detail_gpu_answer(ring, result->ticks);
            else
                lapse_detail_gpu_give_up(ring);
        }
        lapse_detail_gpu_report(ring);
    }
}

static inline void lapse_vk_collect(lapse_vk *vk) {
    if (!vk)
        return;
    lapse_detail_vk_read(vk);
    lapse_detail_vk_try_flush(vk);
}

static inline void lapse_vk_submit(lapse_vk *vk, uint32_t count, const VkCommandBuffer *commands) {
    if (!vk)
        return;
    int must_flush = 0;
    for (uint32_t i = 0; i < count && !must_flush; i++)
        must_flush = lapse_detail_gpu_needs_flush(&vk->marks, commands[i]);
    if (must_flush || lapse_detail_gpu_room(&vk->marks.ring) < LAPSE_DETAIL_GPU_QUERIES / 2) {
        lapse_detail_vk_read(vk);
        if (!lapse_detail_vk_try_flush(vk) && must_flush) {
            lapse_detail_vk_run(vk, vk->reset_all, VK_NULL_HANDLE);
            lapse_detail_gpu_note_flush(&vk->marks, 0);
        }
    }
    for (uint32_t i = 0; i < count && !vk->is_lost; i++)
        lapse_detail_gpu_announce(&vk->marks, commands[i]);
}

static inline lapse_vk_zone lapse_vk_begin(lapse_vk *vk, VkCommandBuffer commands, lapse_site *site,
                                           const char *name) {
    const uint32_t query = vk ? lapse_detail_gpu_mark_begin(&vk->marks, commands, site, name) : 0;
    if (query)
        vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vk->queries, query);
    return query;
}

static inline void lapse_vk_end(lapse_vk *vk, VkCommandBuffer commands, lapse_vk_zone zone) {
    const uint32_t query = vk && zone ? lapse_detail_gpu_mark_end(&vk->marks, commands, zone) : 0;
    if (query)
        vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vk->queries, query);
}

static inline void lapse_vk_execute(lapse_vk *vk, VkCommandBuffer commands, uint32_t count,
                                    const VkCommandBuffer *secondaries) {
    for (uint32_t i = 0; vk && i < count; i++)
        lapse_detail_gpu_mark_secondary(&vk->marks, commands, secondaries[i]);
}

static inline void lapse_vk_forget(lapse_vk *vk, VkCommandBuffer commands) {
    if (vk)
        lapse_detail_gpu_forget(&vk->marks, commands);
}

static inline void lapse_vk_destroy(lapse_vk *vk) {
    if (!vk)
        return;
    /* The first flush may find no room. */
    for (int i = 0; i < 2; i++) {
        lapse_detail_vk_try_flush(vk);
        lapse_detail_vk_check(vk, vk->QueueWaitIdle(vk->info.queue));
        lapse_detail_vk_read(vk);
    }
    for (uint32_t i = 0; i < LAPSE_DETAIL_GPU_FLUSHES && vk->flushes[i].fence; i++)
        vk->DestroyFence(vk->info.device, vk->flushes[i].fence, NULL);
    vk->DestroyCommandPool(vk->info.device, vk->pool, NULL);
    vk->DestroyBuffer(vk->info.device, vk->buffer, NULL);
    vk->FreeMemory(vk->info.device, vk->memory, NULL);
    vk->DestroyQueryPool(vk->info.device, vk->queries, NULL);
    lapse_detail_gpu_marks_free(&vk->marks);
    free(vk);
}

#define LAPSE_DETAIL_VK_OF_INSTANCE(info, name) \
    ((PFN_vk##name)(info)->get_instance_proc_addr((info)->instance, "vk" #name))

static inline lapse_id lapse_detail_vk_define_queue(const lapse_vk_info *info) {
    VkPhysicalDeviceProperties device;
    VkQueueFamilyProperties families[32];
    uint32_t count = sizeof families / sizeof *families;
    LAPSE_DETAIL_VK_OF_INSTANCE(info, GetPhysicalDeviceProperties)(info->physical_device, &device);
    LAPSE_DETAIL_VK_OF_INSTANCE(info, GetPhysicalDeviceQueueFamilyProperties)
    (info->physical_device, &count, families);
    const int can_reset = info->family < count && (families[info->family].queueFlags &
                                                   (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
    return lapse_gpu_queue_define(info->name ? info->name : "Vulkan", device.limits.timestampPeriod,
                                  can_reset ? families[info->family].timestampValidBits : 0);
}

/* The specification promises a coherent one, and a cached one is quicker to read. */
static inline uint32_t lapse_detail_vk_memory_type(const lapse_vk_info *info, uint32_t allowed) {
    VkPhysicalDeviceMemoryProperties memory;
    LAPSE_DETAIL_VK_OF_INSTANCE(info, GetPhysicalDeviceMemoryProperties)
    (info->physical_device, &memory);
    uint32_t coherent = 0;
    for (uint32_t i = memory.memoryTypeCount; i-- > 0;) {
        const VkMemoryPropertyFlags flags = memory.memoryTypes[i].propertyFlags;
        const VkMemoryPropertyFlags needed =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        if (!(allowed >> i & 1) || (flags & needed) != needed)
            continue;
        if (flags == (needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT))
            return i;
        coherent = i;
    }
    return coherent;
}

static inline int lapse_detail_vk_make_buffer(lapse_vk *vk) {
    VkDevice device = vk->info.device;
    LAPSE_DETAIL_VK_STRUCT(VkBufferCreateInfo, buffer, BUFFER_CREATE_INFO);
    buffer.size = (LAPSE_DETAIL_GPU_QUERIES + 1) * sizeof *vk->results;
    buffer.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (!lapse_detail_vk_check(vk, vk->CreateBuffer(device, &buffer, NULL, &vk->buffer)))
        return 0;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device, vk->buffer, &needs);
    LAPSE_DETAIL_VK_STRUCT(VkMemoryAllocateInfo, memory, MEMORY_ALLOCATE_INFO);
    memory.allocationSize = needs.size;
    memory.memoryTypeIndex = lapse_detail_vk_memory_type(&vk->info, needs.memoryTypeBits);
    void *mapped = NULL;
    if (lapse_detail_vk_check(vk, vk->AllocateMemory(device, &memory, NULL, &vk->memory)) &&
        lapse_detail_vk_check(vk, vk->BindBufferMemory(device, vk->buffer, vk->memory, 0)))
        lapse_detail_vk_check(vk, vk->MapMemory(device, vk->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    vk->results = (const lapse_detail_vk_result *)mapped;
    return !vk->is_lost;
}

static inline int lapse_detail_vk_make_queries(lapse_vk *vk) {
    LAPSE_DETAIL_VK_STRUCT(VkQueryPoolCreateInfo, queries, QUERY_POOL_CREATE_INFO);
    queries.queryType = VK_QUERY_TYPE_TIMESTAMP;
    queries.queryCount = LAPSE_DETAIL_GPU_QUERIES;
    LAPSE_DETAIL_VK_STRUCT(VkCommandPoolCreateInfo, pool, COMMAND_POOL_CREATE_INFO);
    pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    pool.queueFamilyIndex = vk->info.family;
    VkDevice device = vk->info.device;
    if (!lapse_detail_vk_check(vk, vk->CreateQueryPool(device, &queries, NULL, &vk->queries)) ||
        !lapse_detail_vk_check(vk, vk->CreateCommandPool(device, &pool, NULL, &vk->pool)) ||
        !lapse_detail_vk_start(vk, &vk->reset_all, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT))
        return 0;
    vk->CmdResetQueryPool(vk->reset_all, vk->queries, 0, LAPSE_DETAIL_GPU_QUERIES);
    return lapse_detail_vk_check(vk, vk->EndCommandBuffer(vk->reset_all)) &&
           lapse_detail_vk_run(vk, vk->reset_all, VK_NULL_HANDLE);
}

static inline lapse_vk *lapse_vk_create(const lapse_vk_info *info) {
    const lapse_id queue = lapse_detail_vk_define_queue(info);
    lapse_vk *vk = queue ? (lapse_vk *)calloc(1, sizeof *vk) : NULL;
    if (!vk)
        return NULL;
    vk->info = *info;
    lapse_detail_gpu_marks_init(&vk->marks, queue);
#define LAPSE_DETAIL_VK_LOAD(name) \
    vk->name = (PFN_vk##name)info->get_device_proc_addr(info->device, "vk" #name);
    LAPSE_DETAIL_VK_FUNCTIONS(LAPSE_DETAIL_VK_LOAD)
    vk->GetCalibratedTimestamps =
        lapse_detail_vk_find_calibration(info->device, info->get_device_proc_addr);
    if (!lapse_detail_vk_make_buffer(vk) || !lapse_detail_vk_make_queries(vk)) {
        lapse_vk_destroy(vk);
        return NULL;
    }
    lapse_detail_vk_calibrate(queue, info->device, vk->GetCalibratedTimestamps);
    return vk;
}

#endif
