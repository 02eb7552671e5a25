#include "groups.h"

#include "process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRACE "scratch.lapse"
#define JSON "scratch.json"
#define REAL_TRACY "./workload_real_tracy"

/* ---- Running things ---- */

typedef enum host {
    BARE,
    RECORDER,
    OWN_OUTPUT,
    TRACY_HOST
} host;

static const command hosts[] = {
    [RECORDER] = {.arguments = {BENCH_LAPSE, "record", "-o", TRACE, "--"}},
    [OWN_OUTPUT] = {.arguments = {"env", "LAPSE_OUTPUT=" TRACE}},
    [TRACY_HOST] = {.arguments = {"./tracy_host"}},
};

static bool has_tracy;
static bool has_failed;

static outcome run_in(host where, command what) {
    if (where == TRACY_HOST && !has_tracy)
        return (outcome){0};
    if (where == RECORDER || where == OWN_OUTPUT)
        unlink(TRACE);
    size_t words = 0;
    while (hosts[where].arguments[words])
        words++;
    memmove(what.arguments + words, what.arguments, sizeof what.arguments - words * sizeof(char *));
    memcpy(what.arguments, hosts[where].arguments, words * sizeof(char *));
    outcome result = run_command(&what);
    has_failed |= !result.succeeded;
    return result;
}

#define RUN(where, ...) run_in(where, (command){.arguments = {__VA_ARGS__}})

static double printed(outcome result) {
    return result.succeeded ? strtod(result.output, NULL) : NAN;
}

static double seconds(outcome result) {
    return result.succeeded ? result.seconds : NAN;
}

static double file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : NAN;
}

static double zones_in_trace(void) {
    outcome info = RUN(BARE, BENCH_LAPSE, "info", TRACE, "--format", "json");
    const char *key = strstr(info.output, "\"zones\":");
    has_failed |= !key;
    return key ? strtod(key + strlen("\"zones\":"), NULL) : NAN;
}

void begin_measuring(void) {
    if (access(REAL_TRACY, X_OK) != 0)
        fprintf(stderr, "Tracy is not installed, so it is left out.\n");
    else if (!(has_tracy =
                   run_command(&(command){.arguments = {"./tracy_host", "true"}}).succeeded))
        fprintf(stderr, "Tracy is left out.\n");
}

bool end_measuring(void) {
    unlink(TRACE);
    unlink(JSON);
    return !has_failed;
}

/* ---- The groups ---- */

static const unit ns = {"ns", 1}, ns_as_ms = {"ms", 1e6}, s = {"s", 1}, s_as_ms = {"ms", 1e-3},
                  bytes = {"bytes", 1}, kb = {"KB", 1e3}, mib = {"MiB", 1 << 20},
                  zones = {"zones", 1}, millions = {"million", 1e6}, s_per_gb = {"s", 1e-9};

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
    if (access("./workload_tracy_macros", X_OK) == 0)
        add_bursts(size, "macros", round, RECORDER, "./workload_tracy_macros", "zone");
}

/* The rows are written by position, and leave out what is null at their end. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const figure burst_figures[] = {
    {"Floor", "floor", &ns, NO_TARGET},
    {"Burst: Tracy 0.13.1", "Tracy", &ns, NO_TARGET, "floor"},
    {"Burst: C, static", "C static", &ns, 1.10, "floor"},
    {"Burst: C, shared", "one thread", &ns, 1.10, "floor"},
    {"Burst: C++, static", "C++ static", &ns, 1.10, "floor"},
    {"Burst: C++, shared", "C++ shared", &ns, 1.10, "floor"},
    {"Burst: C++, shared, against Tracy", "C++ shared", &ns, 1, "Tracy"},
    {"Burst: C, shared, `LAPSE_OUTPUT`", "own output", &ns, 1.10, "floor"},
    {"Burst: Tracy's macros on Lapse", "macros", &ns, 1.15, "floor"},
    {"Burst: Tracy's macros on Lapse, against Tracy", "macros", &ns, 1, "Tracy"},
    {"Burst: phase marked with `LAPSE_NEXT`", "next", &ns, 0.6, "floor"},
    {"Burst: two threads at once", "two threads", &ns, 1.05, "one thread"},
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
    {"Site with nothing recording", "unrecorded", &ns, 0.1, "floor", "empty"},
    {"Site while suspended", "suspended", &ns, 0.1, "floor", "empty"},
    {"Site that is switched off", "off", &ns, 0.1, "floor", "empty"},
    {"Conditional zone, discarded", "discarded", &ns, 1, "kept"},
    {"The same, against a zone with no condition", "discarded", &ns, NO_TARGET, "plain zone"},
    {"Discarded zones: added to the file", "file of discarded", &kb, 100, NULL, "file of none"},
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
    {"Zone with text", "text", &ns, 1, "Tracy's text"},
    {"Plot point", "plot", &ns, 1, "Tracy's plot"},
    {"Message", "message", &ns, 1, "Tracy's message"},
    {"Allocation and free", "allocation", &ns, 1, "Tracy's allocation"},
    {"Uncontended lock and unlock", "lock", &ns, 1, "Tracy's lock"},
    {NULL}};

static void measure_flood(const sizes *size, int round) {
    outcome floor = RUN(BARE, "./workload_plain", "flood", "floor", size->flood_zones);
    add_sample("floor", round, printed(floor));
    add_sample("the floor's run", round, seconds(floor));

    outcome flood =
        run_in(RECORDER,
               (command){.arguments = {"./workload_c_shared", "flood", "zone", size->flood_zones},
                         .samples_memory = true});
    if (flood.succeeded) {
        double emitted = strtod(size->flood_zones, NULL);
        add_sample("flood", round, printed(flood));
        add_sample("the flood's run", round, printed(flood) * emitted / 1e9);
        add_sample("until saved", round, flood.seconds);
        add_sample("flood memory", round, flood.peak_summed_pss_bytes);
        add_sample("flood file", round, file_size(TRACE) / emitted);
        outcome stats = RUN(BARE, BENCH_LAPSE, "stats", TRACE);
        add_sample("stats", round, seconds(stats));
        add_sample("stats memory", round, stats.succeeded ? stats.peak_resident_bytes : NAN);
        add_sample("missing", round, fabs(emitted - zones_in_trace()));
    }

    outcome tracy = RUN(TRACY_HOST, REAL_TRACY, "flood", "zone", size->flood_zones);
    add_sample("Tracy's flood", round, printed(tracy));
    add_sample("Tracy's memory", round, tracy.succeeded ? tracy.peak_resident_bytes : NAN);
}

static const figure flood_figures[] = {
    {"Flood: Tracy 0.13.1", "Tracy's flood", &ns, NO_TARGET, "floor"},
    {"Flood: Tracy's memory, program only", "Tracy's memory", &mib, NO_TARGET},
    {"Flood: a zone", "flood", &ns, 1.20, "floor"},
    {"Flood: missing from the file", "missing", &zones, 0},
    {"Flood: memory, program and recorder", "flood memory", &mib, 128},
    {"Flood: start to saved file", "until saved", &s, 1.3, "the floor's run"},
    {"Flood: file, a zone", "flood file", &bytes, 1.5},
    {"Flood: `lapse stats`", "stats", &s_as_ms, 0.02, "the flood's run"},
    {"Flood: `lapse stats`, memory", "stats memory", &mib, 64},
    {NULL}};

static void measure_game(const sizes *size, int round) {
    add_sample("unrecorded run", round, seconds(RUN(BARE, BENCH_GAME, size->game_frames)));
    outcome game = RUN(RECORDER, BENCH_GAME, size->game_frames);
    if (!game.succeeded)
        return;
    double count = zones_in_trace();
    add_sample("game", round, game.seconds);
    add_sample("game zones", round, count);
    add_sample("game file", round, file_size(TRACE) / count);
}

static const figure game_figures[] = {
    {"Real program: zones", "game zones", &millions, NO_TARGET},
    {"Real program: start to saved file", "game", &s, NO_TARGET, "unrecorded run"},
    {"Real program: file, a zone", "game file", &bytes, 4},
    {NULL}};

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
    {"Start-up: Tracy 0.13.1", "Tracy's start", &ns_as_ms, NO_TARGET, NULL, "plain start"},
    {"Start-up: nothing recording", "idle start", &ns_as_ms, 5, NULL, "plain start"},
    {"Start-up: `lapse record`", "recorded start", &ns_as_ms, 5, NULL, "plain start"},
    {"Start-up: `LAPSE_OUTPUT`", "own start", &ns_as_ms, 5, NULL, "plain start"},
    {NULL}};

static void measure_import(const sizes *size, int round) {
    if (round == 0)
        run_in(BARE,
               (command){.arguments = {"./chrome_json", size->json_bytes}, .output_file = JSON});
    unlink(TRACE);
    outcome import = RUN(BARE, BENCH_LAPSE, "import", JSON, "-o", TRACE);
    add_sample("import", round, seconds(import) / file_size(JSON));
    add_sample("import memory", round, import.succeeded ? import.peak_resident_bytes : NAN);
}

static const figure import_figures[] = {{"Chrome JSON import: time a GB", "import", &s_per_gb, 10},
                                        {"Chrome JSON import: memory", "import memory", &mib, 512},
                                        {NULL}};

const group groups[] = {
    {"burst", "a zone in bursts, every way it is built", 5, measure_burst, burst_figures},
    {"control", "sites that record nothing, discarded zones", 5, measure_control, control_figures},
    {"events", "text, plots, messages, memory and locks", 5, measure_events, event_figures},
    {"flood", "cost, memory, file and statistics of the flood", 3, measure_flood, flood_figures},
    {"game", "the real program", 3, measure_game, game_figures},
    {"start", "time added to start-up", 9, measure_start_up, start_up_figures},
    {"import", "importing Chrome JSON", 3, measure_import, import_figures},
};
const size_t group_count = sizeof groups / sizeof *groups;
