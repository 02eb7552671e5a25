/* What `lapse record --sample` costs: a thread that switches it on and off, and the real program,
 * examples/game. */
#include "../groups.h"

#include <stdlib.h>
#include <unistd.h>

#define TURN_SAMPLES(way)                                                               \
    {                                                                                   \
        "unsampled turn, " way, "sampled turn, " way, "unsampled processor time, " way, \
            "sampled processor time, " way                                              \
    }

static void measure_turns(const sizes *size, int round) {
    static const struct {
        const char *setting, *frames, *samples[4];
    } ways[] = {{"LAPSE_SAMPLER=auto", "4", TURN_SAMPLES("shallow")},
                {"LAPSE_SAMPLER=auto", "55", TURN_SAMPLES("deep")},
                {"LAPSE_SAMPLER=timer", "55", TURN_SAMPLES("timer")}};
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        unlink(TRACE);
        outcome turns = RUN(BARE, "env", ways[way].setting, BENCH_LAPSE, "record", "-o", TRACE,
                            "--", "./sampled", size->sampled_turns, ways[way].frames);
        char *rest = turns.output;
        for (size_t i = 0; turns.succeeded && i < 4; i++)
            add_sample(ways[way].samples[i], round, strtod(rest, &rest));
    }
}

/* The two take turns to go first. */
static void measure_sampling(const sizes *size, int round) {
    measure_turns(size, round);
    for (int turn = round; turn < round + 2; turn++) {
        bool samples = turn % 2;
        unlink(TRACE);
        outcome game = RUN(BARE, "env", samples ? "LAPSE_SAMPLE=1" : "LAPSE_SAMPLE=0", BENCH_LAPSE,
                           "record", "-o", TRACE, "--", BENCH_GAME, size->game_frames);
        if (!game.succeeded)
            continue;
        add_sample(samples ? "sampled recording" : "unsampled recording", round, game.seconds);
        if (samples)
            add_sample("samples", round, trace_fact("samples"));
    }
}

static const unit unit_samples = {"samples", 1};

#define TURN_FIGURES(label, way)                                                             \
    {"Sampled at 1 kHz, " label ": its own time", "sampled turn, " way, &unit_s_as_ms, 1.03, \
     "unsampled turn, " way},                                                                \
    {                                                                                        \
        "Sampled at 1 kHz, " label ": processor time, with the recorder's",                  \
            "sampled processor time, " way, &unit_s_as_ms, NO_TARGET,                        \
            "unsampled processor time, " way                                                 \
    }

static const figure sampling_figures[] = {
    TURN_FIGURES("4 KB of stack", "shallow"),
    TURN_FIGURES("55 KB of stack", "deep"),
    TURN_FIGURES("55 KB of stack, by the timer", "timer"),
    {"Real program, sampled at 1 kHz: samples", "samples", &unit_samples, NO_TARGET},
    {"Real program, sampled at 1 kHz: start to saved file, with symbols", "sampled recording",
     &unit_s, NO_TARGET, "unsampled recording"},
    {NULL}};

const group sampling_group = {"sampling", "sampling and context switches", 15, measure_sampling,
                              sampling_figures};
