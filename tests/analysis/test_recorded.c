/* From the macros of a real program to the answers of the commands. */
#include "analysis/answers.h"
#include "support/commands.h"

static void record(const char *environment, const char *trace, const char *what) {
    expect_success("%s %s record -o %s -- %s %s", environment, LAPSE_PROGRAM, trace,
                   RECORDED_PROGRAM, what);
}

TEST(two_runs_pass_and_a_slower_zone_fails) {
    record("LAPSE_CLOCK=manual", "a", "play 1 1");
    record("LAPSE_CLOCK=manual", "b", "play 2 1");
    record("LAPSE_CLOCK=manual", "c", "play 3 1.3");
    ask("diff a b --fail-above 10%");
    assert_answer("zones", "name verdict", "draw same; physics same");
    ask_expecting(1, "diff a c --fail-above 10%");
    assert_answer("zones", "name verdict", "physics slower; draw same");
    ask("frames a");
    assert_answer("", "count over_budget", "99 1");
    assert_answer("worst.0", "frame", "60");
    assert_answer("worst.0.zones.0", "name kind", "draw slower");
}

TEST(mistakes_are_warnings) {
    record("", "t", "mistakes");
    ask("memory t");
    assert_answer("zones", "zone live_bytes", "careless 150");
    ask("plots t");
    assert_answer("plots", "name count min max not_finite last", "load 4 1 3 2 3");
    ask("info t");
    assert_answer("warnings", "kind count", "unknown_free 1; not_finite 2");
    assert_contains(answer("warnings.0", "text"), "in careless (program.c:");
    ask("query t 'SELECT * FROM warnings'");
    assert_answer("", "kind count", "unknown_free 1; not_finite 2");
}

TEST(what_straddles_a_pause_is_no_warning_and_no_leak) {
    record("", "t", "straddle");
    ask("info t");
    assert_answer("warnings", "text", "");
    ask("memory t");
    assert_answer("pools", "live_bytes", "0");
}

TEST(reused_addresses_stay_in_order) {
    record("", "t", "churn");
    ask("memory t");
    assert_answer("pools", "allocations live_bytes unknown_bytes", "800000 0 0");
    assert_answer("warnings", "text", "");
}

TEST(many_threads_take_one_lock) {
    record("", "t", "turns");
    ask("locks t");
    assert_answer("locks", "name holds threads", "turn 200 200");
    assert_answer("warnings", "text", "");
}
