/* For the programs that are compiled with -finstrument-functions. Each runs the scenario that its
 * first argument names. */
#ifndef TESTS_AUTOZONES_SCENARIOS_H
#define TESTS_AUTOZONES_SCENARIOS_H

#include <string.h>

#define APART static __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define UNSEEN __attribute__((no_instrument_function))
/* Makes the compiler keep an object in memory. */
#define USE(pointer) __asm__ __volatile__("" : : "r"(pointer) : "memory")

/* For main. */
#define OFFER(scenario)                                      \
    if (count > 1 && strcmp(arguments[1], #scenario) == 0) { \
        scenario();                                          \
        return 0;                                            \
    }

#endif
