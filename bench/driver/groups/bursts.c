/* What each thing that a program can say costs it, in bursts. */
#include "../groups.h"

#include <stdlib.h>
#include <unistd.h>

/* Takes the three figures of kinds that ran in turns. */
static void add_bursts_beside(const char *name, int round, outcome result, const char *first,
                              const char *second) {
    char *rest = result.output;
    if (!result.succeeded)
        return;
    add_sample(name, round, strtod(rest, &rest));
    add_sample_beside(first, name, round, strtod(rest, &rest));
    add_sample_beside(second, name, round, strtod(rest, &rest));
}

static void add_bursts(const sizes *size, const char *name, int round, host where,
                       const char *program, const char *kind) {
    add_bursts_beside(name, round,
                      RUN(where, program, "burst", size->bursts, "1", kind, "floor", "empty"),
                      "floor", "empty");
}

static void add_automatic_bursts(const sizes *size, const char *name, int round,
                                 const char *program) {
    add_bursts_beside(
        name, round,
        RUN(RECORDER, program, "burst", size->bursts, "1", "automatic", "zone", "floor"),
        "zone in the source", "floor");
}

static double burst(const sizes *size, host where, const char *program, const char *kind) {
    return printed(RUN(where, program, "burst", size->bursts, "1", kind));
}

static void measure_burst(const sizes *size, int round) {
    add_sample("floor", round, burst(size, BARE, "./workload_plain", "floor"));
    add_bursts(size, "C static", round, RECORDER, "./workload_c_static", "zone");
    add_bursts(size, "Tracy", round, TRACY_HOST, REAL_TRACY, "zone");
    add_bursts(size, "C++ shared", round, RECORDER, "./workload_cpp_shared", "zone");
    add_bursts(size, "C++ static", round, RECORDER, "./workload_cpp_static", "zone");
    add_bursts(size, "one thread", round, RECORDER, "./workload_c_shared", "zone");
    add_sample("two threads", round,
               printed(RUN(RECORDER, "./workload_c_shared", "burst", size->bursts, "2", "zone")));
    add_bursts(size, "own output", round, OWN_OUTPUT, "./workload_c_shared", "zone");
    add_bursts(size, "next", round, RECORDER, "./workload_c_shared", "next");
    add_automatic_bursts(size, "automatic static", round, "./workload_c_static");
    add_automatic_bursts(size, "automatic shared", round, "./workload_c_shared");
    if (access("./workload_tracy_macros", X_OK) == 0)
        add_bursts(size, "macros", round, RECORDER, "./workload_tracy_macros", "zone");
}

static const figure burst_figures[] = {
    {"Floor", "floor", &unit_ns, NO_TARGET},
    {"Burst: Tracy 0.13.1", "Tracy", &unit_ns, NO_TARGET, "floor"},
    {"Burst: C, static", "C static", &unit_ns, 1.03, "floor"},
    {"Burst: C, shared", "one thread", &unit_ns, 1.03, "floor"},
    {"Burst: C++, static", "C++ static", &unit_ns, 1.03, "floor"},
    {"Burst: C++, shared", "C++ shared", &unit_ns, 1.03, "floor"},
    {"Burst: C++, shared, against Tracy", "C++ shared", &unit_ns, 1, "Tracy",
     .chart = "Zone, in bursts"},
    {"Burst: C, shared, `LAPSE_OUTPUT`", "own output", &unit_ns, 1.03, "floor"},
    {"Burst: Tracy's macros on Lapse", "macros", &unit_ns, 1.15, "floor"},
    {"Burst: Tracy's macros on Lapse, against Tracy", "macros", &unit_ns, 1, "Tracy"},
    {"Burst: phase marked with `LAPSE_NEXT`", "next", &unit_ns, 0.6, "floor"},
    {"Burst: automatic zone, static", "automatic static", &unit_ns, 1.25, "zone in the source"},
    {"Burst: automatic zone, shared", "automatic shared", &unit_ns, 1.25, "zone in the source"},
    {"Burst: two threads at once", "two threads", &unit_ns, 1.05, "one thread"},
    {NULL}};

static void measure_control(const sizes *size, int round) {
    const char *program = "./workload_c_shared";
    add_bursts(size, "unrecorded", round, BARE, program, "zone");
    add_bursts(size, "suspended", round, RECORDER, program, "suspended");
    add_bursts(size, "off", round, RECORDER, program, "off");
    add_bursts_beside(
        "discarded", round,
        RUN(RECORDER, program, "burst", size->bursts, "1", "discarded", "kept", "zone"), "kept",
        "plain zone");
    if (RUN(RECORDER, program, "flood", "empty", "10").succeeded)
        add_sample("file of none", round, file_size(TRACE));
    if (RUN(RECORDER, program, "flood", "discarded", size->discarded_zones).succeeded)
        add_sample("file of discarded", round, file_size(TRACE));
}

static const figure control_figures[] = {
    {"Site with nothing recording", "unrecorded", &unit_ns, 0.05, "floor", "empty"},
    {"Site while suspended", "suspended", &unit_ns, 0.05, "floor", "empty"},
    {"Site that is switched off", "off", &unit_ns, 0.05, "floor", "empty"},
    {"Conditional zone, discarded", "discarded", &unit_ns, 1, "kept"},
    {"The same, against a zone with no condition", "discarded", &unit_ns, NO_TARGET, "plain zone"},
    {"Discarded zones: added to the file", "file of discarded", &unit_kb, 100, NULL,
     "file of none"},
    {NULL}};

static void measure_events(const sizes *size, int round) {
    static const char *const kinds[][2] = {{"text", "Tracy's text"},
                                           {"plot", "Tracy's plot"},
                                           {"message", "Tracy's message"},
                                           {"allocation", "Tracy's allocation"},
                                           {"lock", "Tracy's lock"}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        add_sample(kinds[i][0], round, burst(size, RECORDER, "./workload_cpp_shared", kinds[i][0]));
        add_sample(kinds[i][1], round, burst(size, TRACY_HOST, REAL_TRACY, kinds[i][0]));
    }
}

static const figure event_figures[] = {
    {"Zone with text", "text", &unit_ns, 1, "Tracy's text", .chart = "Zone with text"},
    {"Plot point", "plot", &unit_ns, 1, "Tracy's plot", .chart = "Plot point"},
    {"Message", "message", &unit_ns, 1, "Tracy's message", .chart = "Message"},
    {"Allocation and free", "allocation", &unit_ns, 1, "Tracy's allocation",
     .chart = "Allocation and free"},
    {"Uncontended lock and unlock", "lock", &unit_ns, 1, "Tracy's lock",
     .chart = "Lock and unlock"},
    {NULL}};

const group burst_group = {"burst", "a zone in bursts, every way it is built", 7, measure_burst,
                           burst_figures};
const group control_group = {"control", "sites that record nothing, discarded zones", 7,
                             measure_control, control_figures};
const group events_group = {"events", "text, plots, messages, memory and locks", 7, measure_events,
                            event_figures};
