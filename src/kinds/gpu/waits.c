#include "kinds/gpu/waits.h"

#include <string.h>

lp_gpu_wait lp_gpu_wait_of(const lapse_trace *trace, lapse_id id) {
    const lapse_definition *site = lapse_trace_definition(trace, id);
    if (!site || site->kind != LAPSE_DEFINES_SITE || !(site->flags & LAPSE_SITE_WAITS))
        return LP_NO_GPU_WAIT;
    const char *name = site->name;
    if (strncmp(name, "vk", 2) != 0 && strncmp(name, "gl", 2) != 0 &&
        strncmp(name, "egl", 3) != 0 && strncmp(name, "cl", 2) != 0)
        return LP_NO_GPU_WAIT;
    return strstr(name, "Present") || strstr(name, "AcquireNextImage") ||
                   strstr(name, "SwapBuffers")
               ? LP_WAITS_FOR_IMAGE
               : LP_WAITS_FOR_DEVICE;
}

bool lp_trace_has_gpu_wait(const lapse_trace *trace, lp_gpu_wait kind) {
    for (lapse_id id = lapse_trace_get_info(trace)->last_id; id > 0; id--)
        if (lp_gpu_wait_of(trace, id) == kind)
            return true;
    return false;
}
