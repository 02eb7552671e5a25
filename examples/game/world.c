#include "world.h"

#include <lapse/lapse.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SIZE = 64,
    PERSONAL_SPACE = 4
};

typedef struct chunk {
    int column, row;
    int resolution; /* heights along a side; rough ground has more */
    unsigned char heights[];
} chunk;

void world_create(world *colony) {
    LAPSE_ZONE("create world");
    memset(colony, 0, sizeof *colony);
    for (int i = 0; i < SETTLERS; i++)
        colony->settlers[i].place = (point){(float)(128 + i * 37 % 251), (float)(128 + i % 241)};
}

static void unload_chunk(chunk *terrain) {
    LAPSE_FREE_IN("terrain", terrain);
    free(terrain);
}

void world_destroy(world *colony) {
    for (int i = 0; i < SQUADS; i++)
        unload_chunk(colony->chunks[i]);
}

static chunk *load_chunk(int column, int row) {
    LAPSE_ZONE_AS(zone, "load chunk");
    lapse_zone_textf(zone, "column %d, row %d", column, row);
    int resolution = 48 + 16 * ((column * 3 + row) % 5);
    size_t size = sizeof(chunk) + (size_t)(resolution * resolution);
    chunk *terrain = malloc(size);
    if (!terrain)
        abort();
    LAPSE_ALLOC_IN("terrain", terrain, size);
    *terrain = (chunk){column, row, resolution};
    for (int y = 0; y < resolution; y++)
        for (int x = 0; x < resolution; x++)
            terrain->heights[y * resolution + x] =
                (unsigned char)(128 + 100 * sinf((float)(x + column) / 9) * cosf((float)y / 7));
    return terrain;
}

void world_stream_terrain(world *colony) {
    LAPSE_ZONE_COLORED("stream terrain", 0x8C7A4B);
    for (int i = 0; i < SQUADS; i++) {
        int column = (int)colony->squads[i].centre.x / CHUNK_SIZE;
        int row = (int)colony->squads[i].centre.y / CHUNK_SIZE;
        chunk *old = colony->chunks[i];
        if (old && old->column == column && old->row == row)
            continue;
        colony->chunks[i] = load_chunk(column, row);
        if (!colony->leaks)
            unload_chunk(old);
    }
}

static int push_apart(settler *settlers) {
    int contacts = 0;
    for (settler *a = settlers; a < settlers + SETTLERS; a++)
        for (settler *b = settlers; b < a; b++) {
            float x = a->place.x - b->place.x, y = a->place.y - b->place.y;
            if (x * x + y * y >= PERSONAL_SPACE * PERSONAL_SPACE)
                continue;
            a->speed = (point){a->speed.x + x / 8, a->speed.y + y / 8};
            b->speed = (point){b->speed.x - x / 8, b->speed.y - y / 8};
            contacts++;
        }
    return contacts;
}

static float on_map(float coordinate) {
    return fminf(fmaxf(coordinate, 0), MAP_SIZE - 1);
}

void world_step_physics(world *colony) {
    LAPSE_ZONE_COLORED("physics", 0x3B8EA5);

    LAPSE_BEGIN(phase, "steer");
    for (int i = 0; i < SETTLERS; i++) {
        settler *one = &colony->settlers[i];
        point goal = colony->squads[i / SQUAD_SIZE].goal;
        one->speed.x = 0.8f * one->speed.x + (goal.x - one->place.x) / 200;
        one->speed.y = 0.8f * one->speed.y + (goal.y - one->place.y) / 200;
    }

    LAPSE_NEXT(phase, "collide");
    int contacts = push_apart(colony->settlers);
    LAPSE_PLOT("contacts", contacts);

    LAPSE_NEXT(phase, "integrate");
    for (int i = 0; i < SQUADS; i++)
        colony->squads[i].centre = (point){0, 0};
    for (int i = 0; i < SETTLERS; i++) {
        settler *one = &colony->settlers[i];
        one->place =
            (point){on_map(one->place.x + one->speed.x), on_map(one->place.y + one->speed.y)};
        colony->squads[i / SQUAD_SIZE].centre.x += one->place.x / SQUAD_SIZE;
        colony->squads[i / SQUAD_SIZE].centre.y += one->place.y / SQUAD_SIZE;
    }
    LAPSE_END(phase);
}

unsigned world_render(const world *colony) {
    LAPSE_ZONE_COLORED("render", 0x5B9A4C);
    static unsigned char picture[MAP_SIZE][MAP_SIZE];

    LAPSE_BEGIN(pass, "draw terrain");
    memset(picture, 0, sizeof picture);
    for (int i = 0; i < SQUADS; i++) {
        const chunk *terrain = colony->chunks[i];
        int side = terrain->resolution;
        for (int y = 0; y < CHUNK_SIZE; y++)
            for (int x = 0; x < CHUNK_SIZE; x++)
                picture[terrain->row * CHUNK_SIZE + y][terrain->column * CHUNK_SIZE + x] =
                    terrain->heights[y * side / CHUNK_SIZE * side + x * side / CHUNK_SIZE];
    }

    LAPSE_NEXT(pass, "draw settlers");
    for (const settler *one = colony->settlers; one < colony->settlers + SETTLERS; one++)
        picture[(int)one->place.y][(int)one->place.x] = 255;

    LAPSE_NEXT(pass, "present");
    unsigned checksum = 0;
    for (int y = 0; y < MAP_SIZE; y++)
        for (int x = 0; x < MAP_SIZE; x++)
            checksum = checksum * 31 + picture[y][x];
    LAPSE_END(pass);
    return checksum;
}
