// Uses every macro of the GPU headers, with no graphics API at hand.
#include <tracy/TracyCUDA.hpp>
#include <tracy/TracyD3D11.hpp>
#include <tracy/TracyD3D12.hpp>
#include <tracy/TracyMetal.hmm>
#include <tracy/TracyOpenCL.hpp>
#include <tracy/TracyOpenGL.hpp>
#include <tracy/TracyVulkan.hpp>
#include <tracy/TracyWebGPU.hpp>

// The ten zone macros of one API. What goes before a zone's name differs between them.
#define ZONES(api, where)                                               \
    {                                                                   \
        CALL(api##Zone, IN_##where "zone");                             \
        { CALL(api##ZoneC, IN_##where "zone", 1); }                     \
        { CALL(api##ZoneS, IN_##where "zone", 4); }                     \
        { CALL(api##ZoneCS, IN_##where "zone", 1, 4); }                 \
        CALL(api##NamedZone, IN_##where##_AS(a), "zone", true);         \
        CALL(api##NamedZoneC, IN_##where##_AS(b), "zone", 1, true);     \
        CALL(api##NamedZoneS, IN_##where##_AS(c), "zone", 4, true);     \
        CALL(api##NamedZoneCS, IN_##where##_AS(d), "zone", 1, 4, true); \
        CALL(api##ZoneTransient, IN_##where##_AS(e), "zone", true);     \
        CALL(api##ZoneTransientS, IN_##where##_AS(f), "zone", 4, true); \
    }
#define CALL(macro, ...) macro(__VA_ARGS__)
#define IN_THREAD
#define IN_THREAD_AS(var) var
#define IN_CONTEXT context,
#define IN_CONTEXT_AS(var) context, var
#define IN_COMMANDS context, device,
#define IN_COMMANDS_AS(var) context, var, device

static void open_gl() {
    TracyGpuContext;
    TracyGpuContextName("name", 4);
    ZONES(TracyGpu, THREAD)
    TracyGpuCollect;
}

static void vulkan(void *device) {
    TracyVkCtx context = TracyVkContext(device, device, device, device);
    TracyVkContextName(context, "name", 4);
    ZONES(TracyVk, COMMANDS)
    context = TracyVkContextCalibrated(device, device, device, device, nullptr, nullptr);
    context = TracyVkContextHostCalibrated(device, device, nullptr, nullptr, nullptr);
    TracyVkCollect(context, device);
    TracyVkCollectHost(context);
    TracyVkDestroy(context);
    (void)context, (void)device;
}

static void open_cl(void *device) {
    TracyCLCtx context = TracyCLContext(device, device);
    TracyCLContextName(context, "name", 4);
    ZONES(TracyCL, CONTEXT)
    TracyCLNamedZone(context, zone, "zone", true);
    TracyCLNamedZoneSetEvent(zone, device);
    TracyCLZoneSetEvent(device);
    TracyCLCollect(context);
    TracyCLDestroy(context);
    (void)context, (void)device;
}

static void direct3d_11(void *device) {
    TracyD3D11Ctx context = TracyD3D11Context(device, device);
    TracyD3D11ContextName(context, "name", 4);
    ZONES(TracyD3D11, CONTEXT)
    TracyD3D11Collect(context);
    TracyD3D11Destroy(context);
    (void)context, (void)device;
}

static void direct3d_12(void *device) {
    TracyD3D12Ctx context = TracyD3D12Context(device, device);
    TracyD3D12ContextName(context, "name", 4);
    ZONES(TracyD3D12, COMMANDS)
    TracyD3D12NewFrame(context);
    TracyD3D12Collect(context);
    TracyD3D12Destroy(context);
    (void)context, (void)device;
}

static void metal(void *device) {
    TracyMetalCtx context = TracyMetalContext(device);
    TracyMetalContextName(context, "name", 4);
    ZONES(TracyMetal, COMMANDS)
    TracyMetalCollect(context);
    TracyMetalDestroy(context);
    (void)context, (void)device;
}

static void web_gpu(void *device) {
    TracyWebGPUCtx context = TracyWebGPUContext(device, device);
    TracyWebGPUContextName(context, "name", 4);
    ZONES(TracyWebGPU, COMMANDS)
    TracyWebGPUCollect(context);
    TracyWebGPUDestroy(context);
    (void)context, (void)device;
}

static void cuda() {
    tracy::CUDACtx *context = TracyCUDAContext();
    TracyCUDAContextName(context, "name", 4);
    TracyCUDAStartProfiling(context);
    TracyCUDACollect(context);
    TracyCUDAStopProfiling(context);
    TracyCUDAContextDestroy(context);
    (void)context;
}

int main() {
    ZoneScopedN("on the processor");
    open_gl();
    vulkan(nullptr);
    open_cl(nullptr);
    direct3d_11(nullptr);
    direct3d_12(nullptr);
    metal(nullptr);
    web_gpu(nullptr);
    cuda();
    return 0;
}
