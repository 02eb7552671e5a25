/* lapse diff, on a simulated program and a simulated machine. */
#include "analysis/answers.h"

typedef struct run {
    uint64_t seed;
    double physics;    /* how much longer its code takes */
    double machine;    /* how much longer everything takes */
    unsigned busy;     /* interruptions of 4 ms, for every 100 ms of work */
    int line;          /* of every site */
    unsigned ai_calls; /* beyond one a frame */
    const char *extra; /* one more zone */
} run;

static void write_run(const char *path, run how) {
    trace_builder *b = trace_builder_create(path);
    lapse_id thread = trace_builder_thread(b, ""), sites[5];
    const char *const names[] = {"frame", "physics", "draw", "audio", "ai"};
    const double costs[] = {0, 2e6 * (1 + how.physics), 3e6, 2e5, 5e4};
    for (size_t i = 0; i < 5; i++)
        sites[i] = lp_encoder_define(trace_builder_encoder(b),
                                     &(lapse_definition){.kind = LAPSE_DEFINES_SITE,
                                                         .name = names[i],
                                                         .detail = "",
                                                         .file = "g.c",
                                                         .line = how.line});
    int64_t now = 2 * MS + next_random(&how.seed) % (3 * MS);
    add_named_zone(b, thread, "start-up", 0, now);
    for (int frame = 0; frame < 200; frame++) {
        trace_builder_begin(b, thread, sites[0], now);
        for (size_t call = 1; call < 5 + how.ai_calls; call++) {
            size_t site = call < 5 ? call : 4;
            double ns = costs[site] * (1 + how.machine) * (1 + next_random(&how.seed) % 100 / 1e3);
            bool interrupted = next_random(&how.seed) % (100 * MS) < ns * how.busy;
            int64_t end = now + (int64_t)ns + (interrupted ? 4 * MS : 0);
            trace_builder_zone(b, thread, sites[site], now, end);
            now = end;
        }
        trace_builder_end(b, thread, now);
    }
    if (how.extra)
        add_named_zone(b, thread, how.extra, now, now + 1);
    trace_builder_close(b, true);
}

static void passes_two_runs_on_a_noisy_machine(void **state) {
    (void)state;
    write_run("a", (run){.seed = 100});
    for (unsigned i = 0; i < 12; i++) {
        write_run("b",
                  (run){.seed = i, .machine = 0.08 * (i % 4), .busy = 12 * (i / 4), .line = 9});
        ask("diff a b --fail-above 10%");
        assert_answer("", "slower", "0");
        ask("diff b a --fail-above 10%");
        assert_answer("", "slower", "0");
    }
}

static void fails_and_names_a_zone_made_slower(void **state) {
    (void)state;
    for (unsigned busy = 0; busy <= 6; busy += 3) {
        write_run("a", (run){.seed = 1, .busy = busy});
        write_run("b", (run){.seed = 2, .busy = busy, .physics = 0.3, .line = 9});
        ask_expecting(1, "diff a b --fail-above 10%");
        assert_answer("zones.0", "name verdict before_count after_count", "physics slower 200 200");
        ask("diff a b --fail-above 40");
        ask("diff b a --fail-above 10%");
        assert_answer("zones.0", "name verdict", "physics faster");
    }
    assert_holds(printed_by("diff a b"), "slower by more than 5% and the noise: physics (+");
    const char *comment = printed_by("diff a b --format markdown");
    assert_holds(comment, "\n\n| zone | verdict | change |");
    assert_holds(comment, "\n| **physics** | **slower** | **+");
}

static void fails_when_everything_is_far_slower(void **state) {
    (void)state;
    write_run("a", (run){.seed = 1});
    write_run("b", (run){.seed = 2, .machine = 0.6});
    ask_expecting(1, "diff a b --fail-above 10%");
    assert_answer("", "slower", "5");
}

static void sees_more_calls_in_the_total(void **state) {
    (void)state;
    write_run("a", (run){.seed = 1, .extra = "old"});
    write_run("b", (run){.seed = 2, .ai_calls = 1, .extra = "new"});
    ask("diff a b --fail-above 10% -n ai -n old -n new");
    assert_answer("zones", "name verdict", "new added; old removed; ai same");
    ask_expecting(1, "diff a b --fail-above 10% --by total");
    assert_answer("zones.0", "name verdict", "ai slower");
}

static void exits_with_2_on_an_error(void **state) {
    (void)state;
    write_run("a", (run){.extra = "old"});
    write_run("b", (run){.extra = "new"});
    assert_refused("diff a missing --fail-above 10%", "missing");
    assert_refused("diff a b --fail-above ten", "a percentage");
    assert_refused("diff a b --fail-above -5", "a percentage");
    assert_refused("diff a b --fail-above 10% -n old -n new", "no zone in common");
    assert_refused("diff a", "too few arguments");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(passes_two_runs_on_a_noisy_machine),
                                       SCRATCH_TEST(fails_and_names_a_zone_made_slower),
                                       SCRATCH_TEST(fails_when_everything_is_far_slower),
                                       SCRATCH_TEST(sees_more_calls_in_the_total),
                                       SCRATCH_TEST(exits_with_2_on_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
