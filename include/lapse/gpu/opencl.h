/* GPU zones for OpenCL 1.1 and later. A zone is one command, on a queue that was made with
 * CL_QUEUE_PROFILING_ENABLE. The program links OpenCL, as it does anyway.
 *
 * Any thread may make these calls, and none waits for the device. All take a null `cl`, and without
 * LAPSE_ENABLE they compile to nothing. */
#ifndef LAPSE_GPU_OPENCL_H
#define LAPSE_GPU_OPENCL_H

#include "../gpu.h"

#include <CL/cl.h>

typedef struct lapse_cl lapse_cl;

typedef struct lapse_cl_zone {
    lapse_gpu_zone zone;
    int64_t begun;
} lapse_cl_zone;

#ifdef LAPSE_ENABLE

/* One serves the command queues of one device, on one row. */
static inline lapse_cl *lapse_cl_create(const char *name);
/* Collects once more, so call clFinish first. */
static inline void lapse_cl_destroy(lapse_cl *cl);
/* Call it right before the command is enqueued. `name` is a run-time name or null. */
static inline lapse_cl_zone lapse_cl_begin(lapse_cl *cl, lapse_site *site, const char *name);
/* And this after, with the command's event, which it retains; or with null if there is none. */
static inline void lapse_cl_end(lapse_cl *cl, lapse_cl_zone zone, cl_event event);
/* Call it now and then. It takes the times of the commands that have finished. */
static inline void lapse_cl_collect(lapse_cl *cl);

#include "../detail/opencl_events.h"

#else

LAPSE_DETAIL_STUB lapse_cl_zone lapse_detail_cl_no_zone(void) {
    lapse_cl_zone zone = {0, 0};
    return zone;
}

#define lapse_cl_create(...) LAPSE_DETAIL_GIVES((lapse_cl *)NULL, __VA_ARGS__)
#define lapse_cl_destroy(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_cl_begin(...) LAPSE_DETAIL_GIVES(lapse_detail_cl_no_zone(), __VA_ARGS__)
#define lapse_cl_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_cl_collect(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif

#endif
