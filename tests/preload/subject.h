/* What the programs here share. Each runs the scenario that its argument names. */
#ifndef TESTS_PRELOAD_SUBJECT_H
#define TESTS_PRELOAD_SUBJECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAMED __attribute__((noinline, used)) static

#define MUST(condition)                                                   \
    do {                                                                  \
        if (!(condition)) {                                               \
            (void)fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
            abort();                                                      \
        }                                                                 \
    } while (0)

#define RUN_IF_ASKED(scenario)                             \
    do {                                                   \
        if (argc > 1 && strcmp(argv[1], #scenario) == 0) { \
            scenario();                                    \
            return 0;                                      \
        }                                                  \
    } while (0)

#endif
