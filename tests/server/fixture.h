/* A trace with every kind of event, the same each time, for the tests of the server and the viewer.
 *
 * Process "game" has FIXTURE_FRAMES frames of 16 ms. Times below count from a frame's begin.
 *
 *   main      frame 0-15 ms > update 0-6 ms > physics 1-4 ms > 10 x collide (100 us every 300 us,
 *                                             with value i and text "even" or "odd")
 *                                           > script 4-5 ms (named "ai" or "ui" in turn)
 *                           > render 6-14 ms > the hostile zone 7-8 ms (also its text)
 *             holds "queue" 2-3 ms, marked in physics; a message at 5 ms; an instant at 9 ms;
 *             plots at 10 ms; a flow from 1 ms; allocates 900 and 100 bytes in physics and
 *             frees the 900 in render; a discarded "spin" in update
 *   worker    job 2-9 ms; waits for "queue" 2.5-3 ms and holds it to 3.5 ms; ends the flow at 4 ms
 *   hostile   one zone a frame, 10-11 ms, in which it holds the hostile lock, shared
 *
 * Frame FIXTURE_SLOW_FRAME takes 56 ms, because "load texture" runs for 40 ms at the end of render.
 * In the 20 ms after FIXTURE_END a fiber and a lane have a zone each, main begins "shutdown", which
 * stays unfinished, and the worker exits.
 * Process "audio" attaches at 100 ms and mixes 50 frames of the set "Audio". It is suspended from
 * 1100 to 1500 ms, has a gap from 1600 to 1800 and a stall from 1850 to 1900, and crashes at 2000.
 * With `far`, main also has three zones of 1 ns, 1 ns apart, from FIXTURE_FAR on. */
#ifndef LAPSE_TESTS_SERVER_FIXTURE_H
#define LAPSE_TESTS_SERVER_FIXTURE_H

#include <stdbool.h>
#include <stdint.h>

#define US INT64_C(1000)
#define MS (1000 * US)

#define FIXTURE_FRAMES 200
#define FIXTURE_SLOW_FRAME 120
#define FIXTURE_END (FIXTURE_FRAMES * 16 * MS + 40 * MS)
#define FIXTURE_FAR (3 * 24 * 3600 * 1000 * MS)
#define FIXTURE_HOSTILE "<img src=x onerror=alert(1)>"

typedef struct fixture_options {
    bool far;
    bool faster; /* each "collide" takes half as long, and there is no "load texture" */
} fixture_options;

/* Its sites name the source file of the fixture itself, each at the line that defines it. */
void write_fixture(const char *path, fixture_options options);

#endif
