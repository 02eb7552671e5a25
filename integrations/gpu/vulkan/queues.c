/* Submissions, and the timestamps that come back from them.
 *
 * A batch's results are its own two timestamps and then those of its command buffers, in order. The
 * program's fence is its own to reset, so an empty submission follows with one of the layer's. */
#include "layer.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_BATCHES 256
#define MOST_QUEUE_LABELS 16

typedef struct awaited_timestamp {
    lapse_gpu_zone zone;
    uint32_t result;
    bool is_end;
} awaited_timestamp;

typedef struct batch {
    VkCommandBuffer before, after;
    VkQueryPool edges;
    lp_vk_readback results;
    VkFence fence;
    bool has_fence; /* or else a later batch's stands for it */
    awaited_timestamp *awaited;
    size_t awaited_count, awaited_capacity;
    struct batch *next;
} batch;

struct lp_vk_queue {
    lp_vk_queue *next;
    lp_vk_device *device;
    VkQueue handle;
    uint32_t family, index;
    pthread_mutex_t lock; /* for the rest, since any thread may collect */
    bool is_defined;
    lapse_id id;
    int64_t calibrated_at;
    VkCommandPool pool;
    batch *oldest, *newest, *spare;
    unsigned batch_count;
    lp_open_work open;
    lapse_site *labels[MOST_QUEUE_LABELS]; /* they name its submissions */
    unsigned label_depth;
};

/* Pairs with the release in add_queue. */
#define FOR_EACH_QUEUE(queue, device) \
    for (lp_vk_queue * (queue) = LP_ACQUIRE(&(device)->queues); (queue); (queue) = (queue)->next)

static lp_vk_queue *find_queue(lp_vk_device *device, VkQueue handle) {
    FOR_EACH_QUEUE(queue, device)
    if (queue->handle == handle)
        return queue;
    return NULL;
}

static void add_queue(lp_vk_device *device, VkQueue handle, uint32_t family, uint32_t index) {
    pthread_mutex_lock(&device->lock);
    lp_vk_queue *queue = handle && !find_queue(device, handle) ? malloc(sizeof *queue) : NULL;
    if (queue) {
        *queue = (lp_vk_queue){device->queues, device, handle,
                               family,         index,  .lock = PTHREAD_MUTEX_INITIALIZER};
        LP_RELEASE(&device->queues, queue); /* pairs with FOR_EACH_QUEUE */
    }
    pthread_mutex_unlock(&device->lock);
}

void lp_vk_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue) {
    lp_vk_device *device = lp_vk_device_of(handle);
    device->GetDeviceQueue(handle, family, index, queue);
    add_queue(device, *queue, family, index);
}

void lp_vk_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue) {
    lp_vk_device *device = lp_vk_device_of(handle);
    device->GetDeviceQueue2(handle, info, queue);
    add_queue(device, *queue, info->queueFamilyIndex, info->queueIndex);
}

uint32_t lp_vk_family_of(lp_vk_device *device, VkQueue handle) {
    const lp_vk_queue *queue = find_queue(device, handle);
    return queue ? queue->family : UINT32_MAX;
}

/* Not before it is used, since a queue without timestamps gets a warning. */
static lapse_id id_of(lp_vk_queue *queue) {
    if (!queue->is_defined) {
        char name[48];
        (void)snprintf(name, sizeof name, "Vulkan queue %u.%u", queue->family, queue->index);
        queue->id = lapse_gpu_queue_define(name, queue->device->ns_per_tick,
                                           lp_vk_timestamp_bits(queue->device, queue->family));
        queue->is_defined = true;
    }
    return queue->id;
}

void lp_vk_name_queue(lp_vk_device *device, VkQueue handle, const char *name) {
    lp_vk_queue *queue = find_queue(device, handle);
    if (!queue || !lp_vk_timestamp_bits(device, queue->family))
        return;
    pthread_mutex_lock(&queue->lock);
    lapse_gpu_queue_name(id_of(queue), name);
    pthread_mutex_unlock(&queue->lock);
}

void lp_vk_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label) {
    lp_vk_device *device = lp_vk_device_of(handle);
    lp_vk_queue *queue = find_queue(device, handle);
    if (queue && queue->label_depth++ < MOST_QUEUE_LABELS)
        queue->labels[queue->label_depth - 1] = lp_label_site("Vulkan", label->pLabelName, 0);
    device->QueueBeginDebugUtilsLabelEXT(handle, label);
}

void lp_vk_QueueEndDebugUtilsLabelEXT(VkQueue handle) {
    lp_vk_device *device = lp_vk_device_of(handle);
    lp_vk_queue *queue = find_queue(device, handle);
    if (queue && queue->label_depth)
        queue->label_depth--;
    device->QueueEndDebugUtilsLabelEXT(handle);
}

static void calibrate(lp_vk_queue *queue) {
    const lp_vk_device *device = queue->device;
    const VkCalibratedTimestampInfoEXT info = {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                               NULL, VK_TIME_DOMAIN_DEVICE_EXT};
    const int64_t before = lapse_now();
    if (!device->GetCalibratedTimestampsEXT ||
        before - queue->calibrated_at < LP_CALIBRATION_PERIOD_NS)
        return;
    queue->calibrated_at = before;
    uint64_t ticks, deviation;
    if (device->GetCalibratedTimestampsEXT(device->handle, 1, &info, &ticks, &deviation) ==
        VK_SUCCESS)
        lapse_gpu_calibrate(queue->id, ticks, before, lapse_now());
}

static void retire_oldest(lp_vk_queue *queue, bool has_results) {
    batch *done = queue->oldest;
    const uint64_t *results = done->results.bytes;
    for (size_t i = 0; i < done->awaited_count; i++) {
        const awaited_timestamp *awaited = &done->awaited[i];
        if (has_results)
            (awaited->is_end ? lapse_gpu_ended : lapse_gpu_began)(awaited->zone,
                                                                  results[awaited->result]);
        else
            lapse_gpu_lose(awaited->zone);
    }
    if (done->has_fence)
        queue->device->ResetFences(queue->device->handle, 1, &done->fence);
    queue->oldest = done->next;
    done->next = queue->spare;
    queue->spare = done;
}

static void lose_queue(lp_vk_queue *queue) {
    lapse_gpu_disjoint(queue->id);
    queue->id = 0;
}

static void collect(lp_vk_queue *queue) {
    for (batch *fenced = queue->oldest; fenced && queue->id;) {
        batch *next = fenced->next;
        VkResult status = fenced->has_fence
                              ? queue->device->GetFenceStatus(queue->device->handle, fenced->fence)
                              : VK_SUCCESS;
        if (status == VK_ERROR_DEVICE_LOST)
            lose_queue(queue);
        if (status != VK_SUCCESS)
            return;
        for (bool is_done = fenced->has_fence; is_done && queue->oldest != next;)
            retire_oldest(queue, true);
        fenced = next;
    }
}

VkResult lp_vk_collect(lp_vk_device *device, VkResult result) {
    FOR_EACH_QUEUE(queue, device) {
        if (pthread_mutex_trylock(&queue->lock) != 0)
            continue;
        if (result == VK_ERROR_DEVICE_LOST)
            lose_queue(queue);
        collect(queue);
        pthread_mutex_unlock(&queue->lock);
    }
    return result;
}

static void await(batch *into, lapse_gpu_zone zone, uint32_t result, bool is_end) {
    if (zone && result != LP_VK_UNTIMED &&
        LP_RESERVE(into->awaited, into->awaited_capacity, into->awaited_count + 1))
        into->awaited[into->awaited_count++] = (awaited_timestamp){zone, result, is_end};
    else
        lapse_gpu_lose(zone);
}

/* With `first_result` LP_VK_UNTIMED, its zones are only counted. */
static void announce_zones(lp_vk_queue *queue, batch *into, const lp_vk_commands *commands,
                           uint32_t first_result) {
    for (size_t i = 0; i < commands->marker_count; i++) {
        const lp_vk_marker *marker = &commands->markers[i];
        lapse_gpu_zone zone = marker->site
                                  ? (marker->is_of_pass ? lp_begin_pass : lp_begin_label)(
                                        &queue->open, queue->id, marker->site)
                                  : (marker->is_of_pass ? lp_end_pass : lp_end_label)(&queue->open);
        const bool is_timed = first_result != LP_VK_UNTIMED && marker->query != LP_VK_UNTIMED;
        await(into, zone, is_timed ? first_result + marker->query : LP_VK_UNTIMED, !marker->site);
    }
}

static void copy_results(const lp_vk_device *device, const batch *into, VkQueryPool queries,
                         uint32_t count, uint32_t first_result) {
    device->CmdCopyQueryPoolResults(into->after, queries, 0, count, into->results.buffer,
                                    first_result * sizeof(uint64_t), sizeof(uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

/* The command buffers of a batch, in either form. */
typedef struct command_list {
    const VkCommandBuffer *handles;
    const VkCommandBufferSubmitInfo *infos;
    uint32_t count;
} command_list;

static VkCommandBuffer handle_at(command_list list, uint32_t i) {
    return list.infos ? list.infos[i].commandBuffer : list.handles ? list.handles[i] : NULL;
}

static const lp_vk_commands *commands_at(lp_vk_device *device, command_list list, uint32_t i) {
    static const lp_vk_commands untimed;
    const lp_vk_commands *commands =
        lp_vk_look_up(device, &device->command_buffers, handle_at(list, i));
    return commands ? commands : &untimed;
}

/* It then overwrites its timestamps before they are copied. */
static bool comes_again(command_list list, uint32_t i) {
    for (uint32_t later = i + 1; later < list.count; later++)
        if (handle_at(list, later) == handle_at(list, i))
            return true;
    return false;
}

/* The first spare one, with its commands recorded; null if there can be none. */
static batch *prepare_batch(lp_vk_queue *queue, command_list list) {
    lp_vk_device *device = queue->device;
    if (!queue->spare && queue->batch_count < MOST_BATCHES &&
        (queue->spare = calloc(1, sizeof(batch))))
        queue->batch_count++;
    batch *fresh = queue->spare;
    size_t size = 2 * sizeof(uint64_t);
    for (uint32_t i = 0; i < list.count; i++)
        size += commands_at(device, list, i)->queries_used * sizeof(uint64_t);
    if (!fresh || !lp_vk_make_pool(device, queue->family, &queue->pool) ||
        !lp_vk_make_queries(device, 2, &fresh->edges) || !lp_vk_make_fence(device, &fresh->fence) ||
        !lp_vk_make_readback(device, (size | 4095) + 1, &fresh->results) ||
        !lp_vk_begin_own_commands(device, queue->pool, &fresh->before))
        return NULL;
    device->CmdResetQueryPool(fresh->before, fresh->edges, 0, 2);
    device->CmdWriteTimestamp(fresh->before, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, fresh->edges, 0);
    if (device->EndCommandBuffer(fresh->before) != VK_SUCCESS ||
        !lp_vk_begin_own_commands(device, queue->pool, &fresh->after))
        return NULL;
    device->CmdWriteTimestamp(fresh->after, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, fresh->edges, 1);
    copy_results(device, fresh, fresh->edges, 2, 0);
    for (uint32_t i = 0, first = 2; i < list.count; i++) {
        const lp_vk_commands *commands = commands_at(device, list, i);
        for (uint32_t at = 0; at < commands->queries_used; at += LP_VK_BLOCK_QUERIES)
            copy_results(device, fresh, commands->blocks[at / LP_VK_BLOCK_QUERIES],
                         LP_MIN(commands->queries_used - at, LP_VK_BLOCK_QUERIES), first + at);
        first += commands->queries_used;
    }
    return lp_vk_end_readback_commands(device, fresh->after) ? fresh : NULL;
}

/* Returns what is to go around the batch, or null. */
static const batch *time_batch(lp_vk_queue *queue, command_list list, bool may_add) {
    static lapse_site unnamed = {"submission", .function = "Vulkan"};
    if (!list.count)
        return NULL;
    batch *fresh = may_add ? prepare_batch(queue, list) : NULL;
    if (fresh) {
        queue->spare = fresh->next;
        *(queue->oldest ? &queue->newest->next : &queue->oldest) = fresh;
        queue->newest = fresh;
        fresh->next = NULL;
        fresh->has_fence = false;
        fresh->awaited_count = 0;
    }
    const unsigned depth = LP_MIN(queue->label_depth, MOST_QUEUE_LABELS);
    const lapse_gpu_zone whole = queue->open.submission =
        lapse_gpu_submit(queue->id, depth ? queue->labels[depth - 1] : &unnamed, NULL, 0);
    await(fresh, whole, fresh ? 0 : LP_VK_UNTIMED, false);
    for (uint32_t i = 0, first = 2; i < list.count; i++) {
        const lp_vk_commands *commands = commands_at(queue->device, list, i);
        const bool is_timed = fresh && commands->marker_count && !comes_again(list, i);
        announce_zones(queue, fresh, commands, is_timed ? first : LP_VK_UNTIMED);
        first += commands->queries_used;
    }
    await(fresh, whole, fresh ? 1 : LP_VK_UNTIMED, true);
    queue->open.submission = 0;
    return fresh;
}

/* The queue, locked, if its work is to be timed now; else null. */
static lp_vk_queue *begin_submission(lp_vk_device *device, VkQueue handle) {
    lp_vk_queue *queue = find_queue(device, handle);
    if (!queue)
        return NULL;
    pthread_mutex_lock(&queue->lock);
    if (id_of(queue))
        calibrate(queue);
    collect(queue);
    if (queue->id && lapse_is_recording())
        return queue;
    lp_cancel_open_work(&queue->open);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* After a failure nothing is known of what runs, so the queue is timed no more. */
static VkResult end_submission(lp_vk_queue *queue, VkResult result) {
    batch *last = queue->oldest ? queue->newest : NULL;
    VkResult own = result;
    if (own == VK_SUCCESS && last && !last->has_fence) {
        own = queue->device->QueueSubmit(queue->handle, 0, NULL, last->fence);
        last->has_fence = own == VK_SUCCESS;
    }
    if (own != VK_SUCCESS)
        lose_queue(queue);
    pthread_mutex_unlock(&queue->lock);
    return result;
}

/* A copy of the batches, and after it room for their longer lists; or null. */
static void *copy_batches(const void *batches, size_t size, size_t room) {
    void *copy = size ? malloc(size + room) : NULL;
    return copy ? memcpy(copy, batches, size) : NULL;
}

VkResult lp_vk_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *asked,
                           VkFence fence) {
    LAPSE_ZONE("vkQueueSubmit");
    lp_vk_device *device = lp_vk_device_of(handle);
    lp_vk_queue *queue = begin_submission(device, handle);
    if (!queue)
        return device->QueueSubmit(handle, count, asked, fence);
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += asked[i].commandBufferCount + 2;
    VkSubmitInfo *infos =
        copy_batches(asked, count * sizeof *asked, total * sizeof(VkCommandBuffer));
    VkCommandBuffer *next = infos ? (VkCommandBuffer *)(infos + count) : NULL;
    for (uint32_t i = 0; infos && i < count; i++) {
        const VkProtectedSubmitInfo *protection =
            lp_vk_find_in_chain(asked[i].pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
        const command_list list = {asked[i].pCommandBuffers, NULL, asked[i].commandBufferCount};
        const batch *own = time_batch(
            queue, list,
            !(protection && protection->protectedSubmit) &&
                !lp_vk_find_in_chain(asked[i].pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO));
        if (!own)
            continue;
        infos[i].pCommandBuffers = next;
        infos[i].commandBufferCount += 2;
        *next++ = own->before;
        for (uint32_t j = 0; j < list.count; j++)
            *next++ = list.handles[j];
        *next++ = own->after;
    }
    VkResult result = device->QueueSubmit(handle, count, infos ? infos : asked, fence);
    free(infos);
    return end_submission(queue, result);
}

VkResult lp_vk_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *asked,
                            VkFence fence) {
    LAPSE_ZONE("vkQueueSubmit2");
    lp_vk_device *device = lp_vk_device_of(handle);
    lp_vk_queue *queue = begin_submission(device, handle);
    if (!queue)
        return device->QueueSubmit2(handle, count, asked, fence);
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += asked[i].commandBufferInfoCount + 2;
    VkSubmitInfo2 *infos =
        copy_batches(asked, count * sizeof *asked, total * sizeof(VkCommandBufferSubmitInfo));
    VkCommandBufferSubmitInfo *next = infos ? (VkCommandBufferSubmitInfo *)(infos + count) : NULL;
    for (uint32_t i = 0; infos && i < count; i++) {
        const command_list list = {NULL, asked[i].pCommandBufferInfos,
                                   asked[i].commandBufferInfoCount};
        const batch *own = time_batch(queue, list, !(asked[i].flags & VK_SUBMIT_PROTECTED_BIT));
        if (!own)
            continue;
        const VkStructureType type = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
        infos[i].pCommandBufferInfos = next;
        infos[i].commandBufferInfoCount += 2;
        *next++ = (VkCommandBufferSubmitInfo){type, .commandBuffer = own->before};
        for (uint32_t j = 0; j < list.count; j++)
            *next++ = list.infos[j];
        *next++ = (VkCommandBufferSubmitInfo){type, .commandBuffer = own->after};
    }
    VkResult result = device->QueueSubmit2(handle, count, infos ? infos : asked, fence);
    free(infos);
    return end_submission(queue, result);
}

/* The program has waited for its own work, but not for the layer's fence after it. */
void lp_vk_close_queues(lp_vk_device *device) {
    if (device->queues)
        lp_vk_collect(device, device->DeviceWaitIdle(device->handle));
    for (lp_vk_queue *queue; (queue = device->queues); free(queue)) {
        device->queues = queue->next;
        while (queue->oldest)
            retire_oldest(queue, false);
        lp_cancel_open_work(&queue->open);
        device->DestroyCommandPool(device->handle, queue->pool, NULL);
        for (batch *spare; (spare = queue->spare); free(spare)) {
            queue->spare = spare->next;
            device->DestroyQueryPool(device->handle, spare->edges, NULL);
            device->DestroyFence(device->handle, spare->fence, NULL);
            lp_vk_free_readback(device, &spare->results);
            free(spare->awaited);
        }
    }
}
