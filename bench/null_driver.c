/* As much of Vulkan and OpenGL as GPU zones need, doing as little as it can. The device's counter
 * is the monotonic clock, and its work runs when run_device is called. */
#include "measuring.h"

#include <stdbool.h>
#include <string.h>

#define GL_GLEXT_PROTOTYPES
#define VK_NO_PROTOTYPES
#include <GL/glcorearb.h>
#include <vulkan/vulkan.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    QUERIES = 1 << 17
};

static uint64_t counter, memory[QUERIES][2];
static uint32_t written[QUERIES], written_count, names;
static bool is_available[QUERIES];
static struct copy {
    uint32_t count;
    uint64_t place;
} copies[256];
static uint32_t copy_count;

uint64_t next_timestamp(void) {
    return counter += 100;
}

void run_device(void) {
    counter = (uint64_t)now_ns() - 1000000;
    while (written_count)
        is_available[written[--written_count]] = true;
    for (uint32_t i = 0; i < copy_count; i++) {
        for (uint64_t place = copies[i].place; copies[i].count--; place++) {
            memory[place][0] = next_timestamp();
            memory[place][1] = 1;
        }
    }
    copy_count = 0;
}

static void write_query(uint32_t query) {
    is_available[query] = false;
    written[written_count++] = query;
}

const GLubyte *glGetString(GLenum name) {
    return (const GLubyte *)"3.3";
}
void glGetIntegerv(GLenum name, GLint *value) {
    *value = 0;
}
void glGetInteger64v(GLenum name, GLint64 *value) {
    *value = now_ns();
}
void glBindBuffer(GLenum target, GLuint buffer) {}
void glGenQueries(GLsizei count, GLuint *queries) {
    while (count--)
        *queries++ = ++names;
}
void glDeleteQueries(GLsizei count, const GLuint *queries) {}
void glQueryCounter(GLuint query, GLenum target) {
    write_query(query);
}
void glGetQueryiv(GLenum target, GLenum name, GLint *value) {
    *value = 64;
}
void glGetQueryObjectiv(GLuint query, GLenum name, GLint *value) {
    *value = is_available[query];
}
void glGetQueryObjectui64v(GLuint query, GLenum name, GLuint64 *value) {
    *value = next_timestamp();
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice device,
                                   VkPhysicalDeviceProperties *properties) {
    *properties = (VkPhysicalDeviceProperties){.limits.timestampPeriod = 1};
}
void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t *count,
                                              VkQueueFamilyProperties *families) {
    *count = 1;
    *families =
        (VkQueueFamilyProperties){.queueFlags = VK_QUEUE_GRAPHICS_BIT, .timestampValidBits = 64};
}
void vkCmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                         uint32_t query) {
    write_query(query);
}
void vkCmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                         uint32_t count) {
    memset(is_available + first, 0, count);
}
void vkResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
    memset(is_available + first, 0, count);
}
VkResult vkGetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                               size_t size, void *data, VkDeviceSize stride,
                               VkQueryResultFlags flags) {
    for (uint64_t *result = data; count--; first++, result += stride / sizeof *result) {
        if (is_available[first])
            result[0] = next_timestamp();
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            result[1] = is_available[first];
    }
    return VK_SUCCESS;
}
VkResult vkQueueWaitIdle(VkQueue queue) {
    run_device();
    counter = (uint64_t)now_ns();
    return VK_SUCCESS;
}
VkResult vkCreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkQueryPool *pool) {
    return VK_SUCCESS;
}
void vkDestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *allocator) {
}
VkResult vkBeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    return VK_SUCCESS;
}
VkResult vkEndCommandBuffer(VkCommandBuffer commands) {
    return VK_SUCCESS;
}
VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    return VK_SUCCESS;
}

/* The rest only <lapse/gpu/vulkan.h> asks for. */

static void copy_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                         VkQueryResultFlags flags) {
    copies[copy_count++] = (struct copy){count, offset / stride};
}
static VkResult map_memory(VkDevice device, VkDeviceMemory which, VkDeviceSize offset,
                           VkDeviceSize size, VkMemoryMapFlags flags, void **mapped) {
    *mapped = memory;
    return VK_SUCCESS;
}
static VkResult get_calibration(VkDevice device, uint32_t count,
                                const VkCalibratedTimestampInfoEXT *which, uint64_t *ticks,
                                uint64_t *deviation) {
    *ticks = (uint64_t)now_ns();
    return VK_SUCCESS;
}
static void list_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *properties) {
    properties->memoryTypeCount = 0;
}
static VkResult succeed(void) {
    return VK_SUCCESS;
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name) {
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } all[] = {{"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)vkGetPhysicalDeviceProperties},
               {"vkGetPhysicalDeviceQueueFamilyProperties",
                (PFN_vkVoidFunction)vkGetPhysicalDeviceQueueFamilyProperties},
               {"vkGetPhysicalDeviceMemoryProperties", (PFN_vkVoidFunction)list_memory},
               {"vkGetCalibratedTimestampsEXT", (PFN_vkVoidFunction)get_calibration},
               {"vkCmdWriteTimestamp", (PFN_vkVoidFunction)vkCmdWriteTimestamp},
               {"vkCmdCopyQueryPoolResults", (PFN_vkVoidFunction)copy_results},
               {"vkMapMemory", (PFN_vkVoidFunction)map_memory}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (strcmp(name, all[i].name) == 0)
            return all[i].function;
    return (PFN_vkVoidFunction)succeed;
}
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    return vkGetDeviceProcAddr(VK_NULL_HANDLE, name);
}
