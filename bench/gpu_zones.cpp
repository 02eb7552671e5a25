// gpu_zones KIND FRAMES: prints what a GPU zone costs the thread that makes and collects it, in
// nanoseconds: the median of frames that have 2,000 zones each. The driver does nothing, so that
// only the profiler counts. It is built with Tracy's headers, Lapse's or the real ones.
#include "measuring.h"

#include <string.h>
#include <unistd.h>
#include <vector>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <vulkan/vulkan.h>

#include <tracy/TracyC.h>
#include <tracy/TracyOpenGL.hpp>
#include <tracy/TracyVulkan.hpp>

#ifndef BENCH_REAL_TRACY
#include <lapse/gpu/vulkan.h>
#endif

enum {
    ZONES = 2000
};

#define EACH_ZONE for (int i = 0; i < ZONES; i++)

// From null_driver.c: lets the submitted work finish, and gives the next timestamp.
extern "C" void run_device(void);
extern "C" uint64_t next_timestamp(void);

static VkCommandBuffer commands = reinterpret_cast<VkCommandBuffer>(8);
static VkQueue queue = reinterpret_cast<VkQueue>(8);

// The timestamps are collected a frame later, as they would be.
template <typename Frame>
static int measure(int frames, Frame frame) {
    std::vector<double> costs;
    for (int i = 0; i < frames; i++) {
        const int64_t start = now_ns();
        frame();
        costs.push_back(static_cast<double>(now_ns() - start) / ZONES);
        usleep(8000);
        run_device();
    }
    printf("%f\n", sort_for_median(costs.data(), costs.size()));
#ifdef BENCH_REAL_TRACY
    // An orderly exit would wait for a conversation that the discarding reader does not hold.
    fflush(stdout);
    _exit(0);
#endif
    return 0;
}

static int measure_opengl(int frames) {
    TracyGpuContext;
    return measure(frames, [] {
        TracyGpuCollect;
        EACH_ZONE {
            TracyGpuZone("draw");
        }
    });
}

static int measure_vulkan(int frames) {
    TracyVkCtx context = TracyVkContext(VK_NULL_HANDLE, VK_NULL_HANDLE, queue, commands);
    return measure(frames, [=] {
        TracyVkCollect(context, commands);
        EACH_ZONE {
            TracyVkZone(context, commands, "draw");
        }
    });
}

static int measure_functions(int frames) {
    static const ___tracy_source_location_data location = {"draw", __func__, __FILE__, __LINE__, 0};
    ___tracy_emit_gpu_new_context_serial({now_ns(), 1, 0, 0, 2});
    bool is_first = true;
    return measure(frames, [&] {
        for (uint16_t query = 0; !is_first && query < 2 * ZONES; query++)
            ___tracy_emit_gpu_time_serial({static_cast<int64_t>(next_timestamp()), query, 0});
        is_first = false;
        EACH_ZONE {
            ___tracy_emit_gpu_zone_begin_serial(
                {reinterpret_cast<uintptr_t>(&location), static_cast<uint16_t>(2 * i), 0});
            ___tracy_emit_gpu_zone_end_serial({static_cast<uint16_t>(2 * i + 1), 0});
        }
    });
}

#ifndef BENCH_REAL_TRACY
static int measure_own_vulkan(int frames) {
    const lapse_vk_info info = {
        VK_NULL_HANDLE,        VK_NULL_HANDLE,      VK_NULL_HANDLE, queue,  0,
        vkGetInstanceProcAddr, vkGetDeviceProcAddr, nullptr,        nullptr};
    lapse_vk *vk = lapse_vk_create(&info);
    return measure(frames, [=] {
        LAPSE_SITE(site, "draw");
        lapse_vk_forget(vk, commands);
        EACH_ZONE {
            lapse_vk_end(vk, commands, lapse_vk_begin(vk, commands, &site, nullptr));
        }
        lapse_vk_submit(vk, 1, &commands);
        lapse_vk_collect(vk);
    });
}
#endif

int main(int count, char **arguments) {
    const int frames = count == 3 ? static_cast<int>(strtol(arguments[2], nullptr, 10)) : 0;
    while (frames > 0 && !TracyIsConnected)
        usleep(1000);
    if (frames > 0 && strcmp(arguments[1], "opengl") == 0)
        return measure_opengl(frames);
    if (frames > 0 && strcmp(arguments[1], "vulkan") == 0)
        return measure_vulkan(frames);
    if (frames > 0 && strcmp(arguments[1], "functions") == 0)
        return measure_functions(frames);
#ifndef BENCH_REAL_TRACY
    if (frames > 0 && strcmp(arguments[1], "vulkan.h") == 0)
        return measure_own_vulkan(frames);
#endif
    fprintf(stderr, "usage: gpu_zones opengl|vulkan|functions|vulkan.h FRAMES\n");
    return 2;
}
