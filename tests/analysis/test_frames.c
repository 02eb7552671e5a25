/* lapse frames: the statistics, and the reasons that it gives for slow frames. */
#include "analysis/answers.h"
#include "support/commands.h"
#include "text/text.h"

typedef struct game {
    trace_builder *builder;
    lapse_id process, ui, worker, set;
    int64_t now, frame_begin;
    uint64_t number;
} game;

static game start_game(void) {
    game g = {.builder = trace_builder_create("t")};
    g.process = trace_builder_process(g.builder, "game", 1);
    g.ui = trace_builder_thread(g.builder, "");
    g.worker = trace_builder_thread(g.builder, "worker");
    g.set = trace_builder_define(g.builder, LAPSE_DEFINES_FRAME_SET, "");
    return g;
}

static void end_frame(game *g, lapse_id set, uint32_t flags) {
    ADD_EVENT(g->builder, FRAME, g->ui, g->now, .subject = set, .duration = g->now - g->frame_begin,
              .number = g->number++, .flags = flags);
    g->frame_begin = g->now;
}

static void run(game *g, const char *zone, int64_t ns) {
    add_named_zone(g->builder, g->ui, zone, g->now, g->now + ns);
    g->now += ns;
}

static void enter(game *g, const char *zone) {
    trace_builder_begin(g->builder, g->ui, trace_builder_site(g->builder, zone), g->now);
}

TEST(counts_frames_and_leaves_out_the_startup) {
    game g = start_game();
    g.now = 900 * MS;
    end_frame(&g, g.set, LAPSE_FRAME_IS_STARTUP);
    for (int i = 1; i <= 100; i++) {
        g.now += i * MS;
        end_frame(&g, g.set, 0);
    }
    g.now += 7;
    end_frame(&g, trace_builder_define(g.builder, LAPSE_DEFINES_FRAME_SET, "audio"), 0);
    trace_builder_close(g.builder, true);

    ask("frames t --budget 90ms --worst 2");
    assert_answer("", "set count min_ns p50_ns p99_ns max_ns mean_ns over_budget startup_ns",
                  "main 100 1000000 50000000 99000000 100000000 50500000 10 900000000");
    assert_answer("sets", "name frames", "main 101; audio 1");
    assert_answer("worst", "frame duration_ns", "100 100000000; 99 99000000");
    ask("frames t --frame-set audio");
    assert_answer("", "count max_ns", "1 7");
    ask("frames t --frames 0:2 --list --budget 1ms");
    assert_answer("frames", "frame start_ns startup over_budget",
                  "0 0 true false; 1 900000000 false false; 2 901000000 false true");
    assert_contains(printed_by("frames t"), "frame 0, which holds the start-up (900 ms)");
    ask("info t");
    assert_answer("", "frames", "102");
    assert_refused("frames t --explain 500", "no frame 500");
}

TEST(finds_exact_percentiles_of_any_length) {
    game g = start_game();
    for (int64_t i = 0; i < 1000; i++) {
        g.now += 1 + i * 7919 % 1000 * 10000007; /* every length once, up to ten seconds */
        end_frame(&g, g.set, 0);
    }
    trace_builder_close(g.builder, true);
    ask("frames t --frames 0: --worst 0");
    assert_answer("", "count p50_ns p99_ns", "1000 4990003494 9890006924");
}

TEST(leaves_out_frames_that_overlap_a_pause) {
    game g = start_game();
    for (int i = 0; i < 8; i++) {
        g.now += 100;
        end_frame(&g, g.set, 0);
    }
    add_event(g.builder, LAPSE_EVENT_SUSPEND, g.process, 100, 0, 0);
    add_event(g.builder, LAPSE_EVENT_SUSPEND, g.process, 150, 0, 0);
    add_event(g.builder, LAPSE_EVENT_RESUME, g.process, 300, 0, 0);
    add_event(g.builder, LAPSE_EVENT_SUSPEND, g.worker, 410, 0, 0);
    add_event(g.builder, LAPSE_EVENT_RESUME, g.worker, 420, 0, 0);
    ADD_EVENT(g.builder, GAP, g.worker, 650, .duration = 10, .number = 3);
    trace_builder_close(g.builder, true);
    ask("frames t --list");
    assert_answer("frames", "interrupted", "false; true; true; false; false; false; true; false");
    assert_answer("", "count interrupted", "5 3");
    const char *reasons = "null; suspended; suspended; null; null; null; gap; null";
    assert_answer("frames", "left_out", reasons);
    ask("query t 'SELECT left_out FROM frames'");
    assert_answer("", "left_out", reasons);
}

TEST(blames_nothing_for_a_suspension) {
    for (int whole_process = 0; whole_process < 2; whole_process++) {
        game g = start_game();
        for (int frame = 0; frame < 9; frame++) {
            run(&g, "draw", MS);
            if (frame == 4) {
                lapse_id who = whole_process ? g.process : g.ui;
                add_event(g.builder, LAPSE_EVENT_SUSPEND, who, g.now, 0, 0);
                add_event(g.builder, LAPSE_EVENT_RESUME, who, g.now += 500 * MS, 0, 0);
            }
            end_frame(&g, g.set, 0);
        }
        trace_builder_close(g.builder, true);
        ask("frames t --explain 4");
        assert_answer("", "max_ns interrupted", "1000000 1");
        assert_answer("worst", "left_out zones", "suspended []");
        assert_contains(printed_by("frames t --explain 4"),
                        "not explained: recording was suspended");
    }
}

TEST(calls_sums_and_self_times_that) {
    game g = start_game();
    lapse_id workers[] = {g.worker, trace_builder_thread(g.builder, "b"),
                          trace_builder_thread(g.builder, "c")};
    for (int frame = 0; frame < 9; frame++) {
        int64_t ns = frame == 4 ? 10 * MS : MS;
        for (size_t i = 0; i < 3; i++)
            add_named_zone(g.builder, workers[i], "query", g.now, g.now + ns - (int64_t)i);
        enter(&g, "update");
        run(&g, "input", MS);
        if (frame == 6)
            trace_builder_discard(g.builder, g.ui, trace_builder_site(g.builder, "poll"), g.now,
                                  g.now + 3 * MS);
        trace_builder_end(g.builder, g.ui, g.now += ns + (frame == 6) * 3 * MS);
        end_frame(&g, g.set, 0);
    }
    trace_builder_close(g.builder, true);
    assert_contains(printed_by("export t --to folded -o -"), "update;(discarded) 3000000\n");
    const char *told = printed_by("frames t");
    assert_contains(told, "update: took 10.0 ms of self time, typically 1.00 ms\n");
    assert_contains(told, "query, summed over 3 threads: took 30.0 ms, typically 3.00 ms\n");
    assert_contains(told, "the longest call on worker,");
    assert_contains(told, "update: its discarded children took 3.00 ms");
    ask("frames t");
    assert_answer("worst.0.zones", "name threads", "update 1; query 3");
    assert_answer("worst.1.zones", "name kind excess_ns", "update discarded_children 3000000");
}

TEST(has_the_zone_around_the_mark_in_a_frame) {
    game g = start_game();
    for (int frame = 0; frame < 9; frame++) {
        enter(&g, "tick");
        run(&g, "physics", MS);
        g.now += frame == 4 ? 50 * MS : 4 * MS;
        end_frame(&g, g.set, 0);
        trace_builder_end(g.builder, g.ui, g.now += 100);
    }
    trace_builder_close(g.builder, true);
    ask("stats t --frames 4");
    assert_answer("zones", "name self_ns", "physics 1000000");
    assert_answer("partial_zones", "name count total_ns self_ns", "tick 2 51000100 50000100");
    assert_contains(printed_by("stats t --frames 4"), "tick      2  51.0 ms  50.0 ms");
    ask("frames t");
    assert_answer("worst.0.zones", "name kind count self_ns", "tick slower 1 50000100");
}

static void play_physics(game *g, int frame) {
    enter(g, "physics");
    for (int i = 0; i < (frame == 20 ? 50 : 10); i++)
        run(g, "collide", frame == 30 && i == 4 ? 3100 * US : 100 * US);
    trace_builder_end(g->builder, g->ui, g->now);
    if (frame != 60)
        return;
    enter(g, "collect");
    for (int i = 0; i < 10; i++)
        run(g, (char[]){'g', (char)('0' + i), 0}, 200 * US);
    trace_builder_end(g->builder, g->ui, g->now);
}

static void wait_for_worker(game *g, lapse_id lock, int64_t ns) {
    trace_builder *b = g->builder;
    add_named_zone(b, g->worker, "job", g->now, g->now + ns);
    add_event(b, LAPSE_EVENT_LOCK_OBTAIN, g->worker, g->now, lock, 8);
    add_event(b, LAPSE_EVENT_LOCK_WAIT, g->ui, g->now, lock, 8);
    run(g, "join", ns);
    add_event(b, LAPSE_EVENT_LOCK_RELEASE, g->worker, g->now, lock, 8);
    add_event(b, LAPSE_EVENT_LOCK_OBTAIN, g->ui, g->now, lock, 8);
    add_event(b, LAPSE_EVENT_LOCK_RELEASE, g->ui, g->now, lock, 8);
}

/* A typical frame takes 4 ms, and every tenth has a mishap of its own. */
static void write_mishaps(void) {
    game g = start_game();
    lapse_id lock = trace_builder_define(g.builder, LAPSE_DEFINES_LOCK, "results");
    enter(&g, "loop");
    trace_builder_begin(g.builder, g.worker, trace_builder_site(g.builder, "worker loop"), 0);
    for (int frame = 0; frame < 80; frame++) {
        play_physics(&g, frame);
        run(&g, "draw", frame == 10 ? 9 * MS : 2 * MS);
        if (frame == 40) {
            enter(&g, "load");
            ADD_EVENT(g.builder, MESSAGE, g.ui, g.now, .text = lp_text_of("miss"));
            trace_builder_end_with(g.builder, g.ui, g.now += 6 * MS, LP_STEP_END,
                                   &(lapse_zone_notes){.text = lp_text_of("rock.png")});
        }
        wait_for_worker(&g, lock, frame == 50 ? 6 * MS : MS);
        end_frame(&g, g.set, 0);
    }
    trace_builder_close(g.builder, true);
}

TEST(names_the_zone_and_the_way_it_was_slow) {
    write_mishaps();
    ask("frames t --worst 20");
    assert_answer("worst", "frame typical_ns",
                  "10 4000000; 40 4000000; 50 4000000; 20 4000000; 30 4000000; 60 4000000");
    const char *keys = "name kind excess_ns count typical_count thread callers";
    assert_answer("worst.0.zones", keys, "draw slower 7000000 1 1 main loop");
    assert_answer("worst.1.zones", keys, "load unusual 6000000 1 0 main loop");
    assert_answer("worst.1.zones", "longest_text", "rock.png");
    assert_answer("worst.1", "messages", "[miss]");
    assert_answer("worst.2.zones", keys,
                  "join slower 5000000 1 1 main loop; job slower 5000000 1 1 worker worker loop");
    assert_answer("worst.2", "lock_wait_ns", "6000000");
    assert_answer("worst.3.zones", keys, "collide more_calls 4000000 50 10 main loop > physics");
    assert_answer("worst.4.zones", keys, "collide one_call 3000000 10 10 main loop > physics");
    assert_answer("worst.5.zones.0", keys, "collect children 2000000 1 0 main loop");
}

TEST(tells_it_in_words) {
    write_mishaps();
    const char *told = printed_by("frames t");
    assert_contains(told, "Frame 10 at 0.040000 s took 11.0 ms, 7.00 ms more than a typical frame");
    assert_contains(told, "+7.00 ms  draw: took 9.00 ms, typically 2.00 ms");
    assert_contains(told, "collide: 50 calls, typically 10");
    assert_contains(told, "collide: one of 10 calls took 3.10 ms, typically 100 us");
    assert_contains(told, "on main, in loop, at test.c:1, \"rock.png\"");
    assert_contains(told, "Lock: main waited 6.00 ms for results behind worker");
    assert_contains(printed_by("frames t --explain 11"), "No zone stands out");
    assert_contains(printed_by("frames t --frames 10 --format csv"),
                    "\r\n10,11000000,draw,slower,7000000,");
}

TEST(blames_time_outside_zones) {
    game g = start_game();
    for (int frame = 0; frame < 2; frame++) {
        run(&g, "draw", MS);
        g.now += 5 * MS * frame;
        end_frame(&g, g.set, 0);
    }
    trace_builder_close(g.builder, true);
    ask("frames t");
    assert_answer("worst.0.zones", "name kind excess_ns", "(no zone) outside_zones 5000000");
}

TEST(counts_a_recursion_that_outlasts_the_frame_once) {
    game g = start_game();
    for (int depth = 0; depth < 5; depth++)
        enter(&g, "nested");
    for (int frame = 0; frame < 3; frame++) {
        g.now += frame == 1 ? 5 * MS : MS;
        end_frame(&g, g.set, 0);
    }
    trace_builder_close(g.builder, true);
    ask("frames t");
    assert_answer("worst.0.zones", "name self_ns total_ns", "nested 5000000 5000000");
}

TEST(says_how_to_get_frames) {
    game g = start_game();
    run(&g, "draw", MS);
    trace_builder_close(g.builder, true);
    assert_contains(printed_by("frames t"), "LAPSE_FRAME()");
    assert_contains(printed_by("frames t --format csv"), "frame,frame_ns,");
    ask("frames t");
    assert_answer("", "set count worst", "null 0 []");
    ask("frames t --list");
    assert_answer("", "frames", "[]");
    assert_refused("frames t --frame-set gpu", "has no frames");
    assert_refused("frames t --explain 3", "has no frames");
}

TEST(explains_only_what_a_cut_file_has) {
    game g = start_game();
    for (int frame = 0; frame < 9; frame++) {
        if (frame < 7)
            run(&g, "draw", MS);
        else
            g.now += 5 * MS;
        end_frame(&g, g.set, 0);
    }
    trace_builder_flush(g.builder);
    expect_success("cp t cut");
    trace_builder_close(g.builder, true);
    ask("frames cut --explain 8");
    assert_answer("worst", "known_until_ns zones", "7000000 []");
    assert_contains(printed_by("frames cut"),
                    "The file lacks its thread's zones after 0.007000 s.");
}
