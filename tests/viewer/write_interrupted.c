/* Writes a trace that was suspended once and never closed, for the browser tests.
 *
 *   main     9 frames, each marked inside "tick", which has 1 ms of "physics" and 4 ms of its own.
 *            Frame 2 also holds a suspension, 15-115 ms. In frame 4, "tick" has 50 ms of its own.
 *   worker   "job" 0-130 ms, which is all that the file has of it
 */
#include "support/trace_builder.h"

#include <stdio.h>

#define MS INT64_C(1000000)

static trace_builder *builder;

#define EVENT(what, on, at, ...) \
    trace_builder_event(         \
        builder, &(lapse_event){.type = LAPSE_EVENT_##what, .track = on, .time = at, __VA_ARGS__})

int main(int count, char **words) {
    if (count != 2) {
        (void)fputs("usage: write_interrupted FILE\n", stderr);
        return 2;
    }
    builder = trace_builder_create(words[1]);
    lapse_id process = trace_builder_process(builder, "game", 1);
    lapse_id ui = trace_builder_thread(builder, "main");
    lapse_id worker = trace_builder_thread(builder, "worker");
    lapse_id set = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
    lapse_id tick = trace_builder_site(builder, "tick");
    lapse_id physics = trace_builder_site(builder, "physics");
    int64_t now = 0;
    for (uint64_t frame = 0; frame < 9; frame++) {
        int64_t begin = now;
        trace_builder_begin(builder, ui, tick, begin + 100);
        trace_builder_zone(builder, ui, physics, begin + 100, begin + 100 + MS);
        now += frame == 4 ? 51 * MS : 5 * MS;
        if (frame == 2) {
            EVENT(SUSPEND, process, now, .subject = 0);
            now += 100 * MS;
            EVENT(RESUME, process, now, .subject = 0);
        }
        EVENT(FRAME, ui, now, .subject = set, .duration = now - begin, .number = frame);
        trace_builder_end(builder, ui, now + 100);
    }
    trace_builder_zone(builder, worker, trace_builder_site(builder, "job"), 0, 130 * MS);
    trace_builder_flush(builder);
    return 0;
}
