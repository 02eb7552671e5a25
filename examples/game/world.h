/* The colony: squads of settlers who walk about a square map. */
#ifndef GAME_WORLD_H
#define GAME_WORLD_H

#include <stdbool.h>

enum {
    SQUADS = 6,
    SQUAD_SIZE = 100,
    SETTLERS = SQUADS * SQUAD_SIZE,
    MAP_SIZE = 512
};

typedef struct point {
    float x, y;
} point;

typedef struct settler {
    point place;
    point speed;
} settler;

typedef struct squad {
    point centre;
    point goal;
} squad;

typedef struct world {
    settler settlers[SETTLERS];
    squad squads[SQUADS];
    struct chunk *chunks[SQUADS]; /* the terrain under each squad */
    bool leaks;                   /* terrain that a squad has left is never unloaded */
} world;

void world_create(world *colony);
void world_destroy(world *colony);

/* Loads the terrain of the squads that have walked off theirs. */
void world_stream_terrain(world *colony);
void world_step_physics(world *colony);
/* Draws the map, and returns a checksum of the picture. */
unsigned world_render(const world *colony);

#endif
