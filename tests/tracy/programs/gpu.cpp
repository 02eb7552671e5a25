// Uses every macro of the GPU headers that record nothing, with no graphics API at hand.
#include "gpu_zones.h"

#include <tracy/TracyCUDA.hpp>
#include <tracy/TracyMetal.hmm>
#include <tracy/TracyWebGPU.hpp>

static void metal(void *device, void *commands) {
    TracyMetalCtx context = TracyMetalContext(device);
    TracyMetalContextName(context, "name", 4);
    ZONES(TracyMetal, COMMANDS)
    TracyMetalCollect(context);
    TracyMetalDestroy(context);
    (void)context, (void)device, (void)commands;
}

static void web_gpu(void *device, void *commands) {
    TracyWebGPUCtx context = TracyWebGPUContext(device, device);
    TracyWebGPUContextName(context, "name", 4);
    ZONES(TracyWebGPU, COMMANDS)
    TracyWebGPUCollect(context);
    TracyWebGPUDestroy(context);
    (void)context, (void)device, (void)commands;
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
    metal(nullptr, nullptr);
    web_gpu(nullptr, nullptr);
    cuda();
    return 0;
}
