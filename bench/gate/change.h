/* The regression that a run is to have, from the variable CHANGE: "slower 25", "hitch" or nothing.
 */
#ifndef BENCH_GATE_CHANGE_H
#define BENCH_GATE_CHANGE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FRAMES_PER_HITCH = 20
};

static inline long percent_slower(void) {
    const char *change = getenv("CHANGE");
    return change && strncmp(change, "slower", 6) == 0 ? strtol(change + 6, NULL, 10) : 0;
}

/* They fall in other frames in each run. */
static inline bool has_hitch(long frame) {
    const char *change = getenv("CHANGE");
    return change && strcmp(change, "hitch") == 0 && (frame + getpid()) % FRAMES_PER_HITCH == 0;
}

#endif
