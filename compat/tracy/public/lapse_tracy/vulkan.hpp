// tracy::VkCtx and its zones. The program lends a queue only while the context is made, so the host
// reads the queries, and they are reset in the command buffer that Collect is given, or by the
// host.
#ifndef LAPSE_TRACY_VULKAN_CONTEXT_HPP
#define LAPSE_TRACY_VULKAN_CONTEXT_HPP

#include "../lapse/gpu/vulkan.h"

#include "gpu_queries.hpp"

// clang-format off
#define LAPSE_TRACY_VK_OF_INSTANCE(F) \
    F(GetPhysicalDeviceProperties) F(GetPhysicalDeviceQueueFamilyProperties)
#define LAPSE_TRACY_VK_OF_DEVICE(F)                                                        \
    F(CreateQueryPool) F(DestroyQueryPool) F(GetQueryPoolResults) F(CmdResetQueryPool)     \
    F(CmdWriteTimestamp) F(BeginCommandBuffer) F(EndCommandBuffer) F(QueueSubmit) F(QueueWaitIdle)
// clang-format on

namespace tracy {
namespace detail {

struct VkFunctions {
#define LAPSE_TRACY_VK_DECLARE(name) PFN_vk##name name;
    LAPSE_TRACY_VK_OF_INSTANCE(LAPSE_TRACY_VK_DECLARE)
    LAPSE_TRACY_VK_OF_DEVICE(LAPSE_TRACY_VK_DECLARE)
    PFN_vkGetCalibratedTimestampsEXT GetCalibratedTimestamps; // these two may be null
    PFN_vkResetQueryPoolEXT ResetQueryPool;
};

} // namespace detail

class VkCtx : public detail::GpuQueries {
public:
    // Without a queue, the host resets the queries.
    VkCtx(const detail::VkFunctions &call, VkPhysicalDevice physical_device, VkDevice device,
          VkQueue queue, VkCommandBuffer commands)
        : m_call(call), m_device(device) {
        const lapse_id id = DefineQueue(physical_device, queue || call.ResetQueryPool);
        if (!id)
            return;
        const uint32_t pairs = MakePool();
        if (pairs && !queue)
            m_call.ResetQueryPool(m_device, m_pool, 0, 2 * pairs);
        if (!pairs || (queue && !ResetOnQueue(id, 2 * pairs, queue, commands))) {
            lapse_detail_gpu_warn_of_loss(id);
            return;
        }
        Start(id, pairs);
        lapse_detail_vk_calibrate(id, m_device, m_call.GetCalibratedTimestamps);
    }

    ~VkCtx() {
        m_call.ResetQueryPool = nullptr;
        Collect(VK_NULL_HANDLE);
        GiveUpUntil(Head());
        if (m_pool)
            m_call.DestroyQueryPool(m_device, m_pool, nullptr);
    }

    void Collect(VkCommandBuffer commands) {
        if (!m_queue || IsLost())
            return;
        if (lapse_detail_gpu_is_due(&m_calibration_due, lapse_now()))
            lapse_detail_vk_calibrate(m_queue, m_device, m_call.GetCalibratedTimestamps);
        CollectWith(
            [this](uint32_t first, uint32_t count, detail::GpuPair *pairs) {
                return m_call.GetQueryPoolResults(m_device, m_pool, 2 * first, 2 * count,
                                                  count * sizeof *pairs, pairs, sizeof pairs->begin,
                                                  LAPSE_DETAIL_VK_RESULT) >= 0;
            },
            [this, commands](uint32_t first, uint32_t count) {
                if (commands)
                    m_call.CmdResetQueryPool(commands, m_pool, 2 * first, 2 * count);
                else if (m_call.ResetQueryPool)
                    m_call.ResetQueryPool(m_device, m_pool, 2 * first, 2 * count);
            });
    }

    VkQueryPool GetQueryPool() const { return m_pool; }

private:
    friend class VkCtxScope;

    void Write(VkCommandBuffer commands, uint32_t query) const {
        m_call.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, m_pool, query);
    }

    // The queue's family is not known. No counter has fewer bits than the narrowest.
    lapse_id DefineQueue(VkPhysicalDevice physical_device, bool can_reset) const {
        VkPhysicalDeviceProperties device;
        VkQueueFamilyProperties families[32];
        uint32_t count = sizeof families / sizeof *families, bits = 0;
        m_call.GetPhysicalDeviceProperties(physical_device, &device);
        m_call.GetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families);
        for (uint32_t i = 0; can_reset && i < count; i++)
            if (families[i].timestampValidBits && (!bits || families[i].timestampValidBits < bits))
                bits = families[i].timestampValidBits;
        return lapse_gpu_queue_define("Vulkan", device.limits.timestampPeriod, bits);
    }

    uint32_t MakePool() {
        LAPSE_DETAIL_VK_STRUCT(VkQueryPoolCreateInfo, pool, QUERY_POOL_CREATE_INFO);
        pool.queryType = VK_QUERY_TYPE_TIMESTAMP;
        for (pool.queryCount = 2 * kMostPairs; pool.queryCount >= 2048; pool.queryCount /= 2)
            if (m_call.CreateQueryPool(m_device, &pool, nullptr, &m_pool) == VK_SUCCESS)
                return pool.queryCount / 2;
        m_pool = VK_NULL_HANDLE;
        return 0;
    }

    // It waits, since the program may use its command buffer again at once. A timestamp between two
    // resets is the only calibration of a driver that has no other.
    bool ResetOnQueue(lapse_id id, uint32_t count, VkQueue queue, VkCommandBuffer commands) {
        LAPSE_DETAIL_VK_STRUCT(VkCommandBufferBeginInfo, begin, COMMAND_BUFFER_BEGIN_INFO);
        begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        LAPSE_DETAIL_VK_STRUCT(VkSubmitInfo, submit, SUBMIT_INFO);
        submit.commandBufferCount = 1;
        submit.pCommandBuffers = &commands;
        for (int step = 0; step < 3; step++) {
            if (m_call.BeginCommandBuffer(commands, &begin) != VK_SUCCESS)
                return false;
            if (step == 1)
                Write(commands, 0);
            else
                m_call.CmdResetQueryPool(commands, m_pool, 0, step ? 1 : count);
            const bool is_recorded = m_call.EndCommandBuffer(commands) == VK_SUCCESS;
            const int64_t before = lapse_now();
            if (!is_recorded ||
                m_call.QueueSubmit(queue, 1, &submit, VK_NULL_HANDLE) != VK_SUCCESS ||
                m_call.QueueWaitIdle(queue) != VK_SUCCESS)
                return false;
            const int64_t after = lapse_now();
            uint64_t ticks;
            if (step == 1 &&
                m_call.GetQueryPoolResults(m_device, m_pool, 0, 1, sizeof ticks, &ticks,
                                           sizeof ticks, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS)
                lapse_gpu_calibrate(id, ticks, before, after);
        }
        return true;
    }

    detail::VkFunctions m_call;
    VkDevice m_device;
    VkQueryPool m_pool = VK_NULL_HANDLE;
    int64_t m_calibration_due = 0;
};

class VkCtxScope {
public:
    VkCtxScope(detail::GpuSite site, VkCtx *context, VkCommandBuffer commands)
        : m_context(site.site ? context : nullptr), m_commands(commands), m_zone() {
        if (m_context && (m_zone = m_context->Begin(site.site)).query != VkCtx::kNone)
            m_context->Write(m_commands, m_zone.query);
    }
    LAPSE_TRACY_GPU_CONSTRUCTORS(VkCtxScope, (VkCtx * context, ), (VkCommandBuffer commands, ),
                                 (context, commands));

    ~VkCtxScope() {
        if (!m_context)
            return;
        VkCtx::End(m_zone);
        if (m_zone.query != VkCtx::kNone)
            m_context->Write(m_commands, m_zone.query + 1);
    }

private:
    VkCtx *m_context;
    VkCommandBuffer m_commands;
    VkCtx::Zone m_zone;
};

#ifdef TRACY_VK_USE_SYMBOL_TABLE

namespace detail {

static inline VkFunctions LoadVk(VkInstance instance, VkDevice device,
                                 PFN_vkGetInstanceProcAddr of_instance,
                                 PFN_vkGetDeviceProcAddr of_device, bool is_calibrated) {
    VkFunctions call = {};
#define LAPSE_TRACY_VK_LOAD_OF_INSTANCE(name) \
    call.name = reinterpret_cast<PFN_vk##name>(of_instance(instance, "vk" #name));
#define LAPSE_TRACY_VK_LOAD_OF_DEVICE(name) \
    call.name = reinterpret_cast<PFN_vk##name>(of_device(device, "vk" #name));
    LAPSE_TRACY_VK_OF_INSTANCE(LAPSE_TRACY_VK_LOAD_OF_INSTANCE)
    LAPSE_TRACY_VK_OF_DEVICE(LAPSE_TRACY_VK_LOAD_OF_DEVICE)
    if (is_calibrated)
        call.GetCalibratedTimestamps = lapse_detail_vk_find_calibration(device, of_device);
    return call;
}

} // namespace detail

static inline VkCtx *CreateVkContext(VkInstance instance, VkPhysicalDevice physical_device,
                                     VkDevice device, VkQueue queue, VkCommandBuffer commands,
                                     PFN_vkGetInstanceProcAddr of_instance,
                                     PFN_vkGetDeviceProcAddr of_device,
                                     bool is_calibrated = false) {
    return new VkCtx(detail::LoadVk(instance, device, of_instance, of_device, is_calibrated),
                     physical_device, device, queue, commands);
}

static inline VkCtx *CreateVkContext(VkInstance instance, VkPhysicalDevice physical_device,
                                     VkDevice device, PFN_vkGetInstanceProcAddr of_instance,
                                     PFN_vkGetDeviceProcAddr of_device) {
    detail::VkFunctions call = detail::LoadVk(instance, device, of_instance, of_device, true);
    PFN_vkVoidFunction reset = of_device(device, "vkResetQueryPool");
    call.ResetQueryPool = reinterpret_cast<PFN_vkResetQueryPoolEXT>(
        reset ? reset : of_device(device, "vkResetQueryPoolEXT"));
    return new VkCtx(call, physical_device, device, VK_NULL_HANDLE, VK_NULL_HANDLE);
}

#else

namespace detail {

static inline VkFunctions LinkVk(PFN_vkGetCalibratedTimestampsEXT get_timestamps,
                                 PFN_vkResetQueryPoolEXT reset) {
#define LAPSE_TRACY_VK_LINK(name) vk##name,
    return VkFunctions{LAPSE_TRACY_VK_OF_INSTANCE(LAPSE_TRACY_VK_LINK)
                           LAPSE_TRACY_VK_OF_DEVICE(LAPSE_TRACY_VK_LINK) get_timestamps,
                       reset};
}

} // namespace detail

static inline VkCtx *CreateVkContext(VkPhysicalDevice physical_device, VkDevice device,
                                     VkQueue queue, VkCommandBuffer commands,
                                     PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                                     PFN_vkGetCalibratedTimestampsEXT get_timestamps) {
    return new VkCtx(detail::LinkVk(get_domains ? get_timestamps : nullptr, nullptr),
                     physical_device, device, queue, commands);
}

static inline VkCtx *CreateVkContext(VkPhysicalDevice physical_device, VkDevice device,
                                     PFN_vkResetQueryPoolEXT reset,
                                     PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                                     PFN_vkGetCalibratedTimestampsEXT get_timestamps) {
    return new VkCtx(detail::LinkVk(get_domains ? get_timestamps : nullptr, reset), physical_device,
                     device, VK_NULL_HANDLE, VK_NULL_HANDLE);
}

#endif

static inline void DestroyVkContext(VkCtx *context) {
    delete context;
}

} // namespace tracy

#endif
