/* The real program: examples/game. */
#include "../groups.h"

static void measure_game(const sizes *size, int round) {
    add_sample("unrecorded run", round, seconds(RUN(BARE, BENCH_GAME, size->game_frames)));
    add_sample("Tracy's run", round,
               printed(RUN(TRACY_HOST, "./game_real_tracy", size->game_frames)));
    outcome game = RUN(RECORDER, BENCH_GAME, size->game_frames);
    if (!game.succeeded)
        return;
    double count = trace_fact("zones");
    add_sample("game", round, game.seconds);
    add_sample("game zones", round, count);
    add_sample("game file", round, file_size(TRACE) / count);
}

static const figure game_figures[] = {
    {"Real program: zones", "game zones", &unit_millions, NO_TARGET},
    {"Real program: with Tracy 0.13.1", "Tracy's run", &unit_s, NO_TARGET, "unrecorded run"},
    {"Real program: start to saved file", "game", &unit_s, 1.6, "unrecorded run"},
    {"Real program: start to saved file, against Tracy", "game", &unit_s, 1, "Tracy's run"},
    {"Real program: file, a zone", "game file", &unit_bytes, 3},
    {NULL}};

const group game_group = {"game", "the real program", 7, measure_game, game_figures};
