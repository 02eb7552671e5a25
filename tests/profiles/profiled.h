/* A small trace with stacks, samples and switches, whose figures can be worked out by hand.
 *
 * Times are in milliseconds, from 0 to 200. Each sample stands for 1 ms.
 *
 * Thread "main":
 *   zones     frame 0-100 (physics 10-50, render 60-90), frame 100-200 (physics 110-120)
 *   switches  on core 0 from 0; blocked 20-30; preempted 40-45 by "backup" (77), and back on core
 * 1; preempted 70-80 by the same; blocked 150-200 samples   in the first physics, 20 in
 * main:7;step:12;solve:21;+clamp:3 and 5 in main:7;step:12;solve:22; in render, 20 in
 * main:8;HOSTILE:30; in the second physics, 10 in main:7;step:12;solve:23;solve:22; in no child, 5
 * in main:9;0x1234 and a stack on the first physics, on a message at 55, on three allocations, and
 * on a crash Thread "worker", which has no zones and ends at 160: on core 0 from 50, blocked
 * 100-120, with 40 samples in work:40. Seven samples were lost. */
#ifndef LAPSE_TESTS_PROFILES_PROFILED_H
#define LAPSE_TESTS_PROFILES_PROFILED_H

#include "support/trace_builder.h"

#define HOSTILE "<img src=x onerror=alert(1)>"

/* Their ids. */
enum {
    PROFILED_PROCESS = 1,
    PROFILED_MAIN,
    PROFILED_WORKER,
    PROFILED_FRAME,
    PROFILED_PHYSICS
};

void write_profiled_trace(const char *path);

/* `core` is the system's number. */
void add_switch(trace_builder *builder, lapse_id track, lapse_event_type type, int64_t time,
                unsigned core, unsigned flags);

#endif
