#include "profiled.h"

#define MS INT64_C(1000000)

void add_switch(trace_builder *builder, lapse_id track, lapse_event_type type, int64_t time,
                unsigned core, unsigned flags) {
    lapse_event event = {
        .type = type, .track = track, .time = time, .core = core + 1, .flags = flags};
    if (flags & LAPSE_SWITCH_HAS_NEXT) {
        event.number = event.size = 77;
        event.text = (lapse_text){"backup", 6};
    }
    trace_builder_event(builder, &event);
}

static void add_samples(trace_builder *builder, lapse_id thread, int64_t from, int count,
                        const char *functions) {
    lapse_event sample = {.type = LAPSE_EVENT_SAMPLE,
                          .track = thread,
                          .number = MS,
                          .core = 1,
                          .stack = trace_builder_stack(builder, functions)};
    for (int i = 0; i < count; i++) {
        sample.time = (from + i) * MS + MS / 2;
        trace_builder_event(builder, &sample);
    }
}

static void add_all_samples(trace_builder *builder) {
    add_samples(builder, PROFILED_MAIN, 10, 10, "main:7;step:12;solve:21;+clamp:3");
    add_samples(builder, PROFILED_MAIN, 30, 10, "main:7;step:12;solve:21;+clamp:3");
    add_samples(builder, PROFILED_MAIN, 45, 5, "main:7;step:12;solve:22");
    add_samples(builder, PROFILED_MAIN, 60, 10, "main:8;" HOSTILE ":30");
    add_samples(builder, PROFILED_MAIN, 80, 10, "main:8;" HOSTILE ":30");
    add_samples(builder, PROFILED_MAIN, 110, 10, "main:7;step:12;solve:23;solve:22");
    add_samples(builder, PROFILED_MAIN, 130, 5, "main:9;0x1234");
    add_samples(builder, PROFILED_WORKER, 55, 40, "work:40");
    ADD_EVENT(builder, SAMPLES_LOST, PROFILED_PROCESS, 140 * MS, .number = 7);
}

static void add_switches(trace_builder *builder) {
    enum {
        DISPLACED = LAPSE_SWITCH_PREEMPTED | LAPSE_SWITCH_HAS_NEXT
    };
    static const struct {
        lapse_id thread;
        int time;
        unsigned core, flags; /* no flags: in */
    } switches[] = {{PROFILED_MAIN, 20, 0, LAPSE_SWITCH_BLOCKED},
                    {PROFILED_MAIN, 30, 0, 0},
                    {PROFILED_MAIN, 40, 0, DISPLACED},
                    {PROFILED_MAIN, 45, 1, 0},
                    {PROFILED_MAIN, 70, 1, DISPLACED},
                    {PROFILED_MAIN, 80, 1, 0},
                    {PROFILED_MAIN, 150, 1, LAPSE_SWITCH_BLOCKED},
                    {PROFILED_MAIN, 200, 1, 0},
                    {PROFILED_WORKER, 50, 0, 0},
                    {PROFILED_WORKER, 100, 0, LAPSE_SWITCH_BLOCKED},
                    {PROFILED_WORKER, 120, 0, 0}};
    add_switch(builder, PROFILED_PROCESS, LAPSE_EVENT_SWITCHES_BEGIN, 0, 0, 0);
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        add_switch(builder, switches[i].thread,
                   switches[i].flags ? LAPSE_EVENT_SWITCH_OUT : LAPSE_EVENT_SWITCH_IN,
                   switches[i].time * MS, switches[i].core, switches[i].flags);
    ADD_EVENT(builder, EXIT, PROFILED_WORKER, 160 * MS);
}

static void add_zones(trace_builder *builder) {
    lapse_id frame = trace_builder_site(builder, "frame"),
             physics = trace_builder_site(builder, "physics");
    trace_builder_begin(builder, PROFILED_MAIN, frame, 0);
    trace_builder_begin(builder, PROFILED_MAIN, physics, 10 * MS);
    trace_builder_end_with(
        builder, PROFILED_MAIN, 50 * MS, LP_STEP_END,
        &(lapse_zone_notes){.stack = trace_builder_stack(builder, "main:7;step:11")});
    trace_builder_zone(builder, PROFILED_MAIN, trace_builder_site(builder, "render"), 60 * MS,
                       90 * MS);
    trace_builder_end(builder, PROFILED_MAIN, 100 * MS);
    trace_builder_begin(builder, PROFILED_MAIN, frame, 100 * MS);
    trace_builder_zone(builder, PROFILED_MAIN, physics, 110 * MS, 120 * MS);
    trace_builder_end(builder, PROFILED_MAIN, 200 * MS);
}

static void add_with_stack(trace_builder *builder, lapse_event event, const char *functions) {
    event.track = PROFILED_MAIN;
    event.zone_site = PROFILED_FRAME;
    event.stack = trace_builder_stack(builder, functions);
    trace_builder_event(builder, &event);
}

void write_profiled_trace(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    trace_builder_process(builder, "game", 100);
    trace_builder_thread(builder, "main");
    trace_builder_thread(builder, "worker");
    add_zones(builder);
    add_all_samples(builder);
    add_switches(builder);
    add_with_stack(builder,
                   (lapse_event){.type = LAPSE_EVENT_MESSAGE,
                                 .time = 55 * MS,
                                 .flags = LAPSE_INFO,
                                 .text = {"hello", 5}},
                   "main:6;greet:35");
    lapse_id pool = trace_builder_define(builder, LAPSE_DEFINES_MEMORY_POOL, "");
    for (int i = 1; i <= 3; i++)
        add_with_stack(builder,
                       (lapse_event){.type = LAPSE_EVENT_ALLOCATE,
                                     .time = i * MS,
                                     .subject = pool,
                                     .number = 0x1000u * (unsigned)i,
                                     .size = 100u * (unsigned)i + 50},
                       i < 3 ? "main:5;load:36" : "main:5;cache:37");
    add_with_stack(builder,
                   (lapse_event){.type = LAPSE_EVENT_CRASH, .time = 200 * MS, .number = 11},
                   "main:9;boom:38");
    trace_builder_close(builder, true);
}
