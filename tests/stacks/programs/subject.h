/* A program that takes stacks in every way, built with -O2 and no frame pointers. Its first
 * argument picks what it does. */
#ifndef LAPSE_TESTS_STACKS_SUBJECT_H
#define LAPSE_TESTS_STACKS_SUBJECT_H

#include <lapse/lapse.h>

#define FRAME __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
/* After a call, so that it stays one. */
#define STAY() __asm__ __volatile__("")

LAPSE_C_LINKAGE void crash(const char *how);
LAPSE_C_LINKAGE void use_names(void);

#endif
