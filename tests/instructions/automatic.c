/* Compiled with -finstrument-functions. */
#include "counted.h"

static __attribute__((noinline)) void leaf(void) {
    __asm__ __volatile__("");
}

void automatic(int count) {
    for (int i = 0; i < count; i++)
        leaf();
}
