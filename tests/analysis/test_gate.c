/* The gate of lapse diff: each kind of slowdown, its cause, several runs, budgets and --run.
 *
 * The simulated program has a main thread and a GPU. In each frame "update" calls "solve", whose
 * calls differ sixfold but are the same in every run, and "cull"; then come "draw" and "audio". */
#include "analysis/answers.h"
#include "compare/judge/estimate.h"
#include "support/commands.h"

#include <math.h>

#define GATE " --fail-above 10%"
#define FINDING "name verdict aspect is_cause follows_from"

typedef struct run {
    uint64_t seed;
    int frames;                  /* 0 for 200 */
    double solve, gpu, all, far; /* how much longer: two zones, all code, and what is in no zone */
    double jitter;               /* by how much a call may be longer by chance */
    unsigned more_culls;
    int64_t hitch_ns;   /* in "solve", in one frame of 20 */
    int64_t blocked_ns; /* in each "audio" */
    int64_t period_ns;  /* if so, a zone blocks until then */
    unsigned busy;      /* per cent of the calls are preempted for 3 ms */
    bool has_switches, has_samples;
    int64_t new_inside_ns, new_outside_ns;
    bool names_its_rest; /* a zone for the time that was in none */
    uint64_t leak;       /* bytes a frame */
} run;

typedef struct simulation {
    run how;
    trace_builder *b;
    lapse_id thread;
    int64_t now, next_sample;
} simulation;

static void wait_for(simulation *self, int64_t ns, uint32_t why) {
    if (self->how.has_switches && ns > 0) {
        ADD_EVENT(self->b, SWITCH_OUT, self->thread, self->now, .flags = why, .core = 1);
        ADD_EVENT(self->b, SWITCH_IN, self->thread, self->now + ns, .core = 1);
    }
    self->now += ns;
    self->next_sample += ns;
}

static void work(simulation *self, const char *stack, double ns) {
    run *how = &self->how;
    if (next_random(&how->seed) % 100 < how->busy)
        wait_for(self, 3 * MS, LAPSE_SWITCH_PREEMPTED);
    self->now +=
        (int64_t)(ns * (1 + how->all) * (1 + how->jitter * (next_random(&how->seed) % 100) / 100));
    for (; how->has_samples && self->next_sample < self->now; self->next_sample += 97 * US)
        ADD_EVENT(self->b, SAMPLE, self->thread, self->next_sample, .number = 97 * US,
                  .stack = trace_builder_stack(self->b, stack));
}

static void begin(simulation *self, const char *name) {
    trace_builder_begin(self->b, self->thread, trace_builder_site(self->b, name), self->now);
}

static void end(simulation *self) {
    trace_builder_end(self->b, self->thread, self->now);
}

static void call(simulation *self, const char *name, double ns) {
    begin(self, name);
    work(self, "main;zoned", ns);
    end(self);
}

static void update(simulation *self, int frame) {
    const run *how = &self->how;
    begin(self, "update");
    bool has_hitch = (frame + how->frames) % 20 == 7;
    call(self, "solve",
         (200e3 + frame * 79190 % 1000000) * (1 + how->solve) +
             (double)(has_hitch * how->hitch_ns));
    for (unsigned i = 0; i <= how->more_culls; i++) {
        begin(self, "cull");
        call(self, "test box", 200e3);
        work(self, "main;zoned", 20e3);
        end(self);
    }
    if (how->new_inside_ns)
        call(self, "validate", (double)how->new_inside_ns);
    end(self);
}

static void play_frame(simulation *self, int frame) {
    const run *how = &self->how;
    int64_t start = self->now;
    update(self, frame);
    call(self, "draw", 500e3);
    begin(self, "audio");
    work(self, "main;zoned", 300e3);
    wait_for(self, how->blocked_ns, LAPSE_SWITCH_BLOCKED);
    end(self);
    if (how->new_outside_ns)
        call(self, "log", (double)how->new_outside_ns);
    if (how->names_its_rest)
        call(self, "rest", 600e3);
    else
        work(self, "main;far_away", 600e3 * (1 + how->far));
    if (how->period_ns) {
        begin(self, "wait for display");
        work(self, "main;zoned", 1e3);
        wait_for(self, start + how->period_ns - self->now, LAPSE_SWITCH_BLOCKED);
        end(self);
    }
}

static void write_run(const char *path, run how) {
    simulation self = {how, trace_builder_create(path), .now = US};
    trace_builder *b = self.b;
    lapse_id game = trace_builder_process(b, "game", 7);
    self.thread = trace_builder_thread(b, "");
    lapse_id frames = trace_builder_define(b, LAPSE_DEFINES_FRAME_SET, "");
    lapse_id gpu = trace_builder_define(b, LAPSE_DEFINES_FIBER, "GPU");
    lapse_id shadows = ADD_DEFINITION(b, SITE, .name = "shadows", .detail = "", .file = "",
                                      .flags = LAPSE_SITE_IS_GPU);
    lapse_id pool = trace_builder_define(b, LAPSE_DEFINES_MEMORY_POOL, "meshes");
    if (how.has_switches) {
        ADD_EVENT(b, SWITCHES_BEGIN, game, 0, .core = 0);
        ADD_EVENT(b, SWITCH_IN, self.thread, 0, .core = 1);
    }
    ADD_EVENT(b, ALLOCATE, self.thread, 0, .subject = pool, .number = 1, .size = 1000000);
    for (int frame = 0; frame < (how.frames ? how.frames : 200); frame++) {
        int64_t start = self.now;
        if (how.leak)
            ADD_EVENT(b, ALLOCATE, self.thread, start, .subject = pool,
                      .number = (uint64_t)frame + 2, .size = how.leak,
                      .zone_site = trace_builder_site(b, "update"));
        play_frame(&self, frame);
        trace_builder_zone(b, gpu, shadows, start, start + (int64_t)(400e3 * (1 + how.gpu)));
        ADD_EVENT(b, FRAME, self.thread, self.now, .subject = frames, .number = (uint64_t)frame,
                  .duration = self.now - start);
    }
    trace_builder_close(b, true);
}

#define WRITE(path, ...) write_run(path, (run){.jitter = 0.02, __VA_ARGS__})

/* a1 to a3, or b1 to b3, on a machine whose speed differs a little from run to run. */
static void write_three(char side, run how) {
    for (int i = 0; i < 3; i++) {
        run own = how;
        own.seed = (uint64_t)side * 8 + (uint64_t)i;
        own.jitter = 0.02;
        own.all = (1 + how.all) * (0.99 + 0.01 * i) - 1;
        write_run((char[]){side, (char)('1' + i), 0}, own);
    }
}

static double number(const char *path, const char *key) {
    return strtod(answer(path, key), NULL);
}

TEST(matches_calls_that_differ_sixfold) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .solve = 0.25);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("", "verdict slower", "slower 2");
    assert_answer("zones.0", FINDING, "solve slower call true null");
    assert_answer("zones.1", FINDING, "update slower call false solve");
    assert_true(fabs(number("zones.0", "change") - 0.25) < 0.01);
    assert_true(number("zones.0", "change_low") > 0.18 && number("zones.0", "change_low") < 0.25);
    assert_true(number("zones.0", "change_high") > 0.25 && number("zones.0", "change_high") < 0.32);
    assert_contains(printed_by("diff a b"), "1 zone is slower by more than 5% and the noise: solve "
                                            "(+25%).\nsolve: a typical call takes 25% longer (+2");
    ask("diff a a" GATE);
    assert_answer("", "verdict undecided", "same 0");
}

TEST(compares_the_frames_that_runs_of_unequal_length_share) {
    WRITE("a", .seed = 1, .frames = 100);
    WRITE("b", .seed = 2, .frames = 3000);
    ask("diff a b" GATE);
    assert_answer("", "verdict", "same");
    WRITE("b", .seed = 2, .frames = 3000, .solve = 0.3);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", FINDING, "solve slower call true null");
}

TEST(a_tiny_zone_does_not_decide_what_the_machine_did) {
    for (int file = 0; file < 6; file++) {
        const bool is_after = file >= 3;
        simulation self = {.b = trace_builder_create((char[]){"abcdef"[file], 0}), .now = US};
        self.thread = trace_builder_thread(self.b, "");
        for (int i = 0; i < 200; i++) {
            call(&self, "pairs", is_after ? 115e3 : 100e3);
            call(&self, "collide", 100e3);
            call(&self, "store", is_after ? 848 : 800);
        }
        trace_builder_close(self.b, true);
    }
    ask_expecting(1, "diff a b c --vs d e f" GATE);
    assert_answer("zones.0", FINDING, "pairs slower call true null");
    assert_true(fabs(number("zones.0", "change") - 0.15) < 0.01);
}

TEST(leaves_out_preemption_where_switches_show_it) {
    WRITE("a", .seed = 1, .has_switches = true);
    WRITE("b", .seed = 2, .has_switches = true, .busy = 90);
    ask("diff a b" GATE);
    assert_answer("", "by_running_time slower", "true 0");
    WRITE("b", .seed = 2, .has_switches = true, .busy = 90, .solve = 0.25);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", FINDING, "solve slower call true null");
    assert_true(fabs(number("zones.0", "change") - 0.25) < 0.01);
}

TEST(advises_switches_where_interruptions_leave_it_undecided) {
    WRITE("a", .seed = 1, .has_switches = true);
    WRITE("b", .seed = 2, .busy = 30);
    expect_success(LAPSE_PROGRAM " diff a b --fail-above 10");
    assert_contains(ran.output, "Cannot decide");
    assert_contains(ran.output, "--context-switches");
    assert_contains(ran.error, "only some of the traces have context switches");
}

TEST(blames_the_outermost_zone_that_is_called_more) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .more_culls = 2);
    ask_expecting(1, "diff a b -n cull -n update -n 'test box'" GATE);
    assert_answer("zones", FINDING,
                  "cull slower calls true null; test box slower calls false cull; update slower "
                  "call false cull");
    assert_contains(printed_by("diff a b"), "cull: it is called 600 times, from 200, and");
}

/* An interpreter: "call" and "execute" call each other, and only the innermost does any work. */
static void write_interpreter(const char *path, int64_t query_ns, unsigned busy) {
    simulation self = {{.busy = busy, .has_switches = true}, .b = trace_builder_create(path)};
    self.thread = trace_builder_thread(self.b, "");
    ADD_EVENT(self.b, SWITCH_IN, self.thread, 0, .core = 1);
    for (int i = 0; i < 3000; i++) {
        const char *const stack[] = {"script", "call", "execute", "call", "execute", "call"};
        for (size_t depth = 0; depth < 6; depth++) {
            begin(&self, stack[depth]);
            work(&self, "", 20e3);
        }
        call(&self, "query", (double)query_ns);
        for (size_t depth = 0; depth < 6; depth++)
            end(&self);
        call(&self, "draw", 100e3);
        call(&self, "audio", 100e3);
    }
    trace_builder_close(self.b, true);
}

TEST(follows_a_slowdown_through_recursion) {
    write_interpreter("a", 10 * US, 0);
    write_interpreter("b", 10 * US, 30);
    ask("diff a b --by total" GATE);
    assert_answer("zones", "change", "0; 0; 0; 0; 0; 0");
    write_interpreter("b", 200 * US, 0);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones", "is_cause follows_from",
                  "true null; false query; false query; false query; false null; false null");
}

TEST(sees_a_hitch_in_one_frame_of_twenty) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .hitch_ns = 2 * MS);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", FINDING, "solve slower hitches true null");
    assert_answer("zones.1", FINDING, "update slower hitches false solve");
    ask("diff a b --by call" GATE);
    WRITE("a", .seed = 1, .hitch_ns = 2 * MS);
    ask("diff a b" GATE);
}

TEST(sees_more_blocking_but_not_time_that_was_saved) {
    WRITE("a", .seed = 1, .has_switches = true);
    WRITE("b", .seed = 2, .has_switches = true, .blocked_ns = 300 * US);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", FINDING, "audio slower blocked true null");
    WRITE("a", .seed = 1, .has_switches = true, .period_ns = 3 * MS);
    WRITE("b", .seed = 2, .has_switches = true, .period_ns = 3 * MS, .solve = -0.8);
    ask("diff a b" GATE);
    assert_answer("", "slower", "0");
}

TEST(blames_a_new_zone_only_for_new_time) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .new_inside_ns = 300 * US);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", "name verdict is_cause", "validate added true");
    assert_answer("zones.1", FINDING, "update slower call false validate");
    WRITE("b", .seed = 2, .new_outside_ns = 500 * US);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", "name verdict is_cause", "log added true");
    WRITE("b", .seed = 2, .names_its_rest = true);
    ask("diff a b" GATE);
    assert_answer("zones.0", "name verdict is_cause", "rest added false");
}

TEST(needs_several_runs_to_tell_all_code_from_the_machine) {
    write_three('a', (run){0});
    write_three('b', (run){.all = 0.15});
    ask("diff a2 b2" GATE);
    assert_answer("", "verdict drift_is_discounted", "undecided true");
    expect_exit(3, LAPSE_PROGRAM " diff a2 b2 --fail-undecided --fail-above 10");
    assert_contains(ran.output, "Cannot decide whether anything is worse by more than 10%");
    assert_contains(ran.output, "runs a side would probably decide it");
    assert_null(strstr(ran.output, "No zone is slower"));

    ask_expecting(1, "diff a1 a2 a3 --vs b1 b2 b3" GATE);
    assert_answer("", "before_runs after_runs drift_is_discounted", "3 3 false");
    assert_answer("others.0", FINDING, "most zones alike slower zones true null");
    assert_answer("zones.0", "verdict follows_from", "slower most zones alike");
    assert_true(fabs(number("others.0", "change") - 0.15) < 0.01);
    write_three('b', (run){0});
    ask("diff a1 a2 a3 --vs b1 b2 b3 --fail-undecided" GATE);
    assert_answer("", "verdict", "same");
}

TEST(learns_the_noise_between_runs) {
    write_three('a', (run){0});
    write_three('b', (run){.solve = 0.15});
    ask_expecting(1, "diff a1 a2 a3 --vs b1 b2 b3" GATE);
    WRITE("a1", .seed = 1, .solve = -0.2);
    WRITE("a3", .seed = 1, .solve = 0.2);
    ask("diff a1 a2 a3 --vs b1 b2 b3" GATE);
    assert_answer("zones.0", "verdict", "undecided");
}

TEST(does_not_blame_what_only_stayed_behind) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .all = -0.15, .solve = 1 / 0.85 - 1);
    ask("diff a b" GATE);
    assert_answer("", "slower", "0");
}

TEST(judges_a_gpu_apart_from_the_processor) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .all = 0.2, .gpu = 0.3);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("zones.0", FINDING, "shadows slower call true null");
    assert_true(fabs(number("zones.0", "change") - 0.3) < 0.001);
}

TEST(finds_time_outside_zones_in_frames_and_samples) {
    WRITE("a", .seed = 1, .has_samples = true);
    WRITE("b", .seed = 2, .far = 1.5);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("others.0", FINDING, "frame p50 slower frames true null");
    WRITE("b", .seed = 2, .far = 0.4, .has_samples = true);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("", "slower", "0");
    assert_contains(answer("others", FINDING), "far_away slower samples true null");
}

TEST(sees_a_higher_peak_of_memory) {
    WRITE("a", .seed = 1);
    WRITE("b", .seed = 2, .leak = 2000);
    ask_expecting(1, "diff a b" GATE);
    assert_answer("others.0", "name aspect before after",
                  "peak memory of meshes memory 1000000 1400000");
    assert_contains(printed_by("diff a b"), "mostly allocated in update, 40% more");
}

/* Each site is as noisy between runs as is expected of it, so one test each would fail often. */
TEST(allows_for_the_number_of_zones) {
    uint64_t seed = 5;
    for (int file = 'a'; file <= 'f'; file++) {
        trace_builder *b = trace_builder_create((char[]){(char)file, 0});
        lapse_id thread = trace_builder_thread(b, "");
        int64_t now = 0;
        for (int site = 0; site < 200; site++) {
            char name[16];
            snprintf(name, sizeof name, "f%d", site);
            int64_t ns = 80 * US;
            for (int i = 0; i < 4; i++)
                ns += next_random(&seed) % (10 * US);
            for (int i = 0; i < 16; i++, now += ns)
                add_named_zone(b, thread, name, now, now + ns);
        }
        trace_builder_close(b, true);
    }
    ask("diff a b c --vs d e f --fail-above 5%");
    ask("diff a b --fail-above 5%");
    assert_true(number("", "undecided") > 20);
}

TEST(budgets_fail_a_job_by_the_median_run) {
    write_run("a", (run){0});
    write_run("b", (run){.solve = 1});
    ask("diff a --max-zone draw:p99=500us --max-zone 'dr*:total=100ms' --max-memory "
        "meshes=1000000");
    assert_answer("budgets", "verdict value limit",
                  "kept 500000 500000; kept 100000000 100000000; kept 1000000 1000000");
    ask("frames a");
    char expected[64];
    snprintf(expected, sizeof expected, "missed %s", answer("", "p99_ns"));
    ask_expecting(1, "diff a --max-frame p99=2ms");
    assert_answer("budgets", "verdict value", expected);
    ask("diff --vs a a b --max-frame max=3ms");
    ask_expecting(1, "diff a --vs a b b --max-frame max=3ms");
    ask_expecting(1, "diff a a --max-memory 900K");
    assert_refused("diff a --max-zone nothing:max=1ms", "has no such zone");
    assert_refused("diff a --max-memory other=1G", "has no such memory pool");
    assert_refused("diff a --max-zone draw=1ms", "PATTERN:STATISTIC=TIME");
    assert_refused("diff a --max-frame p42=1ms", "p50, p75");
}

TEST(explains_mistaken_sides) {
    assert_refused("diff a b c", "put --vs between");
    assert_refused("diff a --vs b --vs c", "--vs goes once");
    assert_refused("diff a b --vs", "too few arguments");
    assert_refused("diff a --max-frame p99=1ms" GATE, "needs a trace from before");
    assert_refused("diff --run ./game 100 --vs ./game 200", "in quotes");
    assert_refused("diff a b --keep runs", "goes with --run");
}

#define RUN_DIFF "mkdir -p tmp && LAPSE_CLOCK=manual TMPDIR=$PWD/tmp lapse diff --run "
#define PROGRAM(arguments) "'" GATE_PROGRAM " " arguments "'"

TEST(records_commands_in_turn_until_it_can_decide) {
    run_script(1, RUN_DIFF PROGRAM("100") " --vs " PROGRAM(
                      "130") " --fail-above 10 --format json >out; "
                             "status=$?; rmdir tmp && cat out && exit $status");
    assert_int_equal(ran.output[0], '{');
    assert_contains(ran.output, "solve: a typical call takes 30% longer");
    assert_contains(ran.output, "3 runs before and 3 after");
    assert_contains(ran.error, "100\n130\n130\n100\n100\n130\n");
    run_script(0, RUN_DIFF PROGRAM("100") " --vs " PROGRAM(
                      "100") " --time-limit 1ms --keep 'r%%p' >&2 && ls 'r%%p'");
    assert_string_equal(ran.output, "after-1.lapse\nbefore-1.lapse\n");
    run_script(2, RUN_DIFF PROGRAM("100") " --vs 'exit 4'; status=$?; rmdir tmp && exit $status");
    assert_contains(ran.error, "'exit 4' failed with status 4");
}

TEST(students_t_is_that_of_the_tables) {
    assert_true(fabs(lp_t_quantile(0.05, 1) - 6.314) < 0.001);
    assert_true(fabs(lp_t_quantile(0.025, 10) - 2.228) < 0.001);
    assert_true(fabs(lp_t_quantile(0.001, 15) - 3.733) < 0.001);
    assert_true(fabs(lp_t_quantile(0.0005, 60) - 3.460) < 0.001);
}
