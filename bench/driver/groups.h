/* What is measured, in groups that can be run by themselves. Each is in groups/ and listed in
 * groups.def. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#include "figures.h"
#include "running.h"

#include <stddef.h>

/* As the programs take them on their command lines. */
typedef struct sizes {
    const char *bursts;
    const char *flood_zones;
    const char *backlog_zones;
    const char *counted_zones;
    const char *discarded_zones;
    const char *game_frames;
    const char *image_frames;
    const char *json_bytes;
    const char *long_game_frames;
    const char *shape_items;
    const char *timeline_queries;
    const char *ranks;
    const char *sampled_turns;
    const char *table_rows;
    const char *compiled_file;
} sizes;

typedef struct group {
    const char *name;
    const char *summary;
    int rounds;
    void (*measure)(const sizes *size, int round);
    const figure *figures; /* ends in one with no label */
} group;

#define GROUP(name) extern const group name##_group;
#include "groups.def"
#undef GROUP

/* Rows are written by position, and leave out what is null at their end. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#endif
