/* Reading large traces: a billion zones, full scans, SQL and odd shapes. Recording them takes most
 * of the time, so the first round does that, and keeps the files for the others. */
#include "../groups.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct recording {
    char path[32];
    double zones;
    outcome run;
} recording;

enum {
    MOST_RECORDINGS = 24
};

static recording recordings[MOST_RECORDINGS];
static size_t recording_count;

static void remove_recordings(void) {
    while (recording_count)
        unlink(recordings[--recording_count].path);
}

static void begin_recordings(void) {
    static bool is_registered;
    if (!is_registered)
        is_registered = atexit(remove_recordings) == 0;
    remove_recordings();
}

/* Adds the next of `recordings`. Its count of zones is NaN after a failure. */
static const recording *record(command program) {
    recording *made = &recordings[recording_count++];
    snprintf(made->path, sizeof made->path, "scratch-%zu.lapse", recording_count);
    program.samples_memory = true;
    made->run = run_in(RECORDER, program);
    made->zones = made->run.succeeded ? trace_fact("zones") : NAN;
    rename(TRACE, made->path);
    return made;
}

#define RECORD(...) record((command){.arguments = {__VA_ARGS__}})

typedef struct count_text {
    char digits[32];
} count_text;

static count_text scaled(const char *count, double factor) {
    count_text text;
    snprintf(text.digits, sizeof text.digits, "%.0f", ceil(strtod(count, NULL) * factor));
    return text;
}

static double recording_memory(const recording *made) {
    return made->run.succeeded ? made->run.peak_summed_pss_bytes : NAN;
}

/* What viewing/viewing.c prints. */
typedef struct viewing {
    double first_tile, first_memory, query, panels, silence, memory;
} viewing;

static viewing view(const recording *made, const char *queries, const char *panels) {
    outcome run = RUN(BARE, "./viewing", BENCH_LAPSE, made->path, queries, panels);
    double figures[6];
    char *rest = run.output;
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        figures[i] = run.succeeded ? strtod(rest, &rest) : NAN;
    return (viewing){figures[0], figures[1], figures[2], figures[3], figures[4], figures[5]};
}

/* ---- A billion zones ---- */

/* The slowest of some ranges whose edges fall anywhere among the summaries. */
static double time_ranges(const recording *made) {
    const int ranges = 10;
    static unsigned short seed[3];
    double slowest = 0;
    for (int i = 0; i < ranges && !isnan(slowest); i++) {
        double length = printed(made->run) * made->zones, start = erand48(seed) * length;
        char from[32], to[32];
        snprintf(from, sizeof from, "%.0fns", start);
        snprintf(to, sizeof to, "%.0fns", start + erand48(seed) * (length - start));
        double taken =
            seconds(RUN(BARE, BENCH_LAPSE, "stats", made->path, "--from", from, "--to", to));
        slowest = taken <= slowest ? slowest : taken;
    }
    return slowest;
}

static void measure_billion(const sizes *size, int round) {
    const recording *billion = &recordings[0];
    if (round == 0) {
        begin_recordings();
        RECORD("./workload_c_shared", "flood", "frames", scaled(size->flood_zones, 10).digits);
        add_sample("recording", round, recording_memory(billion));
        add_sample(
            "a tenth of it", round,
            recording_memory(RECORD("./workload_c_shared", "flood", "zone", size->flood_zones)));
    }
    if (isnan(billion->zones))
        return;
    viewing viewed = view(billion, size->timeline_queries, NULL);
    add_sample("first timeline", round, viewed.first_tile);
    add_sample("first memory", round, viewed.first_memory);
    add_sample("query", round, viewed.query);
    add_sample("memory", round, viewed.memory);
    add_sample("stats", round, seconds(RUN(BARE, BENCH_LAPSE, "stats", billion->path)));
    add_sample("range", round, time_ranges(billion));
    add_sample("report", round,
               seconds(RUN(BARE, BENCH_LAPSE, "report", billion->path, "-fo", "/dev/null")));
    add_sample("frame", round,
               seconds(RUN(BARE, BENCH_LAPSE, "frames", billion->path, "--worst", "1")));
}

static const figure billion_figures[] = {
    {"A billion zones: memory to record", "recording", &unit_mib, 1.1, "a tenth of it"},
    {"A billion zones: first timeline", "first timeline", &unit_s, 1},
    {"A billion zones: memory to the first timeline", "first memory", &unit_mib, 256},
    {"A billion zones: timeline query, 99th percentile", "query", &unit_s_as_ms, 10},
    {"A billion zones: memory after those queries", "memory", &unit_mib, 256},
    {"A billion zones: `lapse stats`", "stats", &unit_s_as_ms, 250},
    {"A billion zones: `lapse stats`, slowest of ten ranges", "range", &unit_s_as_ms, 250},
    {"A billion zones: `lapse report`", "report", &unit_s, 10},
    {"A billion zones: explaining the worst frame", "frame", &unit_s, 1},
    {NULL}};

const group billion_group = {"billion", "recording, opening and asking a billion zones", 5,
                             measure_billion, billion_figures};

/* ---- Full scans ---- */

static double scan_ns_a_zone(const recording *made, const char *option) {
    return seconds(RUN(BARE, BENCH_LAPSE, "stats", made->path, option)) * 1e9 / made->zones;
}

static void add_scans(const recording *made, const char *const names[3], int round) {
    cpu_set_t all, one;
    if (isnan(made->zones) || sched_getaffinity(0, sizeof all, &all) != 0)
        return;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) {
        add_sample(names[0], round, scan_ns_a_zone(made, "--exact"));
        add_sample(names[2], round, scan_ns_a_zone(made, "--tree"));
        sched_setaffinity(0, sizeof all, &all);
    }
    add_sample(names[1], round, scan_ns_a_zone(made, "--exact") * CPU_COUNT(&all));
}

static void measure_scan(const sizes *size, int round) {
    if (round == 0) {
        begin_recordings();
        RECORD("./workload_c_shared", "flood", "zone", size->flood_zones);
        RECORD(BENCH_GAME, scaled(size->long_game_frames, 0.3).digits);
    }
    add_scans(&recordings[0], (const char *[]){"flood", "flood, all", "flood, tree"}, round);
    add_scans(&recordings[1], (const char *[]){"game", "game, all", "game, tree"}, round);
}

static const figure scan_figures[] = {
    {"Exact percentiles, a zone of the flood: one core", "flood", &unit_ns, 10},
    {"The same on all cores, times their number", "flood, all", &unit_ns, 10},
    {"Call tree, a zone of the flood: one core", "flood, tree", &unit_ns, NO_TARGET},
    {"Exact percentiles, a zone of the real program: one core", "game", &unit_ns, 16.7},
    {"The same on all cores, times their number", "game, all", &unit_ns, 16.7},
    {"Call tree, a zone of the real program: one core", "game, tree", &unit_ns, NO_TARGET},
    {NULL}};

const group scan_group = {"scan", "passes over every zone", 5, measure_scan, scan_figures};

/* ---- SQL ---- */

#define SOME_ZONES \
    "SELECT count(*) FROM (SELECT * FROM zones LIMIT 20000) z JOIN stacks s ON s.id = "

static void add_query(const char *name, int round, const char *path, const char *sql) {
    add_sample(name, round, seconds(RUN(BARE, BENCH_LAPSE, "query", path, sql)));
}

static void measure_sql(const sizes *size, int round) {
    const char *flood = recordings[0].path;
    if (round == 0) {
        begin_recordings();
        RECORD("./workload_c_shared", "flood", "zone", size->flood_zones);
        RUN(BARE, BENCH_LAPSE, "record", "-qfo", TRACE, "--sample", BENCH_GAME, size->game_frames);
    }
    add_query("a pass", round, flood, "SELECT count(*) FROM zones");
    add_query("longest", round, flood,
              "SELECT name, thread, duration_ns FROM zones ORDER BY 3 DESC LIMIT 10");
    add_query("long", round, flood, "SELECT * FROM zones WHERE duration_ns > 1000000");
    add_query("grouped", round, flood, "SELECT name, count(*) FROM zones GROUP BY 1");
    add_query("null key", round, TRACE, SOME_ZONES "z.stack_id");
    add_query("another key", round, TRACE, SOME_ZONES "z.depth + 1");
}

static const figure sql_figures[] = {
    {"SQL on the flood: a pass that counts all zones", "a pass", &unit_s, NO_TARGET},
    {"SQL on the flood: the ten longest zones", "longest", &unit_s_as_ms, 325},
    {"SQL on the flood: zones over 1 ms", "long", &unit_s_as_ms, 185},
    {"SQL on the flood: `GROUP BY name`", "grouped", &unit_s, 10},
    {"SQL: 20,000 zones with no stack, joined to stacks", "null key", &unit_s_as_ms, 1,
     "another key"},
    {NULL}};

const group sql_group = {"sql", "queries that the index or hashing speeds up", 3, measure_sql,
                         sql_figures};

/* ---- The first picture of events ---- */

static void measure_pictures(const sizes *size, int round) {
    static const char *const names[] = {"plots", "allocations", "locks"};
    if (round == 0)
        begin_recordings();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (round == 0)
            RECORD("./shapes", names[i], size->shape_items);
        add_sample(names[i], round, view(&recordings[i], "1", "events").first_tile);
    }
}

static const figure picture_figures[] = {
    {"First timeline with 10 million plot points", "plots", &unit_s_as_ms, NO_TARGET},
    {"First timeline with 10 million allocations", "allocations", &unit_s_as_ms, NO_TARGET},
    {"First timeline with 10 million lock events", "locks", &unit_s_as_ms, NO_TARGET},
    {NULL}};

const group pictures_group = {"pictures", "the first timeline of many plots, allocations or locks",
                              5, measure_pictures, picture_figures};

/* ---- Odd shapes ---- */

/* Each is measured in full and at a quarter, whose figures are multiplied by four. */
#define SHAPES(SHAPE)                              \
    SHAPE("game", "Real program, ten times over")  \
    SHAPE("sites", "100,000 sites")                \
    SHAPE("threads", "1,000 threads")              \
    SHAPE("depth", "Depth 500")                    \
    SHAPE("texts", "A text on every zone")         \
    SHAPE("plots", "10 million plot points")       \
    SHAPE("allocations", "10 million allocations") \
    SHAPE("locks", "10 million lock events")       \
    SHAPE("switches", "A million switches, and samples")

#define PARTS 4
/* What linear growth may come to, with the noise of a single run. */
#define LINEAR 1.25
#define OF_A_PART "four quarters"

typedef struct shape {
    const char *name;
    const char *recording, *recording_memory, *panels, *memory, *silence, *query;
} shape;

#define NAMES_OF(name, label)                                     \
    {name,           name " recording", name " recording memory", \
     name " panels", name " memory",    name " silence",          \
     name " query"},
static const shape shapes[] = {SHAPES(NAMES_OF)};

static void add_growth(const char *name, int round, double whole, double part) {
    add_sample(name, round, whole);
    add_sample_beside(OF_A_PART, name, round, part * PARTS);
}

static const recording *record_shape(const sizes *size, const shape *which, double share) {
    return which == shapes
               ? RECORD(BENCH_GAME, scaled(size->long_game_frames, share).digits)
               : RECORD("./shapes", which->name, scaled(size->shape_items, share).digits);
}

static void measure_shapes(const sizes *size, int round) {
    if (round == 0)
        begin_recordings();
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const shape *which = &shapes[i];
        const recording *whole = &recordings[2 * i], *part = whole + 1;
        if (round == 0) {
            record_shape(size, which, 1);
            record_shape(size, which, 1.0 / PARTS);
            add_growth(which->recording, round, seconds(whole->run), seconds(part->run));
            add_growth(which->recording_memory, round, recording_memory(whole),
                       recording_memory(part));
        }
        if (isnan(whole->zones) || isnan(part->zones))
            continue;
        viewing large = view(whole, scaled(size->timeline_queries, 0.3).digits, "panels");
        viewing small = view(part, "1", "panels");
        add_growth(which->panels, round, large.panels, small.panels);
        add_growth(which->memory, round, large.memory, small.memory);
        add_sample(which->silence, round, large.silence);
        add_sample(which->query, round, large.query);
    }
}

#define FIGURES_OF(name, label)                                                           \
    {label ": time to record", name " recording", &unit_s, LINEAR, OF_A_PART},            \
        {label ": memory to record", name " recording memory", &unit_mib, 1, OF_A_PART},  \
        {label ": all panels", name " panels", &unit_s, LINEAR, OF_A_PART},               \
        {label ": the server's memory", name " memory", &unit_mib, 1, OF_A_PART},         \
        {label ": longest wait with no answer or progress", name " silence", &unit_s, 1}, \
        {label ": timeline query, 99th percentile", name " query", &unit_s_as_ms, 10},
static const figure shape_figures[] = {SHAPES(FIGURES_OF){NULL}};

const group shapes_group = {"shapes", "growth and every panel on traces of odd shapes", 3,
                            measure_shapes, shape_figures};
