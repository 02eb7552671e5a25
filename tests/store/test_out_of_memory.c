/* Each allocation fails in turn. The linker sends them all through the wrappers here. */
#include "checks.h"
#include "files.h"

#include <errno.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

/* How many more succeed before one fails; negative once it has, or if none is to. */
static long allocations_left = -1;

static bool fails_now(void) {
    if (allocations_left-- != 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *__wrap_malloc(size_t size) {
    return fails_now() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails_now() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return fails_now() ? NULL : __real_realloc(memory, size);
}

/* True if one did fail. */
static bool stop_failing(void) {
    bool failed = allocations_left < 0;
    allocations_left = -1;
    return failed;
}

enum {
    BLOCKS = 10,
    ZONES_PER_BLOCK = 300
};

static void record(lp_encoder *encoder, lapse_id thread, lapse_id site) {
    uint32_t steps[2 * ZONES_PER_BLOCK];
    int64_t times[2 * ZONES_PER_BLOCK], time = 0;
    lp_open_zones open = {0};
    for (int block = 0; block < BLOCKS; block++) {
        for (size_t i = 0; i < 2 * ZONES_PER_BLOCK; i++) {
            steps[i] = i % 4 < 2 ? site : LP_STEP_END;
            times[i] = time += (int64_t)(i * i % 301);
        }
        lp_encoder_zones(
            encoder,
            &(lp_steps){.track = thread,
                        .steps = steps,
                        .times = times,
                        .count = 2 * ZONES_PER_BLOCK,
                        .notes = &(lp_step_notes){.step = 2, .notes.name = {"name", 4}},
                        .note_count = 1},
            &open, NULL, NULL);
        lp_encoder_event(encoder, &(lapse_event){.type = LAPSE_EVENT_MESSAGE,
                                                 .track = thread,
                                                 .time = time,
                                                 .text = {"text", 4}});
        lp_encoder_warn(encoder, "kind", "text", 1);
    }
    lp_encoder_flush(encoder);
    free(open.zones);
}

TEST(kept_and_lost_add_up_whichever_allocation_fails_in_writing) {
    lp_buffer file = {0};
    assert_non_null(lp_buffer_room(&file, 1 << 20));
    long successes = 0;
    for (bool failed = true; failed; successes++) {
        lp_buffer_clear(&file);
        lp_writer *writer = lp_writer_create(&(lp_file_identity){0}, write_to_buffer, &file);
        lp_writer_set_intervals(writer, 1000, 1);
        lp_encoder *encoder = lp_encoder_create(lp_writer_append, writer);
        lapse_id thread =
            lp_encoder_define(encoder, &(lapse_definition){.kind = LAPSE_DEFINES_THREAD});
        lapse_id site = lp_encoder_define(encoder, &(lapse_definition){.kind = LAPSE_DEFINES_SITE});
        allocations_left = successes;
        record(encoder, thread, site);
        lp_encoder_destroy(encoder);
        assert_int_equal(lp_writer_close(writer, true), 0);
        failed = stop_failing();

        write_bytes("short.lapse", file.bytes, file.size);
        lapse_trace *trace = open_store("short.lapse", LP_OPEN_LAZILY);
        const lapse_trace_info *info = lapse_trace_get_info(trace);
        assert_int_equal(check_answers_agree(trace) + info->lost_zones, BLOCKS * ZONES_PER_BLOCK);
        assert_int_equal(
            lapse_trace_count_events(trace, 0, LAPSE_EVENT_MESSAGE) + info->lost_events, BLOCKS);
        assert_true(info->complete);
        lapse_trace_close(trace);
    }
    assert_true(successes > 50);
    lp_buffer_free(&file);
}

TEST(reading_never_blames_the_file_whichever_allocation_fails) {
    model truth = write_model("model.lapse", (model_plan){1, 250, 3, 10, 0});
    long successes = 0;
    for (bool failed = true; failed; successes++) {
        lapse_error error;
        allocations_left = successes;
        lapse_trace *trace =
            lp_store_open("model.lapse", successes % 2 ? LP_OPEN_LAZILY : 0, &error);
        if (trace)
            read_everything(trace, 10, INT64_MAX);
        failed = stop_failing();
        assert_true(!trace ||
                    !(find_warning(trace, "damaged") || find_warning(trace, "incomplete")));
        lapse_trace_close(trace);
        if (!trace)
            assert_contains(error.text, "memory");
    }
    assert_true(successes > 100);
    free_model(&truth);
}
