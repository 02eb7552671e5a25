/* Times that no entry states: how long something that is still open has lasted. */
#include "scenario.h"
#include "support/commands.h"

/* The trace is read while it grows, so it may not even have its header yet. */
static void await_rows(const char *sql, const char *rows) {
    wait_until(process_run(&ran, LAPSE_PROGRAM " info " TRACE) == 0);
    wait_until(strcmp(ask(TRACE, sql), rows) == 0);
}

static void kill_recording(void) {
    kill(-recorded.pid, SIGKILL);
    assert_int_equal(process_wait(&recorded), 128 + SIGKILL);
}

#define LENGTHS "select name, duration_ns, unfinished from zones order by 1"

PROGRAM(hangs) {
    LAPSE_ZONE("outer");
    pass(1000);
    LAPSE_ZONE("stuck");
    pass(2000000000);
    await_input();
    pass(3000000000);
    await_input();
}

TEST(a_zone_that_hangs_grows_and_keeps_its_length_when_the_recorder_is_killed) {
    FOR_EACH_HOST(where) {
        start_recording(where, MANUAL, "hangs");
        await_rows(LENGTHS, "outer,2000001000,1 | stuck,2000000000,1");
        process_tell(&recorded, "\n");
        await_rows(LENGTHS, "outer,5000001000,1 | stuck,5000000000,1");
        kill_recording();
        expect(LENGTHS, "outer,5000001000,1 | stuck,5000000000,1");
        assert_int_equal(reported("info " TRACE, "complete"), 0);
    }
}

PROGRAM(hangs_in_discardable) {
    LAPSE_SITE(site, "maybe");
    lapse_token zone = lapse_begin_discardable(&site);
    make_zones(3);
    pass(2000000000);
    await_input();
    make_zones(2);
    REQUIRE(lapse_flush() == 0);
    lapse_discard(zone);
    lapse_end(zone);
}

TEST(a_discardable_zone_that_hangs_is_shown_and_can_still_be_discarded) {
    start_recording(IN_RECORDER, MANUAL, "hangs_in_discardable");
    await_rows(LENGTHS, "maybe,2000000000,1");
    assert_int_equal(process_wait(&recorded), 0);
    expect(LENGTHS, "");
    expect("select name, sum(count) from discards group by 1", "good,5 | maybe,1");
    expect_no_warnings();
}

PROGRAM(stays_suspended) {
    make_zones(1);
    pass(1000);
    lapse_suspend();
    pass(4000000000);
    REQUIRE(lapse_snapshot("snapshot.lapse") == 0 && lapse_flush() == 0);
    announce("suspended");
    await_input();
}

TEST(a_suspension_is_saved_with_its_length_so_far) {
    FOR_EACH_HOST(where) {
        start_recording(where, MANUAL " LAPSE_FLIGHT=1M", "stays_suspended");
        process_await(&recorded, "suspended");
        kill_recording();
        assert_int_equal(reported("info " TRACE, "suspended_ns"), 4000000000);
        assert_int_equal(reported("info snapshot.lapse", "suspended_ns"), 4000000000);
        expect_success(LAPSE_PROGRAM " cut -f " TRACE " --to 3s -o cut.lapse");
        assert_int_equal(reported("info cut.lapse", "suspended_ns"), 3000000000 - 1000);
    }
}
