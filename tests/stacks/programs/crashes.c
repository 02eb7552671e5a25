#include "subject.h"

#include <stdlib.h>
#include <string.h>

static int *volatile nowhere;
static void (*volatile no_function)(void);
static volatile int goes_on = 1;

#line 100
FRAME static void write_nowhere(void) {
    *nowhere = 1;
}

FRAME static void overflow(void) {
    volatile char bytes[512];
    bytes[0] = 1;
    if (goes_on)
        overflow();
    bytes[1] = bytes[0];
}

FRAME static void smash(void) {
    volatile char *frame = __builtin_frame_address(0);
    for (int i = 0; i < 128; i++)
        frame[i] = 0x41;
    write_nowhere();
    STAY();
}

FRAME void crash(const char *how) {
    LAPSE_ZONE("doomed");
    if (strcmp(how, "write") == 0)
        write_nowhere();
    else if (strcmp(how, "call") == 0)
        no_function();
    else if (strcmp(how, "overflow") == 0)
        overflow();
    else if (strcmp(how, "smash") == 0)
        smash();
    else
        abort();
}
