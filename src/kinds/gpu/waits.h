/* The calls in which a thread waits for a GPU or for the display. */
#ifndef LAPSE_KINDS_GPU_WAITS_H
#define LAPSE_KINDS_GPU_WAITS_H

#include <lapse/reader.h>
#include <stdbool.h>

typedef enum lp_gpu_wait {
    LP_NO_GPU_WAIT,
    LP_WAITS_FOR_DEVICE, /* such as vkWaitForFences */
    LP_WAITS_FOR_IMAGE   /* a present, a swap or an acquire: for the device and then the display */
} lp_gpu_wait;

/* Of any id. */
lp_gpu_wait lp_gpu_wait_of(const lapse_trace *trace, lapse_id id);
bool lp_trace_has_gpu_wait(const lapse_trace *trace, lp_gpu_wait kind);

#endif
