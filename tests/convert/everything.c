#include "support.h"

#include <math.h>

#define EVENT(kind, at, on, ...) \
    trace_builder_event(         \
        builder, &(lapse_event){.type = LAPSE_EVENT_##kind, .time = at, .track = on, __VA_ARGS__})

static uint64_t bits_of(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void add_zones(trace_builder *builder, lapse_id main, lapse_id worker, lapse_id other) {
    lapse_id update = trace_builder_site(builder, "update"),
             job = trace_builder_site(builder, "job");
    lapse_zone_notes notes = {lp_text_of("job \"7\";x"), lp_text_of("a\nb\xff"), -7, true,
                              .color = 0x123456};
    trace_builder_begin(builder, main, update, 0);
    trace_builder_begin(builder, main, job, 0);
    trace_builder_end_with(builder, main, 100, LP_STEP_END, &notes);
    trace_builder_end(builder, main, 300);
    trace_builder_begin(builder, main, update, 300);
    trace_builder_discard(builder, main, trace_builder_site(builder, "spin"), 310, 320);
    trace_builder_begin(builder, main, job, 400);
    trace_builder_end_with(builder, main, 450, LP_STEP_END_REPAIRED, NULL);
    trace_builder_end(builder, main, 600);
    trace_builder_begin(builder, main, update, 600);
    trace_builder_end_with(builder, main, 1000, LP_STEP_END_UNFINISHED, NULL);
    trace_builder_zone(builder, worker, job, 250, 700);
    trace_builder_zone(builder, other, job, 20, 30);
    trace_builder_zone(builder, trace_builder_define(builder, LAPSE_DEFINES_FIBER, "task"), job,
                       350, 360);
    trace_builder_zone(builder, trace_builder_define(builder, LAPSE_DEFINES_LANE, ""),
                       trace_builder_site(builder, "request"), 50, 500);
}

static void add_values(trace_builder *builder, lapse_id main) {
    static const int16_t corner[] = {-1, 2};
    lapse_id load = trace_builder_define(builder, LAPSE_DEFINES_PLOT, "load");
    lapse_id state = trace_builder_define(builder, LAPSE_DEFINES_PLOT, "state");
    EVENT(VALUE, 10, main, .subject = load, .flags = LAPSE_DOUBLE, .number = bits_of(1.5));
    EVENT(VALUE, 330, main, .subject = load, .flags = LAPSE_INT32, .number = (uint64_t)-3);
    EVENT(VALUE, 340, main, .subject = load, .flags = LAPSE_FLOAT, .number = bits_of(NAN));
    EVENT(VALUE, 350, main, .subject = state, .flags = LAPSE_STRING, .text = lp_text_of("idle"));
    EVENT(VALUE, 360, main, .subject = state, .flags = LAPSE_INT16 | LAPSE_VALUE_IS_ARRAY,
          .text = {(const char *)corner, sizeof corner});
}

static void add_locks_and_memory(trace_builder *builder, lapse_id main, lapse_id worker) {
    lapse_id queue = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "queue");
    EVENT(LOCK_OBTAIN, 310, main, .subject = queue, .number = 64);
    EVENT(LOCK_MARK, 311, main, .subject = trace_builder_site(builder, "push"), .number = 64);
    EVENT(LOCK_GIVE_UP, 315, worker, .subject = queue, .number = 64);
    EVENT(LOCK_WAIT, 320, worker, .subject = queue, .number = 64);
    EVENT(LOCK_RELEASE, 350, main, .subject = queue, .number = 64);
    EVENT(LOCK_OBTAIN, 350, worker, .subject = queue, .number = 64);
    EVENT(LOCK_RELEASE, 370, worker, .subject = queue, .number = 64);
    lapse_id pool = trace_builder_define(builder, LAPSE_DEFINES_MEMORY_POOL, "");
    EVENT(ALLOCATE, 330, main, .subject = pool, .number = 4096, .size = 100);
    EVENT(ALLOCATE, 340, main, .subject = pool, .number = 8192, .size = 50);
    EVENT(FREE, 380, worker, .subject = pool, .number = 4096);
}

lapse_trace *build_everything(void) {
    trace_builder *builder = trace_builder_create("everything.lapse");
    lp_encoder *encoder = trace_builder_encoder(builder);
    trace_builder_process(builder, "helper", 78);
    lapse_id other = trace_builder_thread(builder, "");
    lapse_id game = trace_builder_process(builder, "game", 77);
    lapse_id main = trace_builder_thread(builder, "Main");
    lapse_id worker = trace_builder_thread(builder, "worker");
    lp_encoder_define(encoder, &(lapse_definition){.kind = LAPSE_DEFINES_PROPERTY,
                                                   .parent = game,
                                                   .name = "start_unix_ns",
                                                   .detail = "5000",
                                                   .file = ""});
    lp_encoder_warn(encoder, "misnested", "Something was.", 3);
    add_zones(builder, main, worker, other);
    add_values(builder, main);
    add_locks_and_memory(builder, main, worker);

    lapse_id frames = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
    lapse_id update = trace_builder_site(builder, "update");
    EVENT(FRAME, 300, main, .subject = frames, .duration = 300, .flags = LAPSE_FRAME_IS_STARTUP);
    EVENT(FRAME, 600, main, .subject = frames, .duration = 300, .number = 1);
    EVENT(MESSAGE, 150, main, .text = lp_text_of("hello"), .flags = LAPSE_INFO,
          .zone_site = update);
    EVENT(MESSAGE, 500, main, .text = lp_text_of("late"), .flags = LAPSE_ERROR, .number = 255,
          .zone_site = update);
    EVENT(INSTANT, 510, main, .subject = trace_builder_site(builder, "tick"), .zone_site = update);
    EVENT(FLOW_BEGIN, 410, main, .number = 9);
    EVENT(FLOW_STEP, 420, worker, .number = 9);
    EVENT(FLOW_END, 430, worker, .number = 9);
    EVENT(STALL, 390, worker, .duration = 5);
    EVENT(GAP, 720, worker, .duration = 15, .number = 4, .size = 2);
    EVENT(EXIT, 730, worker, .duration = 0);
    EVENT(SUSPEND, 800, game, .duration = 0);
    EVENT(RESUME, 900, game, .duration = 0);
    EVENT(CRASH, 1000, main, .number = 11, .size = 16, .text = lp_text_of("update"));
    return trace_builder_finish(builder);
}

static void end_at_random(trace_builder *builder, lapse_id thread, int64_t now, uint64_t *seed) {
    char text[16];
    (void)snprintf(text, sizeof text, "z%u", random_below(seed, 8));
    lapse_zone_notes notes = {.text = lp_text_of(text), .value = now, .has_value = true};
    if (random_below(seed, 2))
        notes.name = notes.text;
    trace_builder_end_with(builder, thread, now, LP_STEP_END,
                           random_below(seed, 4) ? NULL : &notes);
}

lapse_trace *build_random(const char *path, uint64_t seed, unsigned steps) {
    static const char *const names[] = {"t0", "t1", "t2"}, *const sites[] = {"z0", "z1", "z2",
                                                                             "z3"};
    trace_builder *builder = trace_builder_create(path);
    trace_builder_set_block_steps(builder, steps / 40);
    for (size_t i = 0; i < 3; i++, steps /= 4) {
        lapse_id thread = trace_builder_thread(builder, names[i]);
        int64_t now = 0;
        unsigned depth = 0;
        for (unsigned step = 0; step < steps || depth; step++) {
            /* The two outermost zones last long. */
            if (step < steps &&
                (depth <= (step % 5000 ? 2U : 0U) || random_below(&seed, 16) > depth + 4)) {
                trace_builder_begin(builder, thread,
                                    trace_builder_site(builder, sites[random_below(&seed, 4)]),
                                    now);
                now += 1 + random_below(&seed, 9) - (depth <= 1);
                depth++;
            } else {
                end_at_random(builder, thread, now, &seed);
                now += random_below(&seed, 3);
                depth--;
            }
            if (random_below(&seed, 50) == 0)
                EVENT(MESSAGE, now, thread, .text = lp_text_of(sites[step % 4]),
                      .flags = LAPSE_INFO);
        }
    }
    return trace_builder_finish(builder);
}
