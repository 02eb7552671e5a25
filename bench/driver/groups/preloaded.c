/* What --heap costs two programs of others, beside heaptrack, and what --locks costs a lock that no
 * other thread wants. */
#include "../groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* heaptrack adds the ending. */
#define HEAPTRACK_NAME "scratch.heaptrack"
#define HEAPTRACK_FILE HEAPTRACK_NAME ".zst"

#define HEAP_SAMPLES(program)                                                       \
    (const char *const[]) {                                                         \
        program " alone", program " under Lapse", program " under heaptrack", NULL, \
            program "'s file", program "'s file from heaptrack"                     \
    }

/* The three take turns to go first. */
static void measure_program(const char *const *samples, int round, const char *const *words) {
    static const command starts[] = {
        {.arguments = {NULL}},
        {.arguments = {BENCH_LAPSE, "record", "-o", TRACE, "--heap", "--"}},
        {.arguments = {"heaptrack", "-o", HEAPTRACK_NAME}}};
    static const char *const files[] = {NULL, TRACE, HEAPTRACK_FILE};
    unlink(TRACE);
    for (int turn = round; turn < round + 3; turn++) {
        command whole = starts[turn % 3];
        size_t count = 0;
        while (whole.arguments[count])
            count++;
        for (size_t i = 0; words[i]; i++)
            whole.arguments[count + i] = words[i];
        add_sample(samples[turn % 3], round, seconds(run_in(BARE, whole)));
        if (files[turn % 3])
            add_sample(samples[3 + turn % 3], round, file_size(files[turn % 3]));
    }
    unlink(HEAPTRACK_FILE);
}

static outcome ask_compiler(const char *question) {
    outcome answer = RUN(BARE, "g++", question);
    answer.output[strcspn(answer.output, "\n")] = '\0';
    return answer;
}

/* heaptrack follows no children, so the compiler proper is run without its driver. */
static void measure_heap(const sizes *size, int round) {
    char script[512];
    snprintf(script, sizeof script,
             "CREATE TABLE t AS SELECT printf('player %%d', value * 7919 %% 100003) AS name,"
             " value * 31 %% 1009 AS score FROM generate_series(1, %s);"
             "CREATE INDEX by_name ON t(name);"
             "SELECT sum(length(names)) FROM"
             " (SELECT group_concat(upper(name)) AS names FROM t GROUP BY score);"
             "SELECT count(*) FROM t a JOIN t b USING (name) WHERE replace(name, '1', 'x') < 'q'",
             size->table_rows);
    measure_program(HEAP_SAMPLES("sqlite3"), round,
                    (const char *const[]){"sqlite3", ":memory:", script, NULL});
    const outcome compiler = ask_compiler("-print-prog-name=cc1plus"),
                  system = ask_compiler("-print-multiarch");
    measure_program(HEAP_SAMPLES("cc1plus"), round,
                    (const char *const[]){compiler.output, "-quiet", "-imultiarch", system.output,
                                          "-D_GNU_SOURCE", "-O2", size->compiled_file, "-o",
                                          "/dev/null", NULL});
}

#define HEAP_FIGURES(program)                                                                      \
    {"`--heap`, " program ": time", program " under Lapse", &unit_s, NO_TARGET, program " alone"}, \
        {"`--heap`, " program ": time, against heaptrack", program " under Lapse", &unit_s, 1,     \
         program " under heaptrack"},                                                              \
    {                                                                                              \
        "`--heap`, " program ": file, against heaptrack", program "'s file", &unit_kb, 1,          \
            program "'s file from heaptrack"                                                       \
    }

static const figure heap_figures[] = {HEAP_FIGURES("sqlite3"), HEAP_FIGURES("cc1plus"), {NULL}};

static void measure_locks(const sizes *size, int round) {
    static const char *const samples[] = {"mutex", "libc's mutex", "floor"};
    unlink(TRACE);
    outcome bursts =
        RUN(BARE, BENCH_LAPSE, "record", "-o", TRACE, "--locks", "--", "./workload_plain", "burst",
            size->bursts, "1", "mutex", "libc_mutex", "floor");
    char *rest = bursts.output;
    for (size_t i = 0; bursts.succeeded && i < 3; i++)
        add_sample(samples[i], round, strtod(rest, &rest));
}

static const figure lock_figures[] = {{"`--locks`: added to an uncontended lock and unlock",
                                       "mutex", &unit_ns, 1, "floor", "libc's mutex"},
                                      {NULL}};

const group heap_group = {"heap", "every allocation of sqlite3 and a compiler, beside heaptrack", 5,
                          measure_heap, heap_figures};
const group locks_group = {"locks", "an uncontended lock under --locks", 7, measure_locks,
                           lock_figures};
