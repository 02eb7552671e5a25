// Tracy's macros as no test runs them, for test_headers.sh to compile: for OpenGL ES, for Vulkan
// with a symbol table, and disabled.
#define TRACY_VK_USE_SYMBOL_TABLE
#ifdef TRACY_ENABLE
#define GL_GLEXT_PROTOTYPES
#define VK_NO_PROTOTYPES
#include <GLES3/gl3.h>
#include <vulkan/vulkan.h>

#include <GLES2/gl2ext.h>
#else
#include <tracy/TracyD3D11.hpp>
#include <tracy/TracyD3D12.hpp>
#endif

#include "tracy/programs/gpu_zones.h"

#include <tracy/TracyOpenCL.hpp>
#include <tracy/TracyOpenGL.hpp>
#include <tracy/TracyVulkan.hpp>

void use_opengl() {
    TracyGpuContext;
    TracyGpuContextName("name", 4);
    ZONES(TracyGpu, THREAD);
    TracyGpuCollect;
}

TracyVkCtx use_vulkan() {
    TracyVkCtx context =
        TracyVkContext(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    context =
        TracyVkContextCalibrated(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    context = TracyVkContextHostCalibrated(nullptr, nullptr, nullptr, nullptr, nullptr);
    TracyVkContextName(context, "name", 4);
    TracyVkZone(context, nullptr, "zone");
    TracyVkCollectHost(context);
    TracyVkDestroy(context);
    return context;
}

TracyCLCtx use_opencl() {
    TracyCLCtx context = TracyCLContext(nullptr, nullptr);
    ZONES(TracyCL, CONTEXT);
    TracyCLCollect(context);
    return context;
}

#ifndef TRACY_ENABLE
void use_direct3d(TracyD3D11Ctx *eleven, TracyD3D12Ctx *twelve) {
    *eleven = TracyD3D11Context(device, immediate);
    *twelve = TracyD3D12Context(device, queue);
    ZONES(TracyD3D11, CONTEXT);
    ZONES(TracyD3D12, COMMANDS);
    TracyD3D12NewFrame(context);
    TracyD3D12Collect(context);
}
#endif
