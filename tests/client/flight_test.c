/* The flight recorder and what triggers its snapshots. */
#include "scenario.h"
#include "support/commands.h"

#include <sys/stat.h>

static pthread_barrier_t parked;

static void *park_in_a_zone(void *unused) {
    lapse_thread_name("parked");
    LAPSE_ZONE("waiting");
    pthread_barrier_wait(&parked);
    pthread_barrier_wait(&parked);
    return unused;
}

PROGRAM(long_flight) {
    pthread_t thread;
    pthread_barrier_init(&parked, NULL, 2);
    pthread_create(&thread, NULL, park_in_a_zone, NULL);
    pthread_barrier_wait(&parked);
    LAPSE_ZONE("run");
    uint64_t noise = 1;
    for (int i = 0; i < 200000; i++) {
        LAPSE_ZONE_AS(z, "step");
        lapse_zone_value(z, i);
        pass((int64_t)((noise = noise * 6364136223846793005u + 1) >> 50));
        if (i % 5000 == 0)
            lapse_flush();
    }
    LAPSE_ZONE_IF_SLOWER("held", 1000);
    make_zones(2);
    REQUIRE(lapse_snapshot("first.lapse") == 0 && lapse_last_record_count() > 1000);
    REQUIRE(lapse_snapshot("no/such/folder") == ENOENT);
    LAPSE_MESSAGE("afterwards");
    REQUIRE(lapse_snapshot("second.lapse") == 0);
    pthread_barrier_wait(&parked);
    pthread_join(thread, NULL);
}

static void expect_latest_data(void) {
    struct stat file;
    assert_int_equal(stat("first.lapse", &file), 0);
    assert_in_range(file.st_size, 64 << 10, 300 << 10);
    assert_true(reported("info first.lapse", "complete"));
    expect_in("first.lapse",
              "select max(value), min(value) > 50000, count(*) = max(value) - min(value) + 1, "
              "min(depth) from zones where name = 'step'",
              "199999,1,1,1");
    expect_in("first.lapse", "select name, start_ns < 0 from zones where unfinished order by 1",
              "held,0 | run,1 | waiting,1");
    expect_in("first.lapse", "select count(*) from zones where parent = 'held'", "2");
    expect_in("first.lapse", "select count(*) from messages", "0");
    expect_in("second.lapse", "select text from messages", "afterwards");
}

TEST(a_snapshot_has_the_latest_data_and_the_zones_that_were_open) {
    run_alone(MANUAL " LAPSE_FLIGHT=256K", "long_flight");
    expect_latest_data();
}

TEST(snapshots_change_nothing_in_the_recording_beside_them) {
    record(IN_RECORDER, MANUAL " LAPSE_FLIGHT=256K", "long_flight");
    expect_latest_data();
    expect("select count(*), sum(unfinished) from zones", "200002,0");
}

static void frame(int64_t ms) {
    {
        LAPSE_ZONE("update");
        pass(ms * 1000000);
    }
    LAPSE_FRAME();
    lapse_flush();
}

PROGRAM(hitches) {
    frame(500);
    frame(500);
    frame(10);
    lapse_ignore_budgets(1);
    frame(500);
    lapse_ignore_budgets(0);
    for (int hitch = 1; hitch <= 3; hitch++) {
        frame(40 + hitch);
        for (int i = 0; i < 5; i++)
            frame(10);
        if (hitch < 3)
            await_file(hitch == 1 ? "hitch-1.lapse" : "hitch-2.lapse");
        for (int i = 0; i < 5; i++)
            frame(10);
    }
}

static void expect_two_hitches(const char *budget, const char *told) {
    char variables[256];
    snprintf(variables, sizeof variables,
             MANUAL " LAPSE_FLIGHT=1M LAPSE_SNAPSHOT_PATH=hitch.lapse LAPSE_SKIP_FRAMES=2 "
                    "LAPSE_SNAPSHOT_AFTER=50ms LAPSE_SNAPSHOT_MAX=2 %s",
             budget);
    run_alone(variables, "hitches");
    assert_contains(recorded.error, told);
    expect_in("hitch-1.lapse", "select count(*), max(end_ns) from zones where not unfinished",
              "10,1601000000");
    expect_in("hitch-2.lapse", "select count(*) from frames where duration_ns = 42000000", "1");
    assert_false(file_exists("hitch-3.lapse"));
}

TEST(a_slow_frame_triggers_a_snapshot_with_time_after_it) {
    expect_two_hitches("LAPSE_FRAME_BUDGET=33ms", "frame 4 took 41000 us; wrote ");
}

TEST(so_does_a_slow_zone) {
    expect_two_hitches("LAPSE_ZONE_BUDGET=upd*=33ms", "zone 'update' took 41000 us; wrote ");
}

PROGRAM(awaits_signal) {
    make_zones(3);
    announce("ready");
    await_file("done");
}

TEST(a_signal_takes_a_snapshot) {
    FOR_EACH_HOST(where) {
        start_recording(where, "LAPSE_FLIGHT=1M LAPSE_SNAPSHOT_SIGNAL=SIGUSR2", "awaits_signal");
        process_await(&recorded, "ready");
        kill(recorded.pid, SIGUSR2);
        process_await(&recorded, "a snapshot was asked for; wrote ");
        fclose(fopen("done", "w"));
        assert_int_equal(process_wait(&recorded), 0);
        remove("done");
        expect_in(where == IN_RECORDER ? "snapshot-1.lapse" : "snapshot-2.lapse",
                  "select count(*) from zones", "3");
    }
}

PROGRAM(aborts_in_flight) {
    REQUIRE(lapse_start_flight_recorder(1 << 20) == 0);
    LAPSE_ZONE("doomed");
    make_zones(4);
    abort();
}

TEST(a_crash_takes_a_snapshot) {
    expect_exit(128 + SIGABRT, "%s aborts_in_flight", self);
    expect_in("snapshot-1.lapse", "select count(*), sum(unfinished) from zones", "5,1");
    expect_in("snapshot-1.lapse", "select signal, text from state_events where kind = 'crash'",
              "6,doomed");
}
