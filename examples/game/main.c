/* A small colony game with no window, as something real to profile.
 *
 * In each frame worker threads run the squads' scripts, which query a database, while the main
 * thread draws; then it moves the settlers. Every 100 frames an autosave holds the database's lock
 * for too long. `lapse frames` and `lapse locks` both find it. Two flags add the faults that
 * the manual's guide looks for. */
#include "database.h"
#include "jobs.h"
#include "scripts.h"
#include "world.h"

#include <lapse/lapse.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEFAULT_FRAMES = 300,
    AUTOSAVE_PERIOD = 100,
    FIRST_AUTOSAVE = 40,
    PACED_FRAME_NS = 16000000
};

static world colony;
static int frame;

static void think(duk_context *interpreter, int number) {
    squad *which = &colony.squads[number];
    which->goal = scripts_choose_goal(interpreter, frame, number, which);
    database_log_trip(frame, number, (int)which->goal.y / 64 * 8 + (int)which->goal.x / 64);
}

static void autosave(duk_context *interpreter, int unused) {
    (void)interpreter;
    (void)unused;
    database_autosave();
}

static unsigned play_frame(void) {
    LAPSE_ZONE_AS(zone, "update");
    lapse_zone_value(zone, frame);
    if (frame % AUTOSAVE_PERIOD == FIRST_AUTOSAVE)
        jobs_submit(autosave, 0);
    for (int i = 0; i < SQUADS; i++)
        jobs_submit(think, i);
    world_stream_terrain(&colony);
    unsigned picture = world_render(&colony);
    jobs_wait();
    world_step_physics(&colony);
    return picture;
}

static void sleep_for_rest_of_frame(struct timespec start) {
    LAPSE_ZONE_COLORED("wait for display", 0x808890);
    long due = start.tv_nsec + PACED_FRAME_NS;
    struct timespec until = {start.tv_sec + due / 1000000000, due % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

int main(int count, char **arguments) {
    long frames = DEFAULT_FRAMES;
    bool is_paced = false, lacks_index = false, leaks = false;
    for (int i = 1; i < count; i++) {
        bool *flag = strcmp(arguments[i], "--paced") == 0      ? &is_paced
                     : strcmp(arguments[i], "--no-index") == 0 ? &lacks_index
                     : strcmp(arguments[i], "--leak") == 0     ? &leaks
                                                               : NULL;
        if (flag) {
            *flag = true;
            continue;
        }
        char *end;
        frames = strtol(arguments[i], &end, 10);
        if (*end || frames < 1 || frames > INT_MAX) {
            fprintf(stderr,
                    "usage: game [FRAMES] [--paced] [--no-index] [--leak]\n"
                    "  FRAMES      how many to play; by default %d\n"
                    "  --paced     a frame every 16 ms, as for watching live\n"
                    "  --no-index  a regression: the database has no index\n"
                    "  --leak      a leak: old terrain is never unloaded\n",
                    DEFAULT_FRAMES);
            return 2;
        }
    }

    lapse_thread_name("Main");
    lapse_about("The example game of Lapse, with Duktape and SQLite", LAPSE_TERMINATED);
    database_open(!lacks_index);
    world_create(&colony);
    colony.leaks = leaks;
    jobs_start();
    LAPSE_FRAME();

    unsigned picture = 0;
    /* The start-up was frame 0. */
    for (frame = 1; frame < frames; frame++) {
        struct timespec start;
        clock_gettime(CLOCK_MONOTONIC, &start);
        picture = play_frame();
        if (is_paced)
            sleep_for_rest_of_frame(start);
        LAPSE_FRAME();
    }

    jobs_stop();
    world_destroy(&colony);
    database_close();
    printf("Played %ld frames; the last picture's checksum is %08x.\n", frames, picture);
    return 0;
}
