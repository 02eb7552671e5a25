#ifndef SPIN_H
#define SPIN_H

#include <time.h>

static volatile unsigned sink;

static inline __attribute__((always_inline)) void churn(unsigned rounds) {
    for (unsigned i = 0; i < rounds; i++)
        sink = sink * 3 + i;
}

/* Repeats a statement for so many milliseconds of processor time. */
#define FOR_MS(ms) for (clock_t end = clock() + (ms) * (CLOCKS_PER_SEC / 1000); clock() < end;)

#endif
