/* frame_images FRAMES: marks 60 frames a second, and in turns of that many frames also records an
 * image of 320 by 180 in each. Prints what the images add to the process's processor time, as a
 * percentage of a core. */
#include "measuring.h"

#include <lapse/gpu.h>
#include <stdio.h>

enum {
    WIDTH = 320,
    HEIGHT = 180,
    TURNS = 5,
    FRAME_NS = 1000000000 / 60
};

/* Twice as wide as an image, for the camera to pan across. */
static uint8_t scene[HEIGHT][2 * WIDTH][4];

/* Overlapping boxes of many sizes, with grain: more detail than fits an image's bytes unreduced. */
static void paint_scene(void) {
    unsigned seed = 1;
    for (int box = 0; box < 1500; box++) {
        const int side = 4 + 600 / (box + 1) + rand_r(&seed) % 24, color = rand_r(&seed);
        const int left = rand_r(&seed) % (2 * WIDTH), top = rand_r(&seed) % HEIGHT;
        for (int y = top; y < top + side && y < HEIGHT; y++)
            for (int x = left; x < left + side && x < 2 * WIDTH; x++)
                for (int channel = 0, grain = rand_r(&seed) % 24; channel < 3; channel++)
                    scene[y][x][channel] = (uint8_t)((color >> 8 * channel & 0xff) * 3 / 4 + grain);
    }
}

static double play(long frames, int has_images) {
    const int64_t start = processor_ns(0);
    for (long frame = 0; frame < frames; frame++) {
        if (has_images)
            lapse_frame_image(scene[0][frame % WIDTH], WIDTH, HEIGHT, sizeof *scene, 0, 0);
        LAPSE_FRAME();
        nanosleep(&(struct timespec){0, FRAME_NS}, NULL);
    }
    lapse_flush();
    return (double)(processor_ns(0) - start);
}

int main(int count, char **arguments) {
    const long frames = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
    if (frames < 1) {
        fprintf(stderr, "usage: frame_images FRAMES\n");
        return 2;
    }
    paint_scene();
    double shares[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        const double without = play(frames, 0);
        shares[turn] = 100 * (play(frames, 1) - without) / ((double)frames * FRAME_NS);
    }
    printf("%f\n", sort_for_median(shares, TURNS));
    return 0;
}
