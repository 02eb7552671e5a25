/* What the drain costs, as a whole and stage by stage, and what a zone costs in instructions. */
#include "../groups.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNTS "scratch.callgrind"

typedef struct load {
    const char *whole, *freeing, *serial, *one_core, *two_cores; /* names of samples */
    const char *words[4];
    const char *on_threads[5]; /* the same work on several, for the serial part */
} load;

#define WORDS(words) (words)[0], (words)[1], (words)[2], (words)[3]

/* The figure of `stages` follows whatever its program has printed. */
static double last_line(outcome result) {
    char *at = NULL;
    for (int i = 0; i < 2 && (at = strrchr(result.output, '\n')); i++)
        *at = '\0';
    return result.succeeded ? strtod(at ? at + 1 : result.output, NULL) : NAN;
}

static void measure_load(const load *work, outcome whole, int round) {
    if (whole.succeeded)
        add_sample(work->whole, round, whole.own_processor_seconds * 1e9 / trace_fact("zones"));
    add_sample(work->freeing, round,
               last_line(RUN(BARE, "./stages", "freeing", TRACE, WORDS(work->words))));
    add_sample(work->serial, round,
               last_line(RUN(BARE, "./stages", "serial", TRACE, WORDS(work->on_threads),
                             work->on_threads[4])));
    add_sample(work->one_core, round,
               last_line(RUN(BARE, "./stages", "backlog", "1", TRACE, WORDS(work->words))));
    add_sample(work->two_cores, round,
               last_line(RUN(BARE, "./stages", "backlog", "2", TRACE, WORDS(work->words))));
}

static void measure_drain(const sizes *size, int round) {
    char each_of_sixteen[24];
    snprintf(each_of_sixteen, sizeof each_of_sixteen, "%ld",
             strtol(size->backlog_zones, NULL, 10) / 16);
    const load flood = {"the flood's whole",
                        "flood, freeing",
                        "flood, serial",
                        "the flood on one core",
                        "flood, two cores",
                        {"./workload_c_shared", "flood", "zone", size->backlog_zones},
                        {"./workload_c_shared", "flood", "zone", each_of_sixteen, "16"}};
    const load game = {
        "the program's whole",          "game, freeing",   "game, serial",
        "the program on one core",      "game, two cores", {BENCH_GAME, size->game_frames},
        {BENCH_GAME, size->game_frames}};
    add_sample("floor", round,
               printed(RUN(BARE, "./workload_plain", "flood", "floor", size->backlog_zones)));
    measure_load(&flood, RUN(RECORDER, "./workload_c_shared", "flood", "zone", size->flood_zones),
                 round);
    measure_load(&game, RUN(RECORDER, WORDS(game.words)), round);
}

static const figure drain_figures[] = {
    {"Drain, flood: the whole", "the flood's whole", &unit_ns, 0.5, "floor"},
    {"Drain, flood: the step that frees buffers", "flood, freeing", &unit_ns, 0.15, "floor"},
    {"Drain, flood on 16 threads: all that is serial", "flood, serial", &unit_ns, NO_TARGET,
     "the flood's whole"},
    {"Drain, flood: a backlog on two cores", "flood, two cores", &unit_ns, 0.555,
     "the flood on one core"},
    {"Drain, real program: the whole", "the program's whole", &unit_ns, 1.1, "floor"},
    {"Drain, real program: the step that frees buffers", "game, freeing", &unit_ns, 0.15, "floor"},
    {"Drain, real program: all that is serial", "game, serial", &unit_ns, NO_TARGET,
     "the program's whole"},
    {"Drain, real program: a backlog on two cores", "game, two cores", &unit_ns, 0.555,
     "the program on one core"},
    {NULL}};

/* Of one operation of a kind of the workload, whose calls start at the function `outer`. */
static double count_instructions(const sizes *size, const char *kind, const char *outer) {
    const char *const output = "--callgrind-out-file=" COUNTS;
    char toggle[64], line[256];
    snprintf(toggle, sizeof toggle, "--toggle-collect=%s", outer);
    double total = NAN;
    outcome run = RUN(OWN_OUTPUT, "LAPSE_CLOCK=counter", "valgrind", "--tool=callgrind", toggle,
                      output, "./workload_c_shared", "flood", kind, size->counted_zones);
    FILE *counts = run.succeeded ? fopen(COUNTS, "re") : NULL;
    while (counts && fgets(line, sizeof line, counts))
        if (strncmp(line, "totals:", strlen("totals:")) == 0)
            total = strtod(line + strlen("totals:"), NULL);
    if (counts)
        fclose(counts);
    unlink(COUNTS);
    return total / strtod(size->counted_zones, NULL);
}

static void measure_instructions(const sizes *size, int round) {
    add_sample("floor", round, count_instructions(size, "floor", "floor_outer"));
    add_sample("zone", round, count_instructions(size, "zone", "zone_outer"));
    add_sample("automatic", round, count_instructions(size, "automatic", "automatic_outer"));
}

static const figure instruction_figures[] = {
    {"A zone, beside its two counter reads", "zone", &unit_instructions, 32, NULL, "floor"},
    {"An automatic zone, likewise", "automatic", &unit_instructions, NO_TARGET, NULL, "floor"},
    {NULL}};

const group drain_group = {"drain", "the drain's processor time, its stages and its workers", 5,
                           measure_drain, drain_figures};
const group instructions_group = {"instructions", "a zone's instructions, by callgrind", 1,
                                  measure_instructions, instruction_figures};
