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
        sites[i] = ADD_DEFINITION(b, SITE, .name = names[i], .detail = "", .file = "g.c",
                                  .line = how.line);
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

TEST(passes_two_runs_on_a_noisy_machine) {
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

TEST(fails_and_names_a_zone_made_slower) {
    for (unsigned busy = 0; busy <= 6; busy += 3) {
        write_run("a", (run){.seed = 1, .busy = busy});
        write_run("b", (run){.seed = 2, .busy = busy, .physics = 0.3, .line = 9});
        ask_expecting(1, "diff a b --fail-above 10%");
        assert_answer("zones.0", "name verdict before_count after_count", "physics slower 200 200");
        ask("diff a b --fail-above 40");
        ask("diff b a --fail-above 10%");
        assert_answer("zones.0", "name verdict", "physics faster");
    }
    assert_contains(printed_by("diff a b"), "slower by more than 5% and the noise: physics (+");
    const char *comment = printed_by("diff a b --format markdown");
    assert_contains(comment, "\n\n| zone | verdict | change |");
    assert_contains(comment, "\n| **physics** | **slower** | **+");
}

TEST(fails_when_everything_is_far_slower) {
    write_run("a", (run){.seed = 1});
    write_run("b", (run){.seed = 2, .machine = 0.6});
    ask_expecting(1, "diff a b --fail-above 10%");
    assert_answer("", "slower", "5");
}

TEST(sees_more_calls_in_the_total) {
    write_run("a", (run){.seed = 1, .extra = "old"});
    write_run("b", (run){.seed = 2, .ai_calls = 1, .extra = "new"});
    ask("diff a b --fail-above 10% -n ai -n old -n new --by call");
    assert_answer("zones", "name verdict", "new added; old removed; ai same");
    ask_expecting(1, "diff a b --fail-above 10% --by total");
    assert_answer("zones.0", "name verdict", "ai slower");
    ask_expecting(1, "diff a b --fail-above 10%");
    assert_answer("zones.0", "name verdict aspect", "ai slower calls");
}

TEST(exits_with_2_on_an_error) {
    write_run("a", (run){.extra = "old"});
    write_run("b", (run){.extra = "new"});
    assert_refused("diff a missing --fail-above 10%", "missing");
    assert_refused("diff a b --fail-above ten", "a percentage");
    assert_refused("diff a b --fail-above -5", "a percentage");
    assert_refused("diff a b --fail-above 10% -n old -n new", "no zone in common");
    assert_refused("diff a", "too few arguments");
}

typedef struct update_site {
    int line;
    int64_t ns;
} update_site;

/* Sites that are all named update, and are called in this order. */
static void write_updates(const char *path, const char *file, const update_site *sites) {
    trace_builder *b = trace_builder_create(path);
    lapse_id thread = trace_builder_thread(b, "");
    int64_t now = 0;
    for (int frame = 0; frame < 200; frame++) {
        for (const update_site *at = sites; at->ns; now += at++->ns) {
            lapse_definition site = {
                .kind = LAPSE_DEFINES_SITE, .detail = "update", .file = file, .line = at->line};
            trace_builder_zone(b, thread, lp_encoder_define(trace_builder_encoder(b), &site), now,
                               now + at->ns);
        }
    }
    trace_builder_close(b, true);
}

#define UPDATES(...) ((const update_site[]){__VA_ARGS__, {0}})

TEST(tells_sites_of_one_name_apart) {
    const char *keys = "verdict before_line line";
    write_updates("a", "/old/g.cpp", UPDATES({10, 10 * US}, {16, 20 * US}, {22, 100 * US}));
    write_updates("b", "/new/g.cpp", UPDATES({16, 10 * US}, {22, 20 * US}, {28, 500 * US}));
    ask_expecting(1, "diff a b --fail-above 10%");
    assert_answer("zones", keys, "slower 22 28; same 16 22; same 10 16");
    assert_contains(printed_by("diff a b"), "the noise: update (g.cpp:28) (+400%).");

    write_updates("b", "/old/g.cpp", UPDATES({16, 10 * US}, {22, 20 * US}, {10, 100 * US}));
    ask("diff a b --fail-above 10%");
    assert_answer("zones", keys, "same 22 10; same 16 22; same 10 16");

    write_updates("b", "/old/g.cpp",
                  UPDATES({10, 3 * US}, {16, 10 * US}, {22, 20 * US}, {28, 500 * US}));
    ask_expecting(1, "diff a b --fail-above 10%");
    assert_answer("zones", keys, "slower 22 28; added 0 10; same 16 22; same 10 16");
    assert_contains(printed_by("diff a b"), "Not compared: 1 zone that only one trace has.");
    ask("diff b a");
    assert_answer("zones", keys, "faster 28 22; removed 10 0; same 22 16; same 16 10");

    ask("stats a --name 'update (g.cpp:16)'");
    assert_answer("zones", "name line", "update 16");
    assert_contains(printed_by("export a --to folded -o -"), "update (g.cpp:16) 4000000\n");

    write_updates("b", "", UPDATES({0, 10 * US}, {0, 20 * US}, {0, 100 * US}));
    ask("diff a b --fail-above 10%");
    assert_answer("zones", "verdict before_count after_count", "same 600 600");
}

TEST(says_that_nothing_was_compared) {
    write_run("a", (run){0});
    write_updates("b", "g.cpp", UPDATES({1, US}));
    const char *told = printed_by("diff a b");
    assert_contains(told, "Nothing was compared");
    assert_null(strstr(told, "No zone is slower"));
    ask("diff a b");
    assert_answer("", "compared", "0");
}
