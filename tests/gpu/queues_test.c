/* GPU queues, on a made-up device whose every timestamp is known. */
#include "client/scenario.h"

#include <lapse/gpu.h>

#define US 1000LL
#define MS 1000000LL
#define SECOND 1000000000LL

static struct {
    lapse_id queue;
    int64_t zero, counter_zero; /* of the program, and when the counter read `offset` */
    uint64_t offset, mask;
    double drift;
} device;

static int64_t now(void) {
    return lapse_now() - device.zero;
}

/* It claims 2 ns a tick. */
static uint64_t counter_at(int64_t time) {
    double ticks = (double)(time - device.counter_zero) * (1 + device.drift) / 2;
    return (device.offset + (uint64_t)ticks) & device.mask;
}

static void calibrate(void) {
    lapse_gpu_calibrate(device.queue, counter_at(now()), lapse_now(), lapse_now());
}

static void open_uncalibrated_device(unsigned bits) {
    device.zero = lapse_now();
    device.offset = 123456789;
    device.mask = UINT64_MAX >> (64 - bits);
    device.queue = lapse_gpu_queue_define("graphics", 2, bits);
}

static void open_device(unsigned bits) {
    open_uncalibrated_device(bits);
    calibrate();
}

static lapse_gpu_zone submit(const char *name, lapse_gpu_zone parent) {
    return lapse_gpu_submit(device.queue, lapse_site_define(&(lapse_site){.name = name}), NULL,
                            parent);
}

static void report(lapse_gpu_zone zone, int64_t begin, int64_t end) {
    lapse_gpu_ended(zone, counter_at(end));
    lapse_gpu_began(zone, counter_at(begin));
}

/* It starts after 1 ms and takes 2. */
static void run_pass(const char *name) {
    int64_t submitted = now();
    lapse_gpu_zone zone = submit(name, 0);
    pass(10 * MS);
    report(zone, submitted + MS, submitted + 3 * MS);
}

#define TIMES \
    "select name, start_ns, duration_ns from gpu_zones order by start_ns, duration_ns desc"
#define DELAYS "select name, delay_ns, duration_ns from gpu_zones order by start_ns"
#define WARNINGS "select kind, sum(count) from warnings group by 1"

PROGRAM(nests) {
    open_device(64);
    pass(1000);
    LAPSE_ZONE("draw");
    lapse_gpu_zone frame = submit("frame", 0), shadows = submit("shadows", frame);
    LAPSE_SITE(site, "material");
    lapse_gpu_zone water = lapse_gpu_submit(device.queue, &site, "water", frame);
    pass(MS);
    report(water, 7000, 9000);
    report(frame, 3000, 9000);
    report(shadows, 3000, 5000);
}

TEST(zones_get_their_times_in_any_order_and_are_zones_everywhere) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "nests");
        expect("select name, queue, start_ns, duration_ns, submitted_ns, error_ns from gpu_zones",
               "frame,graphics,3000,6000,1000,3 | shadows,graphics,3000,2000,1000,3 | "
               "water,graphics,7000,2000,1000,7");
        expect("select name, depth, self_ns from zones where thread = 'graphics' order by 1",
               "frame,0,2000 | shadows,1,2000 | water,1,2000");
        expect("select distinct f.zone, f.thread from gpu_zones g join flow_events f using (flow) "
               "where f.kind = 'begin'",
               "draw,main");
        expect("select kind from threads where name = 'graphics'", "queue");
        expect_no_warnings();
    }
    static process tool;
    assert_int_equal(process_run(&tool, LAPSE_PROGRAM " stats " TRACE), 0);
    assert_contains(tool.output, "shadows (GPU)");
    assert_int_equal(process_run(&tool, LAPSE_PROGRAM " cut " TRACE " --from 6us -o cut.lapse"), 0);
    expect_in("cut.lapse", "select name, queue, delay_ns from gpu_zones", "water,graphics,6000");
    assert_int_equal(process_run(&tool, LAPSE_PROGRAM " merge " TRACE " -o merged.lapse"), 0);
    expect_in("merged.lapse", DELAYS, "frame,2000,6000 | shadows,2000,2000 | water,6000,2000");
    assert_int_equal(process_run(&tool, CSVEXPORT " -g -f shadows " TRACE), 0);
    assert_string_equal(strchr(tool.output, '\n'), "\nshadows,,3000,2000\n");
    assert_int_equal(process_run(&tool, CSVEXPORT " " TRACE), 0);
    assert_null(strstr(tool.output, "shadows"));
    assert_int_equal(
        process_run(&tool, LAPSE_PROGRAM " export " TRACE " --to chrome -o trace.json"), 0);
    expect_in("trace.json",
              "select name, duration_ns from zones where thread = 'graphics' order by 1",
              "frame,6000 | shadows,2000 | water,2000");
}

PROGRAM(overlaps) {
    open_device(64);
    lapse_gpu_zone first = submit("first", 0), second = submit("second", 0);
    lapse_gpu_zone third = submit("third", 0), outlasting = submit("outlasting", third);
    pass(MS);
    report(second, 1000, 5000);
    REQUIRE(lapse_flush() == 0);
    report(outlasting, 10000, 14000);
    report(third, 9000, 12000);
    report(first, 2000, 8000);
}

TEST(zones_that_overlap_go_on_lanes_and_keep_their_times) {
    record(IN_RECORDER, MANUAL, "overlaps");
    expect("select z.name, start_ns, duration_ns, t.kind from zones z join threads t on "
           "t.id = thread_id order by 2",
           "second,1000,4000,queue | first,2000,6000,lane | third,9000,3000,queue | "
           "outlasting,10000,4000,lane");
    expect_no_warnings();
}

/* 50 parts in a million is 30 ms in these ten minutes. */
PROGRAM(drifts) {
    device.drift = 50e-6;
    open_device(64);
    for (int i = 0; i < 600; i++) {
        pass(SECOND - 10 * MS);
        run_pass("pass");
        calibrate();
    }
}

TEST(a_clock_that_drifts_is_followed_within_the_stated_error) {
    record(IN_RECORDER, MANUAL, "drifts");
    expect("select count(*), sum(abs(delay_ns - 1000000) > error_ns) from gpu_zones", "600,0");
    expect("select max(abs(delay_ns - 1000000)) < 10, max(abs(duration_ns - 2000000)) < 10, "
           "max(error_ns) < 10000 from gpu_zones where start_ns > 2e9",
           "1,1,1");
    expect_no_warnings();
}

PROGRAM(drifts_uncalibrated) {
    device.drift = -200e-6;
    open_uncalibrated_device(64);
    for (int i = 0; i < 600; i++) {
        run_pass("pass");
        pass(SECOND);
    }
}

TEST(without_calibration_no_work_is_shown_before_it_was_submitted) {
    record(IN_RECORDER, MANUAL, "drifts_uncalibrated");
    expect("select count(*), sum(abs(delay_ns - 1000000) > error_ns), "
           "sum(start_ns < (select time_ns from flow_events f where f.flow = g.flow and "
           "kind = 'begin')) from gpu_zones g",
           "600,0,0");
    expect_no_warnings();
}

/* The counter wraps every 134 ms. */
PROGRAM(wraps) {
    open_device(26);
    for (int i = 0; i < 100; i++)
        run_pass("before");
    lapse_suspend();
    pass(20 * SECOND);
    run_pass("unrecorded");
    lapse_resume();
    for (int i = 0; i < 100; i++)
        run_pass("after");
}

TEST(a_short_counter_may_wrap_also_while_nothing_is_recorded) {
    record(IN_RECORDER, MANUAL, "wraps");
    expect("select name, delay_ns, duration_ns, count(*) from gpu_zones group by 1, 2, 3",
           "after,1000000,2000000,100 | before,1000000,2000000,100");
    expect_no_warnings();
}

static void reset_counter(void) {
    device.offset = 0;
    device.counter_zero = now();
}

PROGRAM(resets) {
    open_device(64);
    run_pass("before");
    int64_t submitted = now();
    lapse_gpu_zone late = submit("collected late", 0);
    uint64_t readings[] = {counter_at(submitted + MS), counter_at(submitted + 3 * MS)};
    pass(10 * MS);
    reset_counter();
    calibrate();
    lapse_gpu_began(late, readings[0]);
    lapse_gpu_ended(late, readings[1]);
    run_pass("after");

    lapse_gpu_zone doomed = submit("doomed", 0);
    lapse_gpu_disjoint(device.queue);
    reset_counter();
    report(doomed, now(), now());
    calibrate();
    run_pass("recovered");

    reset_counter();
    run_pass("unannounced");
}

TEST(a_counter_may_be_reset_or_disjoint) {
    record(IN_RECORDER, MANUAL, "resets");
    expect(DELAYS, "before,1000000,2000000 | collected late,1000000,2000000 | "
                   "after,1000000,2000000 | recovered,1000000,2000000 | unannounced,0,2000000");
    expect("select error_ns >= 1000000 from gpu_zones where name = 'unannounced'", "1");
    expect(WARNINGS, "gpu_clock_jumped,2 | gpu_zones_lost,1");
}

PROGRAM(never_collects) {
    open_device(64);
    for (int i = 0; i < 200000; i++)
        submit("forgotten", 0);
    lapse_gpu_cancel(submit("never ran", 0));
    lapse_gpu_lose(submit("lost", 0));
    lapse_gpu_zone twice = submit("reported twice", 0), senseless = submit("senseless", 0);
    pass(MS);
    report(twice, 1000, 2000);
    report(twice, 3000, 4000);
    report(senseless, 1000, 100 * SECOND);
    run_pass("collected");
}

TEST(zones_without_timestamps_are_counted_and_hold_nothing_up) {
    record(IN_RECORDER, MANUAL, "never_collects");
    expect(TIMES, "reported twice,1000,1000 | collected,2000000,2000000");
    expect(WARNINGS, "gpu_zones_lost,200002");
}

PROGRAM(has_no_timestamps) {
    device.queue = lapse_gpu_queue_define("transfer", 1, 0);
    calibrate();
    run_pass("copy");
    make_zones(1);
}

TEST(a_driver_without_timestamps_gives_a_warning) {
    record(IN_RECORDER, MANUAL, "has_no_timestamps");
    expect("select name from zones", "good");
    expect(WARNINGS, "gpu_no_timestamps,1");
}

PROGRAM(has_three_levels) {
    open_device(64);
    lapse_gpu_zone frame = submit("frame", 0), scene = submit("scene", frame);
    lapse_gpu_zone mesh = submit("mesh", scene);
    pass(MS);
    report(frame, 1000, 9000);
    report(scene, 2000, 8000);
    report(mesh, 3000, 4000);
}

TEST(statuses_and_thresholds_apply) {
#define TREE "select name, depth from zones order by start_ns"
    record(IN_RECORDER, MANUAL " LAPSE_STATUS=scene=off", "has_three_levels");
    expect(TREE, "frame,0 | mesh,1");
    record(IN_RECORDER, MANUAL " LAPSE_STATUS=scene=on-without-children", "has_three_levels");
    expect(TREE, "frame,0 | scene,1");
    record(IN_RECORDER, MANUAL " LAPSE_MIN_DURATION=scene=7us", "has_three_levels");
    expect(TREE, "frame,0");
    expect("select name from gpu_zones", "frame");
    expect_no_warnings();
}

PROGRAM(starts_late) {
    open_device(64);
    lapse_gpu_queue_name(device.queue, "compute");
    run_pass("early");
    REQUIRE(lapse_start(TRACE, 0) == 0);
    run_pass("late");
}

TEST(a_late_recording_has_the_queue_s_name_and_calibration) {
    run_alone(MANUAL, "starts_late");
    expect("select name, queue, delay_ns from gpu_zones", "late,compute,1000000");
    expect_no_warnings();
}

PROGRAM(takes_snapshot) {
    open_device(64);
    for (int i = 0; i < 3; i++)
        run_pass("pass");
    lapse_gpu_queue_name(device.queue, "renamed");
    REQUIRE(lapse_snapshot("snapshot.lapse") == 0);
}

TEST(the_flight_recorder_keeps_gpu_zones) {
    run_alone(MANUAL " LAPSE_FLIGHT=1M", "takes_snapshot");
    expect_in("snapshot.lapse", "select queue, delay_ns, count(*) from gpu_zones group by 1, 2",
              "renamed,1000000,3");
}

static void submit_and_report(int index) {
    (void)index;
    for (int i = 0; i < 2000; i++) {
        lapse_gpu_zone zone = submit("job", 0);
        lapse_gpu_began(zone, (uint64_t)lapse_now());
        lapse_gpu_ended(zone, (uint64_t)lapse_now());
    }
}

PROGRAM(shares_a_queue) {
    device.queue = lapse_gpu_queue_define("shared", 1, 64);
    int64_t time = lapse_now();
    lapse_gpu_calibrate(device.queue, (uint64_t)time, time, time);
    run_on_threads(4, submit_and_report);
}

TEST(threads_share_a_queue_on_the_real_clock) {
    FOR_EACH_HOST(where) {
        record(where, "", "shares_a_queue");
        expect("select count(*), (select count(*) from zones) from gpu_zones", "8000,8000");
        expect_no_warnings();
    }
}
