/* lapse stats on small traces whose answers can be worked out by hand. */
#include "analysis/answers.h"
#include "text/text.h"

#define SITE(name) trace_builder_site(b, name)

/* main:   frame 0-1000 { update 100-400 { step 150-250 }, draw 500-900 { step 600-650 } }
 * worker: step 200-500, step 1200-1300; frames 0 and 1 end at 1000 and 2000. */
static void write_two_threads(void) {
    trace_builder *b = trace_builder_create("t");
    lapse_id ui = trace_builder_thread(b, "");
    lapse_id set = trace_builder_define(b, LAPSE_DEFINES_FRAME_SET, "");
    trace_builder_begin(b, ui, SITE("frame"), 0);
    trace_builder_begin(b, ui, SITE("update"), 100);
    add_named_zone(b, ui, "step", 150, 250);
    trace_builder_end(b, ui, 400);
    trace_builder_begin(b, ui, SITE("draw"), 500);
    add_named_zone(b, ui, "step", 600, 650);
    trace_builder_end(b, ui, 900);
    trace_builder_end(b, ui, 1000);
    for (int i = 0; i < 2; i++)
        ADD_EVENT(b, FRAME, ui, 1000 * (i + 1), .subject = set, .duration = 1000, .number = i);
    trace_builder_process(b, "helper", 77);
    lapse_id worker = trace_builder_thread(b, "worker");
    add_named_zone(b, worker, "step", 200, 500);
    add_named_zone(b, worker, "step", 1200, 1300);
    trace_builder_close(b, true);
}

TEST(gives_every_figure) {
    write_two_threads();
    ask("stats t");
    assert_answer("zones", "name count total_ns self_ns",
                  "frame 1 1000 300; step 4 550 550; draw 1 400 350; update 1 300 200");
    assert_answer("zones.1",
                  "file line min_ns max_ns mean_ns deviation_ns p50_ns p99_ns discarded unfinished",
                  "test.c 1 50 300 138 96 100 300 0 0");
}

TEST(sorts_and_limits) {
    write_two_threads();
    ask("stats t --sort self --limit 2");
    assert_answer("zones", "name", "step; draw");
    ask("stats t -s name");
    assert_answer("zones", "name", "draw; frame; step; update");
    ask("stats t --sort p25 --percentiles 99.9");
    assert_answer("zones", "name p25_ns p99_9_ns",
                  "frame 1000 1000; draw 400 400; update 300 300; step 50 300");
    assert_contains(printed_by("stats t -l 1"), "and 3 more");
}

TEST(filters) {
    write_two_threads();
    ask("stats t --name 's*' --name 'dra?'");
    assert_answer("zones", "name count", "step 4; draw 1");
    ask("stats t --thread worker");
    assert_answer("zones", "name total_ns", "step 400");
    ask("stats t --process 77");
    assert_answer("zones", "name total_ns", "step 400");
    ask("stats t -p test -t main -n step");
    assert_answer("zones", "name total_ns", "step 150");
    ask("stats t --from 100ns --to 500ns");
    assert_answer("zones", "name total_ns", "step 400; update 300");
    ask("stats t --frames 1");
    assert_answer("zones", "name total_ns", "step 100");
    assert_contains(printed_by("stats t --name ste"), "No zones match");

    assert_refused("stats t --thread nobody", "no thread matches; the trace has main, worker");
    assert_refused("stats t --process 78", "no process matches; the trace has test, helper");
    assert_refused("stats t --frames 5:9", "numbered 0 to 1");
    assert_refused("stats t --frames 0 --frame-set gpu", "no frame set is named 'gpu'");
    assert_refused("stats t --from 2s --to 1s", "the range is empty");
}

TEST(groups_by_thread_process_and_parent) {
    write_two_threads();
    ask("stats t -n step --group thread");
    assert_answer("zones", "thread count total_ns", "worker 2 400; main 2 150");
    ask("stats t -n step --group process");
    assert_answer("zones", "process total_ns", "helper 400; test 150");
    ask("stats t -n step --group parent,thread");
    assert_answer("zones", "parent thread total_ns",
                  "null worker 400; update main 100; draw main 50");
}

static void end_with_notes(trace_builder *b, lapse_id track, int64_t time, const char *name,
                           const char *text, int64_t value) {
    lapse_zone_notes notes = {lp_text_of(name), lp_text_of(text), value, .has_value = value != 0};
    trace_builder_end_with(b, track, time, LP_STEP_END, &notes);
}

/* One site, as a script engine has: outer { inner { outer } }, and a call with no notes. */
static void write_script_calls(const char *site) {
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    for (int64_t begin = 0; begin < 300; begin += 100)
        trace_builder_begin(b, thread, SITE(site), begin);
    end_with_notes(b, thread, 300, "outer", "a.js", 1);
    end_with_notes(b, thread, 600, "inner", "a.js", 2);
    end_with_notes(b, thread, 1000, "outer", "b.js", 2);
    add_named_zone(b, thread, site, 1000, 1010);
    trace_builder_close(b, true);
}

TEST(groups_by_notes_and_counts_recursion_within_a_group) {
    write_script_calls("call");
    ask("stats t");
    assert_answer("zones", "name count total_ns", "call 4 1010");
    ask("stats t --group name");
    assert_answer("zones", "name site count total_ns self_ns",
                  "outer call 2 1000 600; inner call 1 500 400; call call 1 10 10");
    ask("stats t --group name --name inner");
    assert_answer("zones", "name total_ns", "inner 500");
    ask("stats t --group text");
    assert_answer("zones", "text total_ns", "b.js 1000; a.js 500; null 10");
    ask("stats t --group value");
    assert_answer("zones", "value total_ns", "2 1000; 1 100; null 10");
}

TEST(splits_a_nameless_site_by_itself) {
    write_script_calls("");
    ask("stats t --name outer --name inner");
    assert_answer("zones", "name count total_ns", "outer 2 1000; inner 1 500");
}

TEST(counts_recursion_once) {
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    for (int i = 0; i < 11; i++)
        trace_builder_begin(b, thread, SITE("f"), i);
    add_named_zone(b, thread, "child", 11, 1000 * MS + 11);
    for (int i = 0; i < 11; i++)
        trace_builder_end(b, thread, 1000 * MS + 12 + i);
    trace_builder_close(b, true);
    const char *const ways[] = {"stats t -n f", "stats t -n f -t main", "stats t -n f -g text"};
    for (size_t i = 0; i < 3; i++) {
        ask(ways[i]);
        assert_answer("zones", "count total_ns self_ns", "11 1000000022 22");
    }
    ask("stats t --bottom-up -n f --depth 2");
    assert_answer("nodes", "depth count total_ns self_ns",
                  "0 11 1000000022 22; 1 10 1000000020 20");
}

TEST(shows_discarded_and_unfinished_zones) {
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    trace_builder_begin(b, thread, SITE("loop"), 0);
    trace_builder_begin(b, thread, SITE("work"), 0);
    trace_builder_discard(b, thread, SITE("spin"), 100, 130);
    trace_builder_discard(b, thread, SITE("spin"), 200, 220);
    trace_builder_end(b, thread, 1000);
    trace_builder_close(b, true);
    const char *const ways[] = {"stats t", "stats t -t main", "stats t -g parent"};
    for (size_t i = 0; i < 3; i++) {
        ask(ways[i]);
        assert_answer("zones", "name count self_ns discarded discarded_ns unfinished",
                      "work 1 950 0 0 0; loop 0 0 0 0 1; spin 0 0 2 50 0");
    }
    assert_contains(printed_by("stats t"), "discarded  their time  unfinished");
    ask("stats t --tree");
    assert_answer("nodes",
                  "depth name total_ns self_ns discarded discarded_ns unfinished partial_total_ns",
                  "0 loop 0 0 0 0 1 1000; 1 work 1000 950 0 0 0 0; 2 spin 0 0 2 50 0 0");
}

TEST(draws_call_trees) {
    write_two_threads();
    ask("stats t --tree");
    assert_answer("nodes", "depth name count total_ns self_ns",
                  "0 frame 1 1000 300; 1 draw 1 400 350; 2 step 1 50 50; 1 update 1 300 200; "
                  "2 step 1 100 100; 0 step 2 400 400");
    ask("stats t --tree --name update");
    assert_answer("nodes", "depth name", "0 update; 1 step");
    ask("stats t --tree --min-percent 25");
    assert_answer("nodes", "depth name", "0 frame; 1 draw; 0 step");
    ask("stats t --tree --from 550ns --to 700ns");
    assert_answer("nodes", "name count total_ns partial_total_ns",
                  "frame 0 0 150; draw 0 0 150; step 1 50 0");
    ask("stats t --bottom-up --name step");
    assert_answer("nodes", "depth name count self_ns",
                  "0 step 4 550; 1 update 1 100; 2 frame 1 100; 1 draw 1 50; 2 frame 1 50");
    assert_contains(printed_by("stats t --tree"), "\n    step ");
    assert_refused("stats t --tree --group text", "--group does not go with a call tree");
    assert_refused("stats t --depth 2", "--depth needs --tree or --bottom-up");
}

TEST(draws_a_histogram) {
    write_two_threads();
    ask("stats t --histogram step --bins 2 --linear");
    assert_answer("bins", "from_ns to_ns count", "50 175 3; 176 300 1");
    ask("stats t --histogram step --bins 2");
    assert_answer("bins", "from_ns to_ns count", "50 123 3; 124 300 1");
    ask("stats t --histogram frame");
    assert_answer("bins", "from_ns to_ns count", "1000 1000 1");
    assert_contains(printed_by("stats t --histogram step --bins 2 --format markdown"),
                    "75.0% | ███");
}

TEST(walks_the_deepest_nesting) {
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    add_named_zone(b, thread, "done", 0, 5);
    for (int i = 0; i < LAPSE_MAX_DEPTH; i++)
        trace_builder_begin(b, thread, SITE("open"), 5 + i);
    trace_builder_close(b, true);
    ask("stats t -g parent -n open");
    assert_answer("zones", "parent unfinished", "null 1; open 1023");
    ask("stats t --tree --min-percent 50");
    assert_answer("nodes.1023", "depth unfinished", "1023 1");
    ask("stats t --bottom-up -n open");
    assert_answer("nodes.0", "unfinished", "1024");
}
