/* What is measured, in groups that can be run by themselves. Commands run in the benchmark's build
 * folder, where they leave nothing. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#include "figures.h"

#include <stddef.h>

/* As the programs take them on their command lines. */
typedef struct sizes {
    const char *bursts;
    const char *flood_zones;
    const char *discarded_zones;
    const char *game_frames;
    const char *json_bytes;
} sizes;

typedef struct group {
    const char *name;
    const char *summary;
    int rounds;
    void (*measure)(const sizes *size, int round);
    const figure *figures; /* ends in one with no label */
} group;

extern const group groups[];
extern const size_t group_count;

/* Looks for the real Tracy, and says on standard error why if it cannot be run. */
void begin_measuring(void);
/* Removes the scratch files. False if any command failed. */
bool end_measuring(void);

#endif
