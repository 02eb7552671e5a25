/* The benchmark's driver. Each round of a group runs its programs one after another, the floor and
 * Tracy among them, so that a drift of the machine moves both sides of a ratio. */
#include "chart.h"
#include "groups.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const group *const groups[] = {
#define GROUP(name) &name##_group,
#include "groups.def"
#undef GROUP
};
static const size_t group_count = sizeof groups / sizeof(const group *);

static const sizes full = {.bursts = "50",
                           .flood_zones = "100000000",
                           .backlog_zones = "20000000",
                           .counted_zones = "1000000",
                           .discarded_zones = "5000000",
                           .game_frames = "300",
                           .image_frames = "30",
                           .json_bytes = "1000000000",
                           .long_game_frames = "3000",
                           .shape_items = "10000000",
                           .timeline_queries = "1000",
                           .ranks = "1000",
                           .sampled_turns = "15",
                           .table_rows = "300000",
                           .compiled_file = BENCH_COMPILED};
static const sizes quick = {.bursts = "3",
                            .flood_zones = "1000000",
                            .backlog_zones = "600000",
                            .counted_zones = "10000",
                            .discarded_zones = "50000",
                            .game_frames = "10",
                            .image_frames = "2",
                            .json_bytes = "2000000",
                            .long_game_frames = "12",
                            .shape_items = "40000",
                            .timeline_queries = "20",
                            .ranks = "5",
                            .sampled_turns = "1",
                            .table_rows = "100",
                            .compiled_file = "/dev/null"};

typedef struct options {
    const sizes *size;
    int rounds;      /* 0: each group's own number */
    unsigned chosen; /* a bit for each group; 0: all */
    FILE *chart;
} options;

static _Noreturn void exit_with_usage(FILE *to, int status) {
    fprintf(to,
            "usage: bench/run [--quick] [--rounds N] [--chart FILE] [GROUP...]\n\n"
            "  --quick       one round of tiny sizes: shows that it works, not how fast\n"
            "  --rounds N    from 1 to %d, in place of each group's own number\n"
            "  --chart FILE  also draws Lapse's costs beside Tracy's, as SVG\n\n"
            "Groups, by default all:\n",
            MAX_ROUNDS);
    for (size_t i = 0; i < group_count; i++)
        fprintf(to, "  %-12s  %s\n", groups[i]->name, groups[i]->summary);
    exit(status);
}

static options parse_options(char **arguments) {
    options parsed = {.size = &full};
    for (; *arguments; arguments++) {
        size_t index = 0;
        while (index < group_count && strcmp(*arguments, groups[index]->name) != 0)
            index++;
        if (index < group_count) {
            parsed.chosen |= 1u << index;
        } else if (strcmp(*arguments, "--quick") == 0) {
            parsed.size = &quick;
        } else if (strcmp(*arguments, "--rounds") == 0 && arguments[1]) {
            char *end;
            long rounds = strtol(*++arguments, &end, 10);
            if (*end || rounds < 1 || rounds > MAX_ROUNDS)
                exit_with_usage(stderr, 2);
            parsed.rounds = (int)rounds;
        } else if (strcmp(*arguments, "--chart") == 0 && arguments[1] && !parsed.chart) {
            parsed.chart = fopen(*++arguments, "we");
            if (!parsed.chart) {
                perror(*arguments);
                exit(1);
            }
        } else if (strcmp(*arguments, "--help") == 0) {
            exit_with_usage(stdout, 0);
        } else {
            fprintf(stderr, "lapse_bench: '%s' is not understood\n", *arguments);
            exit_with_usage(stderr, 2);
        }
    }
    if (!parsed.rounds && parsed.size == &quick)
        parsed.rounds = 1;
    return parsed;
}

static void go_to_own_folder(void) {
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path) || chdir(dirname(path)) != 0) {
        perror("lapse_bench: cannot find the benchmark's programs");
        exit(1);
    }
}

static void print_machine(void) {
    char line[256], processor[128] = "Unknown processor";
    FILE *facts = fopen("/proc/cpuinfo", "r");
    while (facts && fgets(line, sizeof line, facts) &&
           sscanf(line, "model name : %127[^\n]", processor) != 1) {
    }
    if (facts)
        fclose(facts);
    printf("%s, %ld cores, %s.\n\n", processor, sysconf(_SC_NPROCESSORS_ONLN), BENCH_COMPILER);
}

int main(int count, char **arguments) {
    options asked = parse_options(arguments + (count > 0));
    go_to_own_folder();
    begin_measuring();
    print_machine();
    if (asked.size == &quick)
        printf("A quick run: its sizes are too small for the figures to mean anything.\n\n");
    print_table_header();

    int missed = 0;
    for (size_t i = 0; i < group_count; i++) {
        if (asked.chosen && !(asked.chosen >> i & 1))
            continue;
        fflush(stdout);
        forget_samples();
        for (int round = 0; round < (asked.rounds ? asked.rounds : groups[i]->rounds); round++)
            groups[i]->measure(asked.size, round);
        for (const figure *row = groups[i]->figures; row->label; row++)
            missed += !print_figure(row);
    }
    printf("\nTargets missed: %d.\n", missed);
    bool has_drawn = !asked.chart || write_chart(asked.chart);
    return end_measuring() && has_drawn ? 0 : 1;
}
