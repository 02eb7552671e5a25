/* A folder with a file for each of many ranks, read under the usual limit on open files. */
#include "../groups.h"

#include <math.h>

#define FOLDER "scratch-ranks.lapse"

static void measure_command(const char *name, const char *memory_name, int round) {
    outcome result = RUN(BARE, "/bin/sh", "-c", "ulimit -n 1024 && exec \"$0\" \"$@\"", BENCH_LAPSE,
                         name, FOLDER);
    add_sample(name, round, seconds(result));
    add_sample(memory_name, round, result.succeeded ? result.peak_resident_bytes : NAN);
}

static void measure_ranks(const sizes *size, int round) {
    RUN(BARE, "/bin/rm", "-rf", FOLDER);
    if (RUN(BARE, "./ranks", FOLDER, size->ranks).succeeded) {
        measure_command("stats", "stats memory", round);
        measure_command("imbalance", "imbalance memory", round);
    }
    RUN(BARE, "/bin/rm", "-rf", FOLDER);
}

static const figure ranks_figures[] = {
    {"1,000 ranks: `lapse stats`", "stats", &unit_s, NO_TARGET},
    {"1,000 ranks: `lapse stats`, memory", "stats memory", &unit_mib, 256},
    {"1,000 ranks: `lapse imbalance`", "imbalance", &unit_s, NO_TARGET},
    {"1,000 ranks: `lapse imbalance`, memory", "imbalance memory", &unit_mib, 256},
    {NULL}};

const group ranks_group = {"ranks", "statistics of a folder of 1,000 ranks", 3, measure_ranks,
                           ranks_figures};
