/* What gpu/opencl.h declares. Not part of the contract.
 *
 * Commands finish in any order, so each collection asks every event that is left. An event also
 * says what the device's counter read when it was enqueued, which makes a calibration. */
#ifndef LAPSE_DETAIL_OPENCL_EVENTS_H
#define LAPSE_DETAIL_OPENCL_EVENTS_H

#include "gpu_ring.h"
#include "mutex.h"

typedef struct lapse_detail_cl_command {
    lapse_cl_zone zone;
    int64_t enqueued; /* by then */
    cl_event event;
} lapse_detail_cl_command;

struct lapse_cl {
    lapse_id queue;
    lapse_detail_mutex mutex; /* guards the rest */
    uint32_t count, refused;
    lapse_detail_cl_command commands[LAPSE_DETAIL_GPU_QUERIES];
};

static inline lapse_cl *lapse_cl_create(const char *name) {
    const lapse_id queue = lapse_gpu_queue_define(name ? name : "OpenCL", 1, 64);
    lapse_cl *cl = queue ? (lapse_cl *)calloc(1, sizeof *cl) : NULL;
    if (cl) {
        cl->queue = queue;
        lapse_detail_mutex_init(&cl->mutex);
    }
    return cl;
}

static inline int lapse_detail_cl_time(cl_event event, cl_profiling_info which, cl_ulong *ticks) {
    return clGetEventProfilingInfo(event, which, sizeof *ticks, ticks, NULL) == CL_SUCCESS;
}

/* False while it is still to finish. `*closest` is the narrowest calibration of this collection. */
static inline int lapse_detail_cl_settle(lapse_cl *cl, const lapse_detail_cl_command *command,
                                         int64_t *closest) {
    cl_int status = -1;
    clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return 0;
    cl_ulong queued, began, ended;
    const int64_t width = command->enqueued - command->zone.begun;
    if (status < CL_COMPLETE) {
        lapse_gpu_lose(command->zone.zone);
    } else if (!lapse_detail_cl_time(command->event, CL_PROFILING_COMMAND_START, &began) ||
               !lapse_detail_cl_time(command->event, CL_PROFILING_COMMAND_END, &ended)) {
        lapse_warn("gpu_no_timestamps", "OpenCL commands have no zones, since their queue was made "
                                        "without CL_QUEUE_PROFILING_ENABLE");
        lapse_gpu_cancel(command->zone.zone);
    } else {
        if (width < *closest &&
            lapse_detail_cl_time(command->event, CL_PROFILING_COMMAND_QUEUED, &queued)) {
            lapse_gpu_calibrate(cl->queue, queued, command->zone.begun, command->enqueued);
            *closest = width;
        }
        const lapse_gpu_timestamp both[] = {{command->zone.zone, began},
                                            {command->zone.zone | LAPSE_GPU_END, ended}};
        lapse_gpu_report(both, 2);
    }
    clReleaseEvent(command->event);
    return 1;
}

static inline void lapse_detail_cl_sweep(lapse_cl *cl) {
    int64_t closest = INT64_MAX;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cl->count; i++)
        if (!lapse_detail_cl_settle(cl, &cl->commands[i], &closest))
            cl->commands[kept++] = cl->commands[i];
    cl->count = kept;
}

static inline void lapse_cl_collect(lapse_cl *cl) {
    if (!cl)
        return;
    lapse_detail_mutex_lock(&cl->mutex);
    lapse_detail_cl_sweep(cl);
    lapse_detail_mutex_unlock(&cl->mutex);
}

static inline lapse_cl_zone lapse_cl_begin(lapse_cl *cl, lapse_site *site, const char *name) {
    lapse_cl_zone zone = {cl ? lapse_gpu_submit(cl->queue, site, name, 0) : 0, 0};
    if (LAPSE_GPU_IS_RECORDED(zone.zone))
        zone.begun = lapse_now();
    return zone;
}

static inline void lapse_cl_end(lapse_cl *cl, lapse_cl_zone zone, cl_event event) {
    if (!cl || !LAPSE_GPU_IS_RECORDED(zone.zone))
        return;
    const lapse_detail_cl_command command = {zone, lapse_now(), event};
    lapse_detail_mutex_lock(&cl->mutex);
    /* If the device is that far behind, a sweep for every command would be slow. */
    if (cl->count == LAPSE_DETAIL_GPU_QUERIES && cl->refused++ % 4096 == 0)
        lapse_detail_cl_sweep(cl);
    if (event && cl->count < LAPSE_DETAIL_GPU_QUERIES && clRetainEvent(event) == CL_SUCCESS) {
        cl->commands[cl->count++] = command;
        cl->refused = 0;
    } else {
        lapse_gpu_lose(zone.zone);
    }
    lapse_detail_mutex_unlock(&cl->mutex);
}

static inline void lapse_cl_destroy(lapse_cl *cl) {
    lapse_cl_collect(cl);
    for (uint32_t i = 0; cl && i < cl->count; i++) {
        lapse_gpu_lose(cl->commands[i].zone.zone);
        clReleaseEvent(cl->commands[i].event);
    }
    free(cl);
}

#endif
