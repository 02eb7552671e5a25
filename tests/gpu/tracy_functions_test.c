/* Tracy's C functions for GPU zones and frame images, with timestamps of our own making. */
#include "devices.h"

#include <tracy/TracyC.h>

#define MS 1000000LL
#define GPU(call, data, ...) \
    ___tracy_emit_gpu_##call((struct ___tracy_gpu_##data##_data){__VA_ARGS__})

static int64_t zero;

/* A tick is 4 ns. */
static int64_t counter_at(int64_t time) {
    return 5000000000 + time / 4;
}

static int64_t now(void) {
    return lapse_now() - zero;
}

static void open_context(void) {
    zero = lapse_now();
    GPU(new_context, new_context, counter_at(0), 4, 7, 0, 2);
}

static void begin(const char *name, uint16_t query) {
    const struct ___tracy_source_location_data location = {name, "draw", "draw.c", 1, 0};
    GPU(zone_begin, zone_begin, (uintptr_t)&location, query, 7);
}

static void end(uint16_t query) {
    GPU(zone_end_serial, zone_end, query, 7);
}

static void answer(uint16_t query, int64_t time) {
    GPU(time, time, counter_at(time), query, 7);
}

static void begin_elsewhere(void) {
    begin("of another thread", 8);
}

PROGRAM(nests) {
    open_context();
    GPU(context_name, context_name, 7, "graphics and more", 8);
    begin("frame", 65535);
    GPU(zone_begin_alloc_callstack_serial, zone_begin_callstack,
        ___tracy_alloc_srcloc_name(1, "a.c", 3, "f", 1, "shadows", 7, 0), 4, 0, 7);
    run_on_thread(begin_elsewhere);
    end(1);
    end(2);
    end(9);
    pass(MS);
    answer(2, 9000);
    answer(1, 6000);
    answer(65535, 2000);
    answer(0, 4000);
    answer(8, 10000);
    answer(9, 11000);
}

TEST(zones_nest_by_thread_and_get_their_times_in_any_order) {
    record(IN_RECORDER, MANUAL, "nests");
    expect("select thread, name, depth, start_ns, duration_ns from zones order by start_ns",
           "graphics,frame,0,2000,7000 | graphics,shadows,1,4000,2000 | graphics,of another "
           "thread,0,10000,1000");
    expect_no_warnings();
}

PROGRAM(reuses_queries) {
    open_context();
    for (int i = 0; i < 100000; i++) {
        begin("never answered", (uint16_t)(2 * i));
        end((uint16_t)(2 * i + 1));
    }
    for (int i = 0; i < 3; i++) {
        begin("answered", 0);
        end(1);
        pass(MS);
        answer(0, now() - 3000);
        answer(1, now() - 1000);
        answer(1, now());
    }
    end(4);
    GPU(time, time, 0, 0, 8);
}

TEST(queries_may_be_reused_or_never_answered) {
    record(IN_RECORDER, MANUAL, "reuses_queries");
    expect("select name, count(*), max(duration_ns) from gpu_zones group by 1", "answered,3,2000");
    expect(WARNINGS, "gpu_zones_lost,100000 | unknown_id,1 | unmatched_end,1");
}

/* The counter gains a millisecond in ten seconds. */
PROGRAM(drifts) {
    open_context();
    for (int second = 1; second <= 100; second++) {
        pass(1000 * MS);
        if (second % 2)
            GPU(calibration, calibration, counter_at(now() + now() / 10000), 1000 * MS, 7);
        else
            GPU(time_sync, time_sync, counter_at(now() + now() / 10000), 7);
    }
    begin("late", 0);
    end(1);
    const int64_t submitted = now() + now() / 10000;
    pass(50 * MS);
    answer(0, submitted + 2 * MS);
    answer(1, submitted + 3 * MS);
}

TEST(calibrations_take_out_the_drift) {
    record(IN_RECORDER, MANUAL, "drifts");
    expect("select abs(delay_ns - 1999800) < 100, abs(duration_ns - 999900) < 10 from gpu_zones",
           "1,1");
    expect_no_warnings();
}

/* As wgpu-profiler does, two frames after the work. */
PROGRAM(announces_with_hindsight) {
    open_context();
    pass(32 * MS);
    for (int frame = 0; frame < 3; frame++) {
        const int64_t began = frame * 16 * MS + MS;
        begin("frame", 0);
        answer(0, began);
        begin("pass", 1);
        answer(1, began + MS);
        end(2);
        answer(2, began + MS + 4000);
        /* Being preempted changes nothing. */
        pass(frame * MS);
        end(3);
        answer(3, began + 9 * MS);
        pass((16 - frame) * MS);
    }
}

TEST(zones_that_are_announced_after_they_ran_keep_their_times) {
    record(IN_RECORDER, MANUAL, "announces_with_hindsight");
    expect("select name, depth, start_ns / 1000, duration_ns / 1000 from zones order by start_ns",
           "frame,0,1000,9000 | pass,1,2000,4 | frame,0,17000,9000 | pass,1,18000,4 | "
           "frame,0,33000,9000 | pass,1,34000,4");
    expect("select count(*) from flow_events where kind = 'end'", "0");
    expect_no_warnings();
}

PROGRAM(sends_images) {
    unsigned char pixels[2][16][16][4] = {0};
    memset(pixels[0][0], 255, sizeof pixels[0] / 2);
    memset(pixels[1][8], 255, sizeof pixels[0] / 2);
    TracyCFrameMark;
    TracyCFrameImage(pixels[0], 16, 16, 0, 0);
    for (int i = 0; i < 3; i++) {
        pass(MS);
        TracyCFrameMark;
    }
    TracyCFrameImage(pixels[1], 16, 16, 2, 1);
    TracyCFrameImage(pixels[1], 16, 16, 1, 0);
    TracyCFrameImage(NULL, 16, 16, 0, 1);
}

TEST(images_have_their_frames_and_may_be_flipped) {
    record(IN_RECORDER, MANUAL, "sends_images");
    expect("select frame, jpeg = first_value(jpeg) over (order by frame) from frame_images",
           "1,1 | 2,1 | 3,0");
    expect(WARNINGS, "frame_image_refused,1");
}
