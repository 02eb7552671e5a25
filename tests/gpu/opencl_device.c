#include "opencl_device.h"

enum {
    BUFFER_BYTES = 1 << 16
};

cl_context compute_context;
cl_device_id compute_device;
static cl_mem buffer;

cl_command_queue open_opencl_queue(cl_command_queue_properties properties) {
    if (!compute_context) {
        cl_platform_id platforms[8];
        cl_uint count;
        REQUIRE(clGetPlatformIDs(8, platforms, &count) == CL_SUCCESS);
        for (cl_uint i = 0; i < count && i < 8 && !compute_device; i++)
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &compute_device, NULL);
        compute_context = clCreateContext(NULL, 1, &compute_device, NULL, NULL, NULL);
        buffer = clCreateBuffer(compute_context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, NULL);
    }
    cl_command_queue queue =
        clCreateCommandQueue(compute_context, compute_device, properties, NULL);
    REQUIRE(buffer && queue);
    return queue;
}

cl_event enqueue_fill(cl_command_queue queue, cl_event after) {
    const int pattern = 7;
    cl_event event;
    REQUIRE(clEnqueueFillBuffer(queue, buffer, &pattern, sizeof pattern, 0, BUFFER_BYTES,
                                after != NULL, after ? &after : NULL, &event) == CL_SUCCESS);
    return event;
}
