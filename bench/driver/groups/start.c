/* What a profiler adds before the first zone. */
#include "../groups.h"

static double start_up(host where, const char *program) {
    return printed(RUN(where, "./workload_plain", "launch", program));
}

static void measure_start_up(const sizes *size, int round) {
    (void)size;
    add_sample("plain start", round, start_up(BARE, "./workload_plain"));
    add_sample("idle start", round, start_up(BARE, "./workload_c_shared"));
    add_sample("recorded start", round, start_up(RECORDER, "./workload_c_shared"));
    add_sample("own start", round, start_up(OWN_OUTPUT, "./workload_c_shared"));
    add_sample("Tracy's start", round, start_up(TRACY_HOST, REAL_TRACY));
}

static const figure start_up_figures[] = {
    {"Start-up: Tracy 0.13.1", "Tracy's start", &unit_ns_as_ms, NO_TARGET, NULL, "plain start"},
    {"Start-up: nothing recording", "idle start", &unit_ns_as_ms, 5, NULL, "plain start"},
    {"Start-up: `lapse record`", "recorded start", &unit_ns_as_ms, 5, NULL, "plain start"},
    {"Start-up: `LAPSE_OUTPUT`", "own start", &unit_ns_as_ms, 5, NULL, "plain start"},
    {NULL}};

const group start_group = {"start", "time added to start-up", 9, measure_start_up,
                           start_up_figures};
