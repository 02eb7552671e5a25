/* What a call stack on a zone costs the program, in bursts. */
#include "../groups.h"

static void measure_stacks(const sizes *size, int round) {
    add_sample(
        "stack", round,
        printed(RUN(RECORDER, "./workload_cpp_shared", "burst", size->bursts, "1", "stack")));
    add_sample("Tracy's stack", round,
               printed(RUN(TRACY_HOST, REAL_TRACY, "burst", size->bursts, "1", "stack")));
}

static const figure stack_figures[] = {
    {"Zone with a 10-deep stack", "stack", &unit_ns, 1, "Tracy's stack"}, {NULL}};

const group stacks_group = {"stacks", "a zone with a call stack", 5, measure_stacks, stack_figures};
