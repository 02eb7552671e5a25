/* What the default context switches, and --sample with its wait stacks, cost the real program. The
 * targets are smaller than the difference between two runs, so there are many rounds. */
#include "../groups.h"

#include <stdlib.h>
#include <unistd.h>

#define RUN_SAMPLES(way) \
    { way ": time", way ": processor time", way ": with the recorder" }

/* The three take turns to go first. */
static void measure_switches(const sizes *size, int round) {
    static const struct {
        const char *flag, *samples[3];
    } ways[] = {{"--no-context-switches", RUN_SAMPLES("zones")},
                {"--quiet", RUN_SAMPLES("default")},
                {"--sample", RUN_SAMPLES("sampled")}};
    for (int turn = round; turn < round + 3; turn++) {
        unlink(TRACE);
        outcome game = RUN(BARE, BENCH_LAPSE, "record", "-o", TRACE, ways[turn % 3].flag, "--",
                           "./timed", BENCH_GAME, size->game_frames);
        char *rest = game.output;
        for (size_t i = 0; game.succeeded && i < 3; i++)
            add_sample(ways[turn % 3].samples[i], round, strtod(rest, &rest));
    }
}

/* clang-format off */
#define RUN_FIGURES(label, way, target) \
    {"Real program, " label ": its processor time", way ": processor time", &unit_s, target, \
     "zones: processor time"}, \
    {"Real program, " label ": that with the recorder's", way ": with the recorder", &unit_s, \
     NO_TARGET, "zones: with the recorder"}, \
    {"Real program, " label ": its own time", way ": time", &unit_s, NO_TARGET, "zones: time"}
/* clang-format on */

static const figure switches_figures[] = {RUN_FIGURES("default switches", "default", 1.01),
                                          RUN_FIGURES("--sample", "sampled", 1.03),
                                          {NULL}};

const group switches_group = {"switches", "default context switches, and wait stacks", MAX_ROUNDS,
                              measure_switches, switches_figures};
