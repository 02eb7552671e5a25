#include "fixture.h"
#include "text/text.h"

#include "support/trace_builder.h"

#include <math.h>
#include <stdio.h>

#define QUEUE_ADDRESS 0x1000

typedef struct fixture {
    trace_builder *builder;
    fixture_options options;
    lapse_id game, main, worker, hostile_thread;
    lapse_id frames, entities, hostile_plot, mode, position, pool, queue, hostile_lock;
    lapse_id frame, update, physics, collide, script, spin, render, hostile, load, job, vsync;
} fixture;

#define DEFINE(f, ...) ADD_DEFINITION((f)->builder, __VA_ARGS__)
#define EVENT(f, ...) ADD_EVENT((f)->builder, __VA_ARGS__)
#define SITE(f, text, rgb)                                                                \
    DEFINE(f, SITE, .name = text, .detail = __func__, .file = __FILE__, .line = __LINE__, \
           .color = rgb)

static void define_sites(fixture *f) {
    f->frame = SITE(f, "frame", 0);
    f->update = SITE(f, "update", 0);
    f->physics = SITE(f, "physics", 0x3080e0);
    f->collide = SITE(f, "collide", 0);
    f->script = SITE(f, "script", 0);
    f->spin = SITE(f, "spin", 0);
    f->render = SITE(f, "render", 0);
    f->hostile = SITE(f, FIXTURE_HOSTILE, 0);
    f->load = SITE(f, "load texture", 0);
    f->job = SITE(f, "job", 0);
    f->vsync = SITE(f, "vsync", 0x40c040);
}

static void define_game(fixture *f) {
    static const char *const properties[][2] = {
        {"host", "testhost"},          {"command_line", "game --level 3"},
        {"processor", "Test CPU"},     {"clock", "tsc"},
        {"timer_resolution_ns", "10"}, {"start_unix_ns", "1700000000000000000"},
        {"zone_cost_ns", "25"},        {"about", FIXTURE_HOSTILE}};
    lapse_id game = f->game = trace_builder_process(f->builder, "game", 4242);
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)
        DEFINE(f, PROPERTY, .parent = game, .name = properties[i][0], .detail = properties[i][1]);
    f->main = trace_builder_thread(f->builder, "main");
    f->worker = trace_builder_thread(f->builder, "worker");
    f->hostile_thread = trace_builder_thread(f->builder, FIXTURE_HOSTILE);
    f->frames = DEFINE(f, FRAME_SET, .parent = game);
    f->entities = DEFINE(f, PLOT, .parent = game, .name = "entities", .flags = LAPSE_PLOT_FILL);
    f->hostile_plot = DEFINE(f, PLOT, .parent = game, .name = FIXTURE_HOSTILE,
                             .number = LAPSE_PLOT_PERCENT, .color = 0xe08030);
    f->mode = DEFINE(f, PLOT, .parent = game, .name = "mode", .flags = LAPSE_PLOT_STEP);
    f->position = DEFINE(f, PLOT, .parent = game, .name = "position");
    f->pool = DEFINE(f, MEMORY_POOL, .parent = game);
    f->queue = DEFINE(f, LOCK, .parent = game, .name = "queue", .file = __FILE__, .line = __LINE__);
    f->hostile_lock =
        DEFINE(f, LOCK, .parent = game, .name = FIXTURE_HOSTILE, .file = "lost.c", .line = 7);
}

static void noted_zone(const fixture *f, lapse_id site, int64_t begin, int64_t end,
                       lapse_zone_notes notes) {
    trace_builder_begin(f->builder, f->main, site, begin);
    trace_builder_end_with(f->builder, f->main, end, LP_STEP_END, &notes);
}

static void write_zones(const fixture *f, int number, int64_t at, int64_t delay) {
    trace_builder *builder = f->builder;
    trace_builder_begin(builder, f->main, f->frame, at);
    trace_builder_begin(builder, f->main, f->update, at);
    trace_builder_begin(builder, f->main, f->physics, at + 1 * MS);
    for (int i = 0; i < 10; i++) {
        int64_t begin = at + 1 * MS + i * (300 * US);
        noted_zone(f, f->collide, begin, begin + (f->options.faster ? 50 : 100) * US,
                   (lapse_zone_notes){
                       .text = lp_text_of(i % 2 ? "odd" : "even"), .value = i, .has_value = 1});
    }
    trace_builder_end(builder, f->main, at + 4 * MS);
    noted_zone(f, f->script, at + 4 * MS, at + 5 * MS,
               (lapse_zone_notes){.name = lp_text_of(number % 2 ? "ui" : "ai"), .color = 0xc04080});
    trace_builder_discard(builder, f->main, f->spin, at + 5 * MS, at + 5 * MS + 1 * US);
    trace_builder_end(builder, f->main, at + 6 * MS);
    trace_builder_begin(builder, f->main, f->render, at + 6 * MS);
    noted_zone(f, f->hostile, at + 7 * MS, at + 8 * MS,
               (lapse_zone_notes){.text = lp_text_of(FIXTURE_HOSTILE)});
    if (delay && !f->options.faster)
        noted_zone(f, f->load, at + 14 * MS, at + 14 * MS + delay,
                   (lapse_zone_notes){.text = lp_text_of("castle.png")});
    trace_builder_end(builder, f->main, at + 14 * MS + delay);
    trace_builder_end(builder, f->main, at + 15 * MS + delay);
    trace_builder_zone(builder, f->worker, f->job, at + 2 * MS, at + 9 * MS);
    trace_builder_zone(builder, f->hostile_thread, f->hostile, at + 10 * MS, at + 11 * MS);
}

static void write_locks(const fixture *f, int64_t at) {
#define QUEUE(site) .subject = f->queue, .number = QUEUE_ADDRESS, .zone_site = f->site
    EVENT(f, LOCK_WAIT, f->main, at + 2 * MS, QUEUE(update));
    EVENT(f, LOCK_OBTAIN, f->main, at + 2 * MS, QUEUE(update));
    EVENT(f, LOCK_MARK, f->main, at + 2 * MS, .subject = f->physics, .number = QUEUE_ADDRESS);
    EVENT(f, LOCK_RELEASE, f->main, at + 3 * MS, QUEUE(update));
    EVENT(f, LOCK_WAIT, f->worker, at + 2500 * US, QUEUE(job));
    EVENT(f, LOCK_OBTAIN, f->worker, at + 3 * MS, QUEUE(job));
    EVENT(f, LOCK_RELEASE, f->worker, at + 3500 * US, QUEUE(job));
#define SHARED .subject = f->hostile_lock, .number = 0x2000, .flags = LAPSE_LOCK_SHARED
    EVENT(f, LOCK_OBTAIN, f->hostile_thread, at + 10 * MS, SHARED, .zone_site = f->hostile);
    EVENT(f, LOCK_RELEASE, f->hostile_thread, at + 11 * MS, SHARED, .zone_site = f->hostile);
}

static void write_values(const fixture *f, int number, int64_t at) {
    const float position[] = {(float)number, -1, 0.5f};
    EVENT(f, VALUE, f->main, at, .subject = f->entities, .flags = LAPSE_INT64,
          .number = 100 + (uint64_t)number);
    EVENT(f, VALUE, f->main, at, .subject = f->hostile_plot, .flags = LAPSE_DOUBLE,
          .number = lp_bits_of_double(number == 7 ? NAN : number % 50 * 2.0));
    EVENT(f, VALUE, f->main, at, .subject = f->position,
          .flags = LAPSE_FLOAT | LAPSE_VALUE_IS_ARRAY,
          .text = {(const char *)position, sizeof position});
    if (number % 50 == 0)
        EVENT(f, VALUE, f->main, at, .subject = f->mode, .flags = LAPSE_STRING,
              .text = lp_text_of(number % 100 ? "combat" : "explore"));
}

static void write_events(const fixture *f, int number, int64_t at) {
    char text[32];
    (void)snprintf(text, sizeof text, "Frame %d begins", number);
    EVENT(f, MESSAGE, f->main, at + 5 * MS, .flags = LAPSE_INFO, .text = lp_text_of(text),
          .zone_site = f->update);
    if (number == 3)
        EVENT(f, MESSAGE, f->main, at + 7500 * US, .flags = LAPSE_ERROR, .number = 0xff0000,
              .text = lp_text_of(FIXTURE_HOSTILE), .zone_site = f->hostile);
    EVENT(f, INSTANT, f->main, at + 9 * MS, .subject = f->vsync, .zone_site = f->render);
    if (number == FIXTURE_SLOW_FRAME)
        EVENT(f, MESSAGE, f->main, at + 20 * MS, .flags = LAPSE_WARNING,
              .text = lp_text_of("\xc3\x9c"
                                 "berlauf: cache miss \xff"),
              .zone_site = f->load);
    write_values(f, number, at + 10 * MS);
    write_locks(f, at);
    uint64_t leak = 0x100000 + 0x100 * (uint64_t)number;
#define HEAP(address, site) .subject = f->pool, .number = address, .zone_site = f->site
    EVENT(f, ALLOCATE, f->main, at + 1200 * US, HEAP(0x9000, physics), .size = 900);
    EVENT(f, ALLOCATE, f->main, at + 1500 * US, HEAP(leak, physics), .size = 100);
    EVENT(f, FREE, f->main, at + 12 * MS, HEAP(0x9000, render));
    EVENT(f, FLOW_BEGIN, f->main, at + 1 * MS, .number = 1 + (uint64_t)number,
          .zone_site = f->physics);
    EVENT(f, FLOW_END, f->worker, at + 4 * MS, .number = 1 + (uint64_t)number, .zone_site = f->job);
}

static void write_frames(const fixture *f) {
    int64_t at = 0;
    for (int number = 0; number < FIXTURE_FRAMES; number++) {
        int64_t delay = number == FIXTURE_SLOW_FRAME ? 40 * MS : 0, duration = 16 * MS + delay;
        write_zones(f, number, at, delay);
        write_events(f, number, at);
        at += duration;
        EVENT(f, FRAME, f->main, at, .subject = f->frames, .number = (uint64_t)number,
              .duration = duration, .flags = number ? 0 : LAPSE_FRAME_IS_STARTUP);
    }
}

static void write_ending(const fixture *f) {
    trace_builder *builder = f->builder;
    int64_t at = FIXTURE_END;
    EVENT(f, EXIT, f->worker, at + 20 * MS);
    lapse_id fiber = DEFINE(f, FIBER, .parent = f->game, .name = "loader");
    lapse_id lane = DEFINE(f, LANE, .parent = f->game);
    trace_builder_zone(builder, fiber, SITE(f, "decode", 0), at + 12 * MS, at + 14 * MS);
    trace_builder_zone(builder, lane, SITE(f, "download", 0), at + 12 * MS, at + 19 * MS);
    trace_builder_begin(builder, f->main, SITE(f, "shutdown", 0), at + 12 * MS);
    for (int i = 0; f->options.far && i < 3; i++)
        trace_builder_zone(builder, f->main, SITE(f, "tick", 0), FIXTURE_FAR + 2 * i,
                           FIXTURE_FAR + 2 * i + 1);
    lp_encoder_warn(trace_builder_encoder(builder), "misnested",
                    "Zone \"" FIXTURE_HOSTILE "\" ended before its child \"render\".", 2);
}

static void write_audio(const fixture *f) {
    lapse_id audio = trace_builder_process(f->builder, "audio", 4243);
    lapse_id mixer = trace_builder_thread(f->builder, "mixer"), mix = SITE(f, "mix", 0);
    lapse_id frames = DEFINE(f, FRAME_SET, .parent = audio, .name = "Audio");
    EVENT(f, ATTACH, audio, 100 * MS);
    for (int i = 0; i < 50; i++) {
        int64_t at = 100 * MS + i * (20 * MS);
        trace_builder_zone(f->builder, mixer, mix, at, at + 2 * MS);
        EVENT(f, FRAME, mixer, at + 5 * MS, .subject = frames, .number = (uint64_t)i,
              .duration = 5 * MS);
    }
    EVENT(f, SUSPEND, audio, 1100 * MS);
    EVENT(f, RESUME, audio, 1500 * MS);
    EVENT(f, GAP, mixer, 1800 * MS, .duration = 200 * MS, .number = 12, .size = 5);
    EVENT(f, STALL, mixer, 1900 * MS, .duration = 50 * MS);
    EVENT(f, CRASH, mixer, 2000 * MS, .number = 11, .text = lp_text_of("mix"));
}

void write_fixture(const char *path, fixture_options options) {
    fixture f = {.builder = trace_builder_create(path), .options = options};
    define_game(&f);
    define_sites(&f);
    write_frames(&f);
    write_ending(&f);
    write_audio(&f);
    trace_builder_close(f.builder, true);
}
