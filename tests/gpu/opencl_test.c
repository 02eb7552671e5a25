/* <lapse/gpu/opencl.h>, on PoCL. */
#include "opencl_device.h"

#include <lapse/gpu/opencl.h>

static lapse_cl *cl;

static cl_event add_zone(cl_command_queue queue, const char *name, cl_event after) {
    lapse_cl_zone zone = lapse_cl_begin(cl, lapse_site_define(&(lapse_site){.name = name}), NULL);
    cl_event event = enqueue_fill(queue, after);
    lapse_cl_end(cl, zone, event);
    return event;
}

PROGRAM(measures) {
    cl_command_queue queue = open_opencl_queue(CL_QUEUE_PROFILING_ENABLE);
    cl = lapse_cl_create("compute");
    for (int i = 0; i < 20; i++) {
        cl_event event = add_zone(queue, "measured", NULL);
        clFinish(queue);
        cl_ulong begin, end;
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begin, &begin, NULL);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        note_direct_times(begin, end);
        clReleaseEvent(event);
        if (i % 3 == 0)
            lapse_cl_collect(cl);
    }
    lapse_cl_destroy(cl);
}

TEST(times_agree_with_the_events) {
    record(IN_RECORDER, ON_A_DRIVER, "measures");
    expect(AGREEMENT, "20,20,20");
    expect("select distinct queue from gpu_zones", "compute");
    expect_no_warnings();
}

PROGRAM(has_troubles) {
    cl_command_queue slow = open_opencl_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_command_queue quick = open_opencl_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_command_queue untimed = open_opencl_queue(0);
    cl = lapse_cl_create(NULL);
    /* Any wait for the first would last for ever. */
    cl_event gate = clCreateUserEvent(compute_context, NULL);
    add_zone(slow, "held up", gate);
    add_zone(quick, "overtakes", NULL);
    add_zone(untimed, "untimed", NULL);
    clFinish(quick);
    clFinish(untimed);
    lapse_cl_collect(cl);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(slow);

    LAPSE_SITE(site, "lost");
    lapse_cl_end(cl, lapse_cl_begin(cl, &site, NULL), NULL);
    cl_event failed = clCreateUserEvent(compute_context, NULL);
    lapse_cl_end(cl, lapse_cl_begin(cl, &site, NULL), failed);
    clSetUserEventStatus(failed, CL_OUT_OF_RESOURCES);
    lapse_cl_destroy(cl);
}

TEST(commands_finish_in_any_order_or_fail_or_have_no_times) {
    record(IN_RECORDER, ON_A_DRIVER, "has_troubles");
    expect("select name from gpu_zones order by start_ns", "overtakes | held up");
    expect(WARNINGS, "gpu_no_timestamps,1 | gpu_zones_lost,2");
}
