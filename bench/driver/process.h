/* Runs one command and measures it from outside. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <stdbool.h>

typedef struct command {
    const char *arguments[16]; /* ends in null */
    const char *output_file;   /* takes standard output in place of the outcome */
    bool samples_memory;
} command;

typedef struct outcome {
    bool succeeded;
    double seconds;
    double own_processor_seconds; /* without its children's */
    double peak_resident_bytes;
    double peak_summed_pss_bytes; /* of it and its child, if the command samples memory */
    char output[16384];           /* the start of standard output */
} outcome;

/* Standard error is shown only if the command fails. */
outcome run_command(const command *what);

#endif
