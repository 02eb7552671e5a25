// Tracy's macros for Vulkan, OpenGL and OpenCL, on the drivers that need no GPU.
#include "opencl_device.h"
#include "opengl_device.h"
#include "tracy/programs/gpu_zones.h"
#include "vulkan_device.h"

#include <tracy/TracyOpenCL.hpp>
#include <tracy/TracyOpenGL.hpp>
#include <tracy/TracyVulkan.hpp>

static const tracy::SourceLocationData location = {"located", "f", "f.cpp", 1, 0};

// Programs make their own wrappers of Tracy's scopes.
PROGRAM(opengl) {
    open_opengl(false);
    { TracyGpuZone("before there is a context"); }
    TracyGpuContext;
    TracyGpuContextName("named and more", 5);
    ZONES(TracyGpu, THREAD);
    { TracyGpuNamedZone(inactive, "inactive", false); }
    { tracy::GpuCtxScope zone(&location, true); }
    glFinish();
    TracyGpuCollect;
    REQUIRE(glGetError() == GL_NO_ERROR);
}

TEST(opengl_zones_nest) {
    record(IN_RECORDER, ON_A_DRIVER, "opengl");
    expect(DEPTHS, "located,0,1 | " TEN_ZONES);
    expect(QUEUES, "named");
    expect_no_warnings();
}

PROGRAM(opencl) {
    cl_command_queue queue = open_opencl_queue(CL_QUEUE_PROFILING_ENABLE);
    TracyCLCtx context = TracyCLContext(compute_context, compute_device);
    TracyCLContextName(context, "named", 5);
    ZONES(TracyCL, CONTEXT);
    {
        TracyCLZone(context, "unnamed");
        TracyCLZoneSetEvent(enqueue_fill(queue, nullptr));
        TracyCLNamedZone(context, zone, "named", true);
        TracyCLNamedZoneSetEvent(zone, enqueue_fill(queue, nullptr));
    }
    TracyCLCollect(context);
    clFinish(queue);
    TracyCLDestroy(context);
}

TEST(opencl_zones_are_their_events) {
    record(IN_RECORDER, ON_A_DRIVER, "opencl");
    expect(COUNTS, "named,1 | unnamed,1");
    expect(QUEUES, "named");
    expect(WARNINGS, "gpu_zones_lost,10");
}

#define OF_INSTANCE(name) reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(gpu.instance, #name))

static TracyVkCtx context;
static VkCommandBuffer commands;

static bool is_by_host() {
    return strcmp(program_argument, "host") == 0;
}

static void start_vulkan() {
    open_vulkan(true);
    commands = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    auto get_domains = OF_INSTANCE(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT);
    auto get_timestamps = OF_INSTANCE(vkGetCalibratedTimestampsEXT);
    if (is_by_host()) {
        context = TracyVkContextHostCalibrated(gpu.physical, gpu.device, vkResetQueryPool,
                                               get_domains, get_timestamps);
    } else if (*program_argument) {
        context = TracyVkContextCalibrated(gpu.physical, gpu.device, gpu.queue, commands,
                                           get_domains, get_timestamps);
    } else {
        context = TracyVkContext(gpu.physical, gpu.device, gpu.queue, commands);
    }
}

static void end_vulkan_frame() {
    if (is_by_host()) {
        TracyVkCollectHost(context);
    } else {
        TracyVkCollect(context, commands);
    }
    vkEndCommandBuffer(commands);
    submit_commands(commands);
    vkQueueWaitIdle(gpu.queue);
}

static void finish_vulkan() {
    TracyVkDestroy(context);
    close_vulkan();
}

PROGRAM(vulkan) {
    start_vulkan();
    TracyVkContextName(context, "named", 5);
    begin_commands(commands);
    ZONES(TracyVk, COMMANDS);
    { tracy::VkCtxScope zone(context, &location, commands, true); }
    end_vulkan_frame();
    for (int frame = 0; frame < 20; frame++) {
        begin_commands(commands);
        {
            TracyVkZone(context, commands, "measured");
            fill(commands);
        }
        end_vulkan_frame();
        uint64_t ticks[2];
        REQUIRE(vkGetQueryPoolResults(gpu.device, context->GetQueryPool(), 2 * (11 + frame), 2,
                                      sizeof ticks, ticks, sizeof *ticks,
                                      VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
        note_direct_times(ticks[0], ticks[1]);
    }
    finish_vulkan();
}

TEST(vulkan_zones_nest_and_agree_with_the_queries) {
    for (const char *program : {"vulkan", "vulkan calibrated", "vulkan host"}) {
        record(IN_RECORDER, ON_A_DRIVER, program);
        expect(DEPTHS, "located,0,1 | measured,0,20 | " TEN_ZONES);
        expect(AGREEMENT, "20,20,20");
        expect(QUEUES, "named");
        expect_no_warnings();
    }
}

static bool is_lost;

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, void *data, VkDeviceSize stride,
                            VkQueryResultFlags flags) {
    return is_lost ? VK_ERROR_DEVICE_LOST
                   : vkGetQueryPoolResults(device, pool, first, count, size, data, stride, flags);
}

static void count_no_bits(VkPhysicalDevice, uint32_t *count, VkQueueFamilyProperties *) {
    *count = 0;
}

PROGRAM(vulkan_has_troubles) {
    open_vulkan(false);
    commands = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    tracy::detail::VkFunctions call = tracy::detail::LinkVk(nullptr, nullptr);
    call.GetQueryPoolResults = get_results;
    if (*program_argument)
        call.GetPhysicalDeviceQueueFamilyProperties = count_no_bits;
    context = new tracy::VkCtx(call, gpu.physical, gpu.device, gpu.queue, commands);
    for (int frame = 0; frame < 5; frame++) {
        is_lost = frame >= 2;
        begin_commands(commands);
        { TracyVkZone(context, commands, "zone"); }
        end_vulkan_frame();
    }
    finish_vulkan();
}

TEST(a_lost_vulkan_device_and_no_timestamps_are_warnings) {
    record(IN_RECORDER, ON_A_DRIVER, "vulkan_has_troubles");
    expect(COUNTS, "zone,1");
    expect(WARNINGS, "gpu_device_lost,1 | gpu_zones_lost,4");
    record(IN_RECORDER, ON_A_DRIVER, "vulkan_has_troubles untimed");
    expect(WARNINGS, "gpu_no_timestamps,1");
}

// The second frame is never submitted, so the first one's queries stay as they were.
PROGRAM(vulkan_goes_round) {
    start_vulkan();
    for (int frame = 0; frame < 36; frame++) {
        begin_commands(commands);
        for (int i = 0; i < 1000; i++) {
            TracyVkZone(context, commands, "many");
        }
        if (frame != 1) {
            end_vulkan_frame();
            continue;
        }
        TracyVkCollect(context, commands);
        vkEndCommandBuffer(commands);
    }
    finish_vulkan();
}

TEST(vulkan_queries_go_round_past_a_frame_that_is_never_submitted) {
    record(IN_RECORDER, ON_A_DRIVER, "vulkan_goes_round calibrated");
    expect(COUNTS, "many,35000");
    expect(WARNINGS, "gpu_zones_lost,1000");
}
