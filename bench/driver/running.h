/* Running the measured programs, by themselves or under a profiler, and reading their results.
 * Commands run in the benchmark's build folder, where they leave nothing. */
#ifndef BENCH_RUNNING_H
#define BENCH_RUNNING_H

#include "process.h"

#define TRACE "scratch.lapse"
#define REAL_TRACY "./workload_real_tracy"

typedef enum host {
    BARE,
    RECORDER,   /* `lapse record` into a fresh TRACE */
    OWN_OUTPUT, /* the same with LAPSE_OUTPUT */
    TRACY_HOST  /* nothing is run if Tracy is missing */
} host;

/* Looks for the real Tracy, and says on standard error why if it cannot be run. */
void begin_measuring(void);
/* Removes TRACE. False if any command failed. */
bool end_measuring(void);

outcome run_in(host where, command what);
#define RUN(where, ...) run_in(where, (command){.arguments = {__VA_ARGS__}})

/* Each of these is NaN after a failure. */
double printed(outcome result);
double seconds(outcome result);
double file_size(const char *path);
/* The number after `key` in what `lapse info` says of TRACE. */
double trace_fact(const char *key);

#endif
