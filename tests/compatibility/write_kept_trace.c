/* write_kept_trace FILE: a small trace with every kind of definition, zone and event in model.h,
 * and enough blocks to have an index. `keep` runs it. */
#include "../support/trace_builder.h"
#include "format/jpeg.h"

#define TEXT(literal) ((lapse_text){literal, sizeof(literal) - 1})
#define DEFINE(what, ...) define(&(lapse_definition){.kind = LAPSE_DEFINES_##what, __VA_ARGS__})
#define AT(moment, on, what, ...)                                           \
    trace_builder_event(builder, &(lapse_event){.time = START + (moment),   \
                                                .track = (on),              \
                                                .type = LAPSE_EVENT_##what, \
                                                __VA_ARGS__})

/* Past 32 bits, as a real clock is. */
#define START INT64_C(5000000000000)

static trace_builder *builder;
static lapse_id process, main_thread, worker, update, job, frames;
static lapse_stack_id stack, bare_stack;

static lapse_id define(lapse_definition *definition) {
    definition->name = definition->name ? definition->name : "";
    definition->detail = definition->detail ? definition->detail : "";
    definition->file = definition->file ? definition->file : "";
    return lp_encoder_define(trace_builder_encoder(builder), definition);
}

static void write_process(void) {
    process = trace_builder_process(builder, "game", 4321);
    main_thread = trace_builder_thread(builder, "Main");
    worker =
        DEFINE(THREAD, .parent = process, .name = "Worker \xc3\xa9", .number = 4322, .line = 2);
    DEFINE(PROPERTY, .parent = process, .name = "host", .detail = "node17");
    DEFINE(PROPERTY, .parent = process, .name = "start_unix_ns", .detail = "1700000000000000000");
    DEFINE(SOURCE, .file = "game.c", .detail = "void update(void) {}\n");
    DEFINE(CODE, .name = "run", .file = "0a1b", .line = 12, .detail = "ret\n");
    update = DEFINE(SITE, .name = "update", .detail = "run", .file = "game.c", .line = 12,
                    .color = 0x4488cc);
    job = DEFINE(SITE, .name = "_Z3jobi", .detail = "_Z3jobi", .file = "/opt/game",
                 .flags = LAPSE_SITE_IS_AUTOMATIC);
    stack = trace_builder_stack(builder, "main:7;run:31;+clamp:5");
    bare_stack = trace_builder_stack(builder, "main:7;0x1234");
    lp_encoder_warn(trace_builder_encoder(builder), "misnested", "A zone ended too soon.", 3);
}

static void write_zones(void) {
    lapse_zone_notes notes = {.name = TEXT("job 7"),
                              .text = TEXT("two\nlines \xff"),
                              .value = -7,
                              .has_value = 1,
                              .color = 0x123456,
                              .stack = stack,
                              .begin_core = 1,
                              .end_core = 3};
    trace_builder_begin(builder, main_thread, update, START - 50);
    trace_builder_begin(builder, main_thread, job, START + 100);
    trace_builder_zone(builder, main_thread, job, START + 200, START + 300);
    trace_builder_end_with(builder, main_thread, START + 1000, LP_STEP_END, &notes);
    trace_builder_discard(builder, main_thread, job, START + 1100, START + 1130);
    trace_builder_begin(builder, main_thread, job, START + 1200);
    trace_builder_end_with(builder, main_thread, START + 2000, LP_STEP_END_REPAIRED, NULL);
    trace_builder_end(builder, main_thread, START + 2000);
    trace_builder_begin(builder, main_thread, update, START + 8000);
    trace_builder_end_with(builder, main_thread, START + 9000, LP_STEP_END_UNFINISHED, NULL);

    lapse_id fiber = DEFINE(FIBER, .parent = process, .name = "task", .line = 1);
    trace_builder_zone(builder, fiber, job, START + 400, START + 600);
    trace_builder_zone(builder, DEFINE(LANE, .parent = process), update, START, START + 7000);
    trace_builder_zone(builder, DEFINE(LANE, .parent = worker), job, START + 10, START + 20);

    trace_builder_set_block_steps(builder, 4);
    trace_builder_begin(builder, worker, update, START);
    for (int64_t i = 0; i < 80; i++)
        trace_builder_zone(builder, worker, job, START + i * 70, START + i * 70 + i * i % 61);
    trace_builder_end(builder, worker, START + 5900);
}

static void write_marks(void) {
    frames = DEFINE(FRAME_SET, .parent = process);
    AT(2000, main_thread, FRAME, .subject = frames, .duration = 2000,
       .flags = LAPSE_FRAME_IS_STARTUP);
    AT(3000, main_thread, FRAME, .subject = frames, .duration = 1000, .number = 1);
    AT(5500, main_thread, FRAME, .subject = frames, .duration = 2500, .number = 2);
    AT(700, worker, FRAME, .subject = DEFINE(FRAME_SET, .parent = process, .name = "audio"),
       .duration = 200);
    AT(150, main_thread, MESSAGE, .text = TEXT("no such asset"), .flags = LAPSE_ERROR,
       .number = 0xff0000, .zone_site = job, .stack = stack);
    AT(160, main_thread, INSTANT, .subject = update, .text = TEXT("miss"), .zone_site = job);
    AT(170, main_thread, FLOW_BEGIN, .number = UINT64_MAX, .zone_site = job);
    AT(180, worker, FLOW_STEP, .number = UINT64_MAX, .zone_site = update);
    AT(190, worker, FLOW_END, .number = UINT64_MAX, .zone_site = update);
}

static void write_values(void) {
    lapse_id heap = DEFINE(PLOT, .parent = process, .name = "heap", .color = 0x00ff00,
                           .number = LAPSE_PLOT_BYTES, .flags = LAPSE_PLOT_STEP | LAPSE_PLOT_FILL);
    const uint64_t one_and_a_half = UINT64_C(0x3ff8000000000000);
    for (uint32_t type = LAPSE_BOOL; type < LAPSE_STRING; type++)
        AT(100 + type, main_thread, VALUE, .subject = heap, .flags = type,
           .number = type >= LAPSE_FLOAT   ? one_and_a_half
                     : type == LAPSE_INT32 ? (uint64_t)-3
                                           : type + 1);
    lapse_id state = DEFINE(PLOT, .parent = process, .name = "state");
    AT(200, main_thread, VALUE, .subject = state, .flags = LAPSE_STRING, .text = TEXT("idle"));
    AT(210, main_thread, VALUE, .subject = state, .flags = LAPSE_INT16 | LAPSE_VALUE_IS_ARRAY,
       .text = TEXT("\xff\xff\x02\x00"));
}

static void write_locks(void) {
    lapse_id queue = DEFINE(LOCK, .parent = process, .name = "queue", .file = "game.c", .line = 3);
    AT(310, main_thread, LOCK_OBTAIN, .subject = queue, .number = 64, .zone_site = job);
    AT(311, main_thread, LOCK_MARK, .subject = update, .number = 64);
    AT(315, worker, LOCK_GIVE_UP, .subject = queue, .number = 64);
    AT(320, worker, LOCK_WAIT, .subject = queue, .number = 64, .flags = LAPSE_LOCK_SHARED);
    AT(350, main_thread, LOCK_RELEASE, .subject = queue, .number = 64);
    AT(350, worker, LOCK_OBTAIN, .subject = queue, .number = 64,
       .flags = LAPSE_LOCK_SHARED | LAPSE_LOCK_LATE_RELEASE);
    AT(390, worker, LOCK_RELEASE, .subject = queue, .number = 64, .flags = LAPSE_LOCK_SHARED);
}

static void write_memory(void) {
    lapse_id heap = DEFINE(MEMORY_POOL, .parent = process);
    lapse_id arena = DEFINE(MEMORY_POOL, .parent = process, .name = "arena");
    const uint64_t address = UINT64_C(0x7f0012345000);
    AT(400, main_thread, ALLOCATE, .subject = heap, .number = address, .size = 100, .stack = stack);
    AT(410, main_thread, ALLOCATE, .subject = arena, .number = 4096, .size = 50);
    AT(420, worker, FREE, .subject = heap, .number = address, .stack = bare_stack);
    AT(430, main_thread, FREE_ALL, .subject = arena);
    AT(8100, main_thread, ALLOCATE, .subject = heap, .number = address, .size = 24,
       .zone_site = update);
}

/* A dense block, with each way to give an address. */
static void write_recorded_heap(void) {
    static const struct {
        uint64_t address, size; /* a free has none */
    } calls[] = {{0x1000, 24}, {0x1020, 40}, {0x9003, 7}, {0x1020, 0},  {0x1000, 0}, {0x1020, 33},
                 {0x1050, 90}, {0x500, 0},   {0x1000, 0}, {0x500, 800}, {0x9003, 0}};
    lapse_id heap = DEFINE(MEMORY_POOL, .parent = process, .name = "heap");
    for (int i = 0; i < (int)(sizeof calls / sizeof *calls); i++)
        if (calls[i].size)
            AT(8200 + i / 3, worker, ALLOCATE, .subject = heap, .number = calls[i].address,
               .size = calls[i].size, .stack = i % 2 ? stack : bare_stack,
               .flags = LAPSE_MEMORY_IS_AUTOMATIC);
        else
            AT(8200 + i / 3, worker, FREE, .subject = heap, .number = calls[i].address,
               .flags = LAPSE_MEMORY_IS_AUTOMATIC);
}

static void write_samples_and_switches(void) {
    lapse_id module =
        DEFINE(MODULE, .name = "libz.so.1", .file = "/lib/libz.so.1", .detail = "0a1b");
    AT(5, process, MODULE, .subject = module, .number = UINT64_C(0x7f0000000000));
    AT(250, main_thread, SAMPLE, .stack = stack, .core = 1, .number = 100);
    AT(350, main_thread, SAMPLE, .stack = stack, .core = 1, .number = 100);
    AT(360, worker, SAMPLE, .stack = bare_stack, .core = 2, .number = 100);
    AT(460, process, SAMPLES_LOST, .number = 2);
    AT(0, process, SWITCHES_BEGIN, .flags = 0);
    AT(500, main_thread, SWITCH_OUT, .core = 1,
       .flags = LAPSE_SWITCH_PREEMPTED | LAPSE_SWITCH_HAS_NEXT, .number = 78, .size = 77,
       .text = TEXT("cron"));
    AT(600, main_thread, SWITCH_IN, .core = 3);
    AT(650, worker, SWITCH_OUT, .core = 2, .flags = LAPSE_SWITCH_BLOCKED);
    AT(680, worker, SWITCH_IN, .core = 2);
    AT(4000, process, SWITCHES_LOST, .number = 4, .duration = 300);
    AT(5000, process, SWITCHES_END, .flags = 0);
}

static void write_waits(void) {
    AT(660, worker, WAIT, .flags = LAPSE_WAIT_MUTEX, .stack = stack, .text = TEXT("futex"),
       .number = 64, .size = 4321);
    AT(670, worker, WAKE_UP, .number = 4321, .size = 4321, .text = TEXT("game"));
    AT(700, worker, CONDITION_WAIT, .number = 128, .zone_site = job);
    AT(710, main_thread, CONDITION_NOTIFY, .number = 128, .flags = LAPSE_CONDITION_ALL);
    AT(720, worker, CONDITION_RETURN, .number = 128, .zone_site = job);
}

static void write_counts(void) {
    AT(730, worker, COUNT, .flags = LAPSE_COUNTER_PAGE_FAULTS, .stack = stack, .number = 1);
    AT(740, worker, COUNT, .flags = LAPSE_COUNTER_CYCLES, .stack = stack, .number = 3000,
       .size = 1000);
    AT(750, process, COUNTS_LOST, .flags = LAPSE_COUNTER_PAGE_FAULTS, .number = 5);
    DEFINE(PROPERTY, .parent = process, .name = "counters",
           .detail = "page-faults, major-faults, cycles, instructions, cache-references, "
                     "cache-misses, branches, branch-misses");
}

static void write_gpu_and_image(void) {
    lapse_id queue =
        DEFINE(FIBER, .parent = process, .name = "graphics", .flags = LAPSE_FIBER_IS_QUEUE);
    lapse_id shadows = DEFINE(SITE, .name = "shadows", .flags = LAPSE_SITE_IS_GPU);
    trace_builder_zone(builder, queue, shadows, START + 800, START + 900);
    AT(800, queue, GPU_ZONE, .subject = shadows, .size = 100, .duration = 30, .flags = 5,
       .number = 77);
    lp_buffer file = {0};
    lp_encode_jpeg(&file, &(lp_pixels){(const uint8_t *)"red?blu?", 2, 1, false}, 10);
    AT(950, process, FRAME_IMAGE, .subject = frames, .size = 2 << 16 | 1,
       .text = {(const char *)file.bytes, file.size});
    lp_buffer_free(&file);
}

static void write_states(void) {
    AT(0, process, ATTACH, .flags = 0);
    AT(5700, worker, STALL, .duration = 40);
    AT(6000, worker, GAP, .duration = 80, .number = 4, .size = 2);
    AT(6100, worker, EXIT, .flags = 0);
    AT(7200, process, SUSPEND, .flags = 0);
    AT(7900, process, RESUME, .flags = 0);
    AT(9000, main_thread, CRASH, .number = 11, .size = 16, .text = TEXT("update"), .stack = stack);
}

int main(int count, char **arguments) {
    builder =
        trace_builder_create_as(arguments[count - 1], &(lp_file_identity){.start_time = START});
    write_process();
    write_zones();
    write_marks();
    write_values();
    trace_builder_flush(builder);
    write_locks();
    write_memory();
    write_recorded_heap();
    write_samples_and_switches();
    write_waits();
    write_counts();
    write_gpu_and_image();
    write_states();
    trace_builder_close(builder, true);
    return 0;
}
