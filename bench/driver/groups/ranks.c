/* A folder with a file for each of many ranks, read under the usual limit on open files. */
#include "../groups.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOLDER "scratch-ranks.lapse"
#define PARTS 4
/* What linear growth may come to, with the noise of a single run. */
#define LINEAR 1.25
#define OF_A_PART "four quarters"

typedef struct question {
    const char *name, *memory_name, *command, *option;
} question;

static const question questions[] = {{"stats", "stats memory", "stats", NULL},
                                     {"by thread", "by thread memory", "stats", "--group=thread"},
                                     {"imbalance", "imbalance memory", "imbalance", NULL}};

static void ask_folder(const char *ranks, bool is_part, int round) {
    RUN(BARE, "/bin/rm", "-rf", FOLDER);
    if (!RUN(BARE, "./ranks", FOLDER, ranks).succeeded)
        return;
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++) {
        const question *asked = &questions[i];
        outcome result = RUN(BARE, "/bin/sh", "-c", "ulimit -n 1024 && exec \"$0\" \"$@\"",
                             BENCH_LAPSE, asked->command, FOLDER, asked->option);
        if (is_part) {
            add_sample_beside(OF_A_PART, asked->name, round, seconds(result) * PARTS);
            continue;
        }
        add_sample(asked->name, round, seconds(result));
        add_sample(asked->memory_name, round, result.succeeded ? result.peak_resident_bytes : NAN);
    }
}

static void measure_ranks(const sizes *size, int round) {
    char part[32];
    snprintf(part, sizeof part, "%ld", (strtol(size->ranks, NULL, 10) + PARTS) / PARTS);
    ask_folder(size->ranks, false, round);
    ask_folder(part, true, round);
    RUN(BARE, "/bin/rm", "-rf", FOLDER);
}

static const figure ranks_figures[] = {
    {"1,000 ranks: `lapse stats`", "stats", &unit_s, NO_TARGET},
    {"1,000 ranks: `lapse stats`, memory", "stats memory", &unit_mib, 256},
    {"1,000 ranks: `lapse stats --group thread`", "by thread", &unit_s, LINEAR, OF_A_PART},
    {"1,000 ranks: `lapse imbalance`", "imbalance", &unit_s, LINEAR, OF_A_PART},
    {"1,000 ranks: `lapse imbalance`, memory", "imbalance memory", &unit_mib, 256},
    {NULL}};

const group ranks_group = {"ranks", "statistics of a folder of 1,000 ranks", 3, measure_ranks,
                           ranks_figures};
