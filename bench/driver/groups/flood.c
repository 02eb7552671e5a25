/* Zones with no pause, from the program to the file's statistics. */
#include "../../measuring.h"
#include "../groups.h"

#include <math.h>
#include <stdlib.h>

/* Whether the clock steps by much less than 10 ns. Pauses of many lengths then come out as every
 * number of nanoseconds, where a coarse clock has gaps between its steps. */
static bool is_counter_fine(void) {
    enum {
        LOWEST_NS = 200,
        SPAN_NS = 100,
        LONGEST_SPIN = 2000,
        TRIES = 100000
    };
    bool was_seen[SPAN_NS] = {false};
    int seen = 0;
    for (int i = 0; i < TRIES; i++) {
        int64_t start = now_ns();
        for (int spin = i % LONGEST_SPIN; spin > 0; spin--)
            __asm__ __volatile__("");
        int64_t above = now_ns() - start - LOWEST_NS;
        if (above >= 0 && above < SPAN_NS && !was_seen[above]) {
            was_seen[above] = true;
            seen++;
        }
    }
    return seen > SPAN_NS / 2;
}

/* A finer counter has more noise in its low bits, which no format can leave out. */
static void add_file_size(int round, double bytes_a_zone) {
    static const char *series;
    if (!series)
        series = is_counter_fine() ? "file, fine counter" : "file, coarse counter";
    add_sample(series, round, bytes_a_zone);
    add_sample("the time deltas alone", round, printed(RUN(BARE, "./time_deltas", TRACE)));
}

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
        add_file_size(round, file_size(TRACE) / emitted);
        outcome stats = RUN(BARE, BENCH_LAPSE, "stats", TRACE);
        add_sample("stats", round, seconds(stats));
        add_sample("stats memory", round, stats.succeeded ? stats.peak_resident_bytes : NAN);
        add_sample("missing", round, fabs(emitted - trace_fact("zones")));
    }

    outcome two = RUN(RECORDER, "./workload_c_shared", "flood", "zone", size->flood_zones, "2");
    if (two.succeeded) {
        add_sample("two floods", round, printed(two));
        add_sample("two until saved", round, two.seconds);
        add_sample("missing of two", round,
                   fabs(2 * strtod(size->flood_zones, NULL) - trace_fact("zones")));
    }

    outcome tracy = RUN(TRACY_HOST, REAL_TRACY, "flood", "zone", size->flood_zones);
    add_sample("Tracy's flood", round, printed(tracy));
    add_sample("Tracy's memory", round, tracy.succeeded ? tracy.peak_resident_bytes : NAN);
}

static const figure flood_figures[] = {
    {"Flood: Tracy 0.13.1", "Tracy's flood", &unit_ns, NO_TARGET, "floor"},
    {"Flood: Tracy's memory, program only", "Tracy's memory", &unit_mib, NO_TARGET},
    {"Flood: a zone", "flood", &unit_ns, 1.10, "floor"},
    {"Flood: a zone, against Tracy", "flood", &unit_ns, 1, "Tracy's flood",
     .chart = "Zone, in the flood"},
    {"Flood: missing from the file", "missing", &unit_zones, 0},
    {"Flood: memory, program and recorder", "flood memory", &unit_mib, 128},
    {"Flood: start to saved file", "until saved", &unit_s, 1.3, "the floor's run"},
    {"Flood: file, a zone", "file, coarse counter", &unit_bytes, 0.6, .may_not_apply = true},
    {"Flood: file, a zone", "file, fine counter", &unit_bytes, 1.3, "the time deltas alone",
     .may_not_apply = true},
    {"Flood: the time deltas alone, under zstd", "the time deltas alone", &unit_bytes, NO_TARGET},
    {"Flood: `lapse stats`", "stats", &unit_s_as_ms, 0.02, "the flood's run"},
    {"Flood: `lapse stats`, memory", "stats memory", &unit_mib, 64},
    {"Two threads flooding: a zone of each", "two floods", &unit_ns, 1.4, "floor"},
    {"Two threads flooding: missing from the file", "missing of two", &unit_zones, 0},
    {"Two threads flooding: start to saved file", "two until saved", &unit_s, NO_TARGET,
     "the floor's run"},
    {NULL}};

const group flood_group = {"flood", "cost, memory, file and statistics of the flood", 5,
                           measure_flood, flood_figures};
