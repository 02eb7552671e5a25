#include "kinds/path/bound.h"

#include "kinds/gpu/waits.h"
#include "store/owners.h"

#define SHORTEST_REFRESH_NS 4000000

lp_graphics lp_graphics_of(const lapse_trace *trace, int64_t range_ns) {
    const bool has_display = lp_trace_has_gpu_wait(trace, LP_WAITS_FOR_IMAGE);
    return (lp_graphics){trace,
                         has_display || lapse_trace_count_events(trace, 0, LAPSE_EVENT_GPU_ZONE),
                         has_display, has_display && range_ns >= SHORTEST_REFRESH_NS};
}

/* A queue that has work and does not start it waits for a semaphore, which is commonly an image's.
 */
lp_bound lp_bound_of(const lp_graphics *graphics, const lp_path_share *share,
                     lp_thread_state state) {
    if (!graphics->has_gpu || state == LP_STALLED || state == LP_SUSPENDED)
        return LP_BOUND_UNTOLD;
    if (lp_is_on_gpu(graphics->trace, share->longest.track))
        return state == LP_BLOCKED && graphics->may_be_paced ? LP_BOUND_BY_DISPLAY
                                                             : LP_BOUND_BY_GPU;
    const lp_gpu_wait wait = lp_gpu_wait_of(graphics->trace, share->key.site);
    if (wait == LP_WAITS_FOR_DEVICE && state != LP_PREEMPTED)
        return LP_BOUND_BY_GPU;
    if (state == LP_RUNNING || state == LP_IN_KERNEL || state == LP_PREEMPTED)
        return LP_BOUND_BY_PROCESSOR;
    return wait ? LP_BOUND_BY_DISPLAY : LP_BOUND_UNTOLD;
}

const char *lp_bound_name(lp_bound bound) {
    static const char *const names[] = {NULL, "gpu", "processor", "display"};
    return names[bound];
}
