/* What `lapse record --sample` costs the real program, examples/game. */
#include "../groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From the program's start to its last frame. That leaves out what the recorder does afterwards. */
static double seconds_played(void) {
    outcome query = RUN(BARE, BENCH_LAPSE, "query", TRACE,
                        "select max(end_ns) - min(start_ns) from frames", "--format", "csv");
    const char *row = strchr(query.output, '\n');
    return query.succeeded && row ? strtod(row, NULL) / 1e9 : NAN;
}

/* The two take turns to go first. */
static void measure_sampling(const sizes *size, int round) {
    for (int turn = round; turn < round + 2; turn++) {
        bool samples = turn % 2;
        unlink(TRACE);
        outcome game = RUN(BARE, "env", samples ? "LAPSE_SAMPLE=1" : "LAPSE_SAMPLE=0", BENCH_LAPSE,
                           "record", "-o", TRACE, "--", BENCH_GAME, size->game_frames);
        if (!game.succeeded)
            continue;
        add_sample(samples ? "sampled run" : "unsampled run", round, seconds_played());
        add_sample(samples ? "sampled recording" : "unsampled recording", round, game.seconds);
        if (samples)
            add_sample("samples", round, trace_fact("samples"));
    }
}

static const unit unit_samples = {"samples", 1};

static const figure sampling_figures[] = {
    {"Real program, sampled at 1 kHz: samples", "samples", &unit_samples, NO_TARGET},
    {"Real program, sampled at 1 kHz: its own time", "sampled run", &unit_s, 1.03, "unsampled run"},
    {"Real program, sampled at 1 kHz: start to saved file, with symbols", "sampled recording",
     &unit_s, NO_TARGET, "unsampled recording"},
    {NULL}};

const group sampling_group = {"sampling", "sampling and context switches", 15, measure_sampling,
                              sampling_figures};
