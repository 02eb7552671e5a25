/* What --heap costs two programs of others, beside heaptrack, and what --locks costs a lock that no
 * other thread wants. */
#include "../groups.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* heaptrack adds the ending. */
#define HEAPTRACK_NAME "scratch.heaptrack"
static const char heaptrack_file[] = HEAPTRACK_NAME ".zst";

typedef struct heap_samples {
    const char *whole[3], *own[3], *file[3]; /* alone, under Lapse and under heaptrack */
} heap_samples;

#define WAYS(name) \
    { name " alone", name " under Lapse", name " under heaptrack" }
#define HEAP_SAMPLES(program)                                               \
    &(const heap_samples) {                                                 \
        WAYS(program), WAYS(program "'s own time"), WAYS(program "'s file") \
    }

/* From the program's start to its exit, as each tool has recorded it. */
static double own_seconds(bool of_heaptrack) {
    static const char label[] = "total runtime: ";
    if (!of_heaptrack)
        return trace_fact("duration_ns") / 1e9;
    const outcome summary = RUN(BARE, "heaptrack_print", "-p0", "-a0", "-T0", heaptrack_file);
    const char *found = strstr(summary.output, label);
    return found ? strtod(found + strlen(label), NULL) : NAN;
}

/* The three take turns to go first. */
static void measure_program(const heap_samples *samples, int round, const char *const *words) {
    static const command starts[] = {
        {.arguments = {NULL}},
        {.arguments = {BENCH_LAPSE, "record", "-o", TRACE, "--heap", "--"}},
        {.arguments = {"heaptrack", "-o", HEAPTRACK_NAME}}};
    unlink(TRACE);
    for (int turn = round; turn < round + 3; turn++) {
        const int way = turn % 3;
        command whole = starts[way];
        size_t count = 0;
        while (whole.arguments[count])
            count++;
        for (size_t i = 0; words[i]; i++)
            whole.arguments[count + i] = words[i];
        add_sample(samples->whole[way], round, seconds(run_in(BARE, whole)));
        if (way == 0)
            continue;
        add_sample(samples->own[way], round, own_seconds(way == 2));
        add_sample(samples->file[way], round, file_size(way == 2 ? heaptrack_file : TRACE));
    }
    unlink(heaptrack_file);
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

/* clang-format off */
#define HEAP_FIGURE(label, sample, unit, target, against) \
    {"`--heap`, " label, sample " under Lapse", &(unit), target, against}
#define HEAP_FIGURES(program) \
    HEAP_FIGURE(program ": its own time", program "'s own time", unit_s, NO_TARGET, program " alone"), \
    HEAP_FIGURE(program ": the same, against heaptrack", program "'s own time", unit_s, 1, \
                program "'s own time under heaptrack"), \
    HEAP_FIGURE(program ": start to saved file", program, unit_s, NO_TARGET, program " under heaptrack"), \
    HEAP_FIGURE(program ": file", program "'s file", unit_kb, 1, program "'s file under heaptrack")
/* clang-format on */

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
