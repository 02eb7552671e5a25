/* What `lapse record --sample` costs the real program, examples/game. */
#include "../groups.h"

#include <unistd.h>

/* The two take turns to go first. */
static void measure_sampling(const sizes *size, int round) {
    for (int turn = round; turn < round + 2; turn++) {
        bool samples = turn % 2;
        unlink(TRACE);
        outcome game = RUN(BARE, "env", samples ? "LAPSE_SAMPLE=1" : "LAPSE_SAMPLE=0", BENCH_LAPSE,
                           "record", "-o", TRACE, "--", BENCH_GAME, size->game_frames);
        add_sample(samples ? "sampled run" : "unsampled run", round, seconds(game));
        if (samples && game.succeeded)
            add_sample("samples", round, trace_fact("samples"));
    }
}

static const unit unit_samples = {"samples", 1};

static const figure sampling_figures[] = {
    {"Real program, sampled at 1 kHz: samples", "samples", &unit_samples, NO_TARGET},
    {"Real program, sampled at 1 kHz: start to saved file, against no sampling", "sampled run",
     &unit_s, 1.03, "unsampled run"},
    {NULL}};

const group sampling_group = {"sampling", "sampling and context switches", 15, measure_sampling,
                              sampling_figures};
