/* A device of OpenCL's that is the processor. */
#ifndef LAPSE_TESTS_GPU_OPENCL_DEVICE_H
#define LAPSE_TESTS_GPU_OPENCL_DEVICE_H

#include "devices.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

LAPSE_C_LINKAGE cl_context compute_context;
LAPSE_C_LINKAGE cl_device_id compute_device;

LAPSE_C_LINKAGE cl_command_queue open_opencl_queue(cl_command_queue_properties properties);
/* It fills a buffer, once `after` is complete if that is not null. */
LAPSE_C_LINKAGE cl_event enqueue_fill(cl_command_queue queue, cl_event after);

#endif
