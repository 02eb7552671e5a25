/* Recording only what matters: suspending, conditional zones, statuses, and files on demand. */
#include "scenario.h"
#include "support/commands.h"

#include <lapse/pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>

PROGRAM(two_races) {
    LAPSE_BEGIN(whole, "begun while recording");
    pass(10);
    run_on_thread(lapse_suspend);
    pass(10);
    lapse_zone_text(whole, "still noted", LAPSE_TERMINATED);
    LAPSE_END(whole);

    LAPSE_BEGIN(nothing, "begun while suspended");
    make_zones(3);
    pass(10);
    run_on_thread(lapse_resume);
    make_zones(1);
    LAPSE_END(nothing);
}

TEST(a_zone_is_decided_at_its_begin) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "two_races");
        expect("select name, start_ns, duration_ns, depth, text from zones",
               "begun while recording,0,20,0,still noted | good,30,0,0,");
        expect("select kind, time_ns from state_events where kind in ('suspend', 'resume')",
               "suspend,10 | resume,30");
        expect_no_warnings();
    }
}

static void say_everything(void) {
    static int address;
    LAPSE_SITE(site, "site");
    make_zones(1);
    LAPSE_MESSAGE("message");
    LAPSE_INSTANT("instant");
    LAPSE_PLOT("plot", 1);
    LAPSE_ALLOC(&address, 1);
    LAPSE_FREE(&address);
    lapse_flow_begin(1);
    lapse_zone_at(&site, NULL, lapse_now(), lapse_now());
    lapse_span_end(lapse_span_begin(&site, NULL));
    LAPSE_FRAME();
}

PROGRAM(pauses) {
    REQUIRE(lapse_is_suspended() && !lapse_is_recording());
    say_everything();
    lapse_suspend();
    lapse_resume();
    REQUIRE(lapse_is_recording());
    lapse_suspend_thread();
    say_everything();
    run_on_thread(say_everything);
    lapse_resume_thread();
    make_zones(1);
}

TEST(every_kind_of_event_pauses_for_a_process_or_a_thread) {
    record(IN_PROGRAM, "LAPSE_SUSPENDED=1", "pauses");
    expect(
        "select (select count(*) from zones), (select count(*) from messages), (select count(*) "
        "from instants), (select count(*) from plot_points), (select count(*) from memory_events), "
        "(select count(*) from flow_events), (select group_concat(number) from frames)",
        "4,1,1,1,2,1,2");
}

PROGRAM(straddles) {
    static lapse_mutex first = LAPSE_MUTEX_INITIALIZER("first"),
                       second = LAPSE_MUTEX_INITIALIZER("second");
    static int before, during;
    LAPSE_ALLOC(&before, 100);
    lapse_mutex_lock(&first);
    pass(1);
    lapse_suspend();
    LAPSE_FREE(&before);
    lapse_mutex_unlock(&first);
    LAPSE_ALLOC(&during, 50);
    lapse_mutex_lock(&second);
    pass(1);
    lapse_resume();
    pass(1);
    LAPSE_FREE(&during);
    lapse_mutex_unlock(&second);
    lapse_mutex_lock(&first);
    lapse_mutex_unlock(&first);
}

TEST(what_straddles_a_pause_is_neither_a_warning_nor_a_leak) {
    record(IN_RECORDER, MANUAL, "straddles");
    expect_no_warnings();
    assert_int_equal(reported("memory " TRACE, "live_bytes"), 0);
}

static int is_toggling = 1;

static void toggle_or_work(int index) {
    for (int i = 0; index == 0 && __atomic_load_n(&is_toggling, __ATOMIC_RELAXED); i++)
        (i % 2 ? lapse_resume : lapse_suspend)();
    long kept = 0;
    while (index && kept < 20000) {
        LAPSE_BEGIN(outer, "outer");
        LAPSE_BEGIN(inner, "inner");
        LAPSE_END(inner);
        LAPSE_END(outer);
        kept += (outer != 0) + (inner != 0);
    }
    static long total, finished;
    __atomic_fetch_add(&total, kept, __ATOMIC_SEQ_CST);
    if (index && __atomic_add_fetch(&finished, 1, __ATOMIC_SEQ_CST) == 3) {
        printf("%ld", __atomic_load_n(&total, __ATOMIC_SEQ_CST));
        __atomic_store_n(&is_toggling, 0, __ATOMIC_RELAXED);
    }
}

PROGRAM(toggling) {
    run_on_threads(4, toggle_or_work);
}

TEST(toggling_as_fast_as_possible_unbalances_no_thread) {
    record(IN_RECORDER, "", "toggling");
    expect("select count(*) from zones where not unfinished and not repaired and depth <= 1",
           recorded.output);
    expect_no_warnings();
}

PROGRAM(steps) {
    for (int step = 0; step < 20; step++) {
        LAPSE_FRAME_BEGIN("solve");
        LAPSE_BEGIN(z, "step");
        lapse_zone_value(z, step);
        pass(1000);
        LAPSE_END(z);
        LAPSE_FRAME_END("solve");
        pass(10);
        LAPSE_FRAME();
    }
}

TEST(a_window_of_frames_is_exact) {
    expect_success(MANUAL " " LAPSE_PROGRAM " record -o " TRACE " --frames 5:7 -- %s steps", self);
    expect("select value from zones", "5 | 6 | 7");
    expect("select number, start_ns, duration_ns from frames where name != 'solve'",
           "5,5050,1010 | 6,6060,1010 | 7,7070,1010");
    record(IN_PROGRAM, "LAPSE_FRAMES=solve=18:", "steps");
    expect("select value from zones", "18 | 19");
    record(IN_PROGRAM, "LAPSE_FRAMES=:1", "steps");
    expect("select value from zones", "0 | 1");
    record(IN_RECORDER, "LAPSE_FRAMES=typo=1:2", "steps");
    expect("select kind from warnings", "frames_not_reached");
}

static void await_suspended(int wanted) {
    while (lapse_is_suspended() != wanted)
        sleep_ms(1);
}

PROGRAM(on_schedule) {
    REQUIRE(lapse_is_suspended());
    pass(2000000000);
    await_suspended(0);
    make_zones(2);
    pass(500000000);
    await_suspended(1);
    make_zones(3);
}

TEST(delay_and_duration) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL " LAPSE_DELAY=2s LAPSE_DURATION=0.5s", "on_schedule");
        expect("select count(*) from zones", "2");
        expect("select kind, time_ns from state_events where kind != 'exit'",
               "suspend,0 | resume,2000000000 | suspend,2500000000");
    }
}

static void run_in_child(void (*work)(void)) {
    int status;
    pid_t child = fork();
    if (!child) {
        alarm(20);
        work();
        exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void record_the_rest_of_the_window(void) {
    make_zones(1);
    pass(300000000);
    await_suspended(1);
    make_zones(100);
}

static void wait_for_the_window(void) {
    make_zones(100);
    pass(500000000);
    await_suspended(0);
    make_zones(1);
    pass(200000000);
    record_the_rest_of_the_window();
}

static void stay_out_of_the_window(void) {
    pass(2000000000);
    lapse_flush();
    make_zones(100);
}

PROGRAM(forks_on_schedule) {
    pass(1500000000);
    run_in_child(wait_for_the_window);
    pass(700000000);
    await_suspended(0);
    run_in_child(record_the_rest_of_the_window);
    pass(300000000);
    await_suspended(1);
    run_in_child(stay_out_of_the_window);
}

TEST(forked_children_keep_to_the_same_delay_and_duration) {
    FOR_EACH_HOST(where) {
        if (where == IN_PROGRAM && IS_SANITIZED) /* they allow no thread after such a fork */
            continue;
        record(where, MANUAL " LAPSE_DELAY=2s LAPSE_DURATION=0.5s", "forks_on_schedule");
        expect("select count(*) from zones", "3");
    }
}

PROGRAM(signalled) {
    make_zones(1);
    announce("ready");
    await_suspended(1);
    make_zones(10);
    sleep_ms(150);
    announce("paused");
    await_suspended(0);
    make_zones(2);
}

/* For the program "signalled", once it is started. */
static void expect_toggling_by(int signal_number) {
    process_await(&recorded, "ready");
    kill(recorded.pid, signal_number);
    process_await(&recorded, "paused");
    kill(recorded.pid, signal_number);
    assert_int_equal(process_wait(&recorded), 0);
    expect("select count(*) from zones", "3");
}

TEST(a_signal_toggles) {
    FOR_EACH_HOST(where) {
        start_recording(where, "LAPSE_TOGGLE_SIGNAL=USR1", "signalled");
        expect_toggling_by(SIGUSR1);
    }
}

TEST(the_recorder_hears_a_signal_that_only_a_variable_names) {
    start_recording(IN_RECORDER, "LAPSE_TOGGLE_SIGNAL=VTALRM", "signalled");
    expect_toggling_by(SIGVTALRM);
}

static void spin(int64_t ns, int children) {
    LAPSE_ZONE_IF_SLOWER_AS(z, "spin", 3000);
    lapse_zone_textf(z, "took %d", (int)ns);
    LAPSE_MESSAGE("stays");
    make_zones(children);
    pass(ns);
}

PROGRAM(spins) {
    LAPSE_ZONE("parent");
    spin(2999, 2);
    spin(3000, 1);
    spin(10, 60000);
    spin(5000, 60000);
    pass(7);
}

TEST(a_conditional_zone_goes_or_stays_with_its_children) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "spins");
        expect("select text, duration_ns from zones where name = 'spin'",
               "took 3000,3000 | took 5000,5000");
        expect("select count(*), min(depth) from zones where name = 'good'", "60001,2");
        expect("select count(*) from messages", "4");
        expect(
            "select name, parent, sum(count), sum(total_ns) from discards where count group by 1",
            "good,spin,60002,0 | spin,parent,2,3009");
        assert_int_equal(reported("stats " TRACE " --name parent", "self_ns"), 7);
        assert_int_equal(reported("stats " TRACE " --name spin", "discarded"), 2);
        expect_no_warnings();
    }
}

PROGRAM(holds_too_much) {
    spin(10, 200000);
}

TEST(a_zone_that_holds_too_much_is_kept_and_says_so) {
    record(IN_RECORDER, MANUAL, "holds_too_much");
    expect("select count(*) from zones", "200001");
    expect("select kind, text like '%''spin''%' from warnings", "kept_zone,1");
}

PROGRAM(discards) {
    LAPSE_BEGIN(waiting, "old and childless");
    LAPSE_BEGIN(inner, "old, inside it");
    pass(1000000000);
    lapse_flush();
    lapse_discard(inner);
    LAPSE_END(inner);
    make_zones(2);
    lapse_discard(waiting);
    LAPSE_END(waiting);

    LAPSE_BEGIN_DISCARDABLE(declared, "declared");
    make_zones(5);
    pass(1000000000);
    lapse_flush();
    lapse_discard(declared);
    LAPSE_END(declared);

    LAPSE_BEGIN(young, "young");
    make_zones(8000);
    sleep_ms(100);
    lapse_discard(young);
    LAPSE_END(young);

    for (int64_t ns = 99; ns <= 100; ns++) {
        LAPSE_ZONE_RENAMED_IF_SLOWER("fast", 100, "slow");
        lapse_flush();
        pass(ns);
    }
}

TEST(zones_are_discarded_or_renamed_on_request) {
    record(IN_PROGRAM, MANUAL, "discards");
    expect("select site_name, duration_ns from zones", "fast,99 | slow,100");
    expect("select sum(count) from discards", "8011");
    expect_no_warnings();
}

PROGRAM(many_fast_spins) {
    for (int i = 0; i < 500000; i++) {
        LAPSE_ZONE_IF_SLOWER("spin", 4000000000);
    }
}

TEST(discarded_zones_take_no_room) {
    struct stat file;
    record(IN_RECORDER, "", "many_fast_spins");
    assert_int_equal(reported("stats " TRACE, "discarded"), 500000);
    assert_int_equal(stat(TRACE, &file), 0);
    assert_in_range(file.st_size, 1, 100000);
}

PROGRAM(named_sites) {
    for (int64_t ns = 1000; ns <= 4000; ns += 1000) {
        {
            LAPSE_ZONE("spin a,b=c");
            pass(ns);
        }
        LAPSE_ZONE("log line");
        LAPSE_ZONE("format");
    }
    REQUIRE(lapse_set_min_duration("spin*", LAPSE_NO_THRESHOLD) == 0 &&
            lapse_set_status("log*", LAPSE_ON) == 0);
    REQUIRE(lapse_set_status("bad\\", LAPSE_ON) == EINVAL &&
            lapse_set_status("x", (lapse_status)9) == EINVAL);
    LAPSE_ZONE("spin late");
    LAPSE_ZONE("log late");
}

TEST(patterns_give_thresholds_and_statuses_without_recompiling) {
    const char *counts = "select name, count(*) from zones group by 1",
               *expected = "log late,1 | \"spin a,b=c\",2 | spin late,1";
    expect_success(MANUAL " " LAPSE_PROGRAM " record -o " TRACE
                          " --min-duration 'spin*=3us' --status "
                          "'l?g*=off' --status format=off -- %s named_sites",
                   self);
    expect(counts, expected);
    record(IN_PROGRAM,
           MANUAL
           " LAPSE_MIN_DURATION='spin a,b=c=3us,none=1s' LAPSE_STATUS='log*=OFF_WITH_DESCENDANTS'",
           "named_sites");
    expect("select name, count(*) from zones where name != 'spin late' group by 1",
           "log late,1 | \"spin a,b=c\",2");
}

TEST(a_bad_flag_is_refused_and_a_bad_variable_is_one_warning) {
    static const char *const bad[][2] = {
        {"--min-duration spin=3", "ns, us, ms"}, {"--status a=maybe", "force-on"},
        {"--status 'a\\'", "PATTERN=VALUE"},     {"--flight 12parsecs", "K, M or G"},
        {"--frames 9:3", "FIRST:LAST"},          {"--delay -1s", "ns, us, ms"},
        {"--toggle-signal KILL", "USR1"},        {"--frame-budget 1ms", "--flight"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        expect_failure(bad[i][1], LAPSE_PROGRAM " record -o " TRACE " %s -- %s steps", bad[i][0],
                       self);
        assert_false(file_exists(TRACE));
    }
    record(IN_PROGRAM, "LAPSE_MIN_DURATION=step=fast", "steps");
    assert_contains(recorded.error,
                    "lapse: ignoring LAPSE_MIN_DURATION=step=fast: expected PATTERN=VALUE");
    assert_string_equal(strchr(recorded.error, '\n'), "\n");
    expect("select count(*) from zones", "20");
}

PROGRAM(many_files) {
    lapse_thread_name("Main");
    make_zones(9);
    lapse_token across = 0;
    for (int i = 1; i <= 20; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.lapse", i);
        REQUIRE(lapse_start(path, 0) == 0 && lapse_start("other.lapse", 0) == EBUSY);
        LAPSE_SITE(site, "across");
        across = across ? across : lapse_begin(&site);
        make_zones(i);
        pass(10);
        if (i == 20)
            lapse_end(across);
        REQUIRE(lapse_stop() == 0 && lapse_last_record_count() >= (uint64_t)i);
        make_zones(100);
    }
    REQUIRE(lapse_stop() == ENOENT && lapse_start("1.lapse", 0) == EEXIST &&
            lapse_start("no/such", 0) == ENOENT);
    REQUIRE(lapse_start("1.lapse", LAPSE_OVERWRITE) == 0);
    make_zones(7);
    REQUIRE(lapse_flush() == 0);
    _exit(0);
}

static void expect_many_files(void) {
    const char *summary = "select name, count(*), max(depth), sum(unfinished), min(start_ns), "
                          "thread from zones group by 1";
    expect_in("1.lapse", summary, "good,7,0,0,0,Main");
    expect_in("2.lapse", summary, "across,1,0,1,-10,Main | good,2,1,0,0,Main");
    expect_in("20.lapse", summary, "across,1,0,0,-190,Main | good,20,1,0,0,Main");
}

TEST(a_program_starts_and_stops_many_recordings) {
    run_alone(MANUAL, "many_files");
    expect_many_files();
}

TEST(it_can_do_so_under_the_recorder_too) {
    record(IN_RECORDER, MANUAL, "many_files");
    expect_many_files();
    expect("select count(*) from zones", "2227");
}

PROGRAM(forces_many) {
    LAPSE_ZONE_STATUS("quiet", LAPSE_ON_WITHOUT_CHILDREN);
    for (int i = 0; i < 2000; i++) {
        {
            LAPSE_ZONE_WITH(z, "forced", 0, LAPSE_FORCE_ON, 1);
            if (i * i % 23 < 7)
                lapse_zone_value(z, i);
        }
        make_zones(1);
        if (i % 20 == 0)
            lapse_flush();
    }
}

TEST(suppression_lasts_while_the_buffer_of_its_begin_is_reused) {
    record(IN_PROGRAM, "", "forces_many");
    expect("select name, count(*) from zones group by 1", "forced,2000 | quiet,1");
}

PROGRAM(outside_nesting) {
    LAPSE_SITE(span_site, "odd span");
    LAPSE_SITE(at_site, "odd at");
    LAPSE_ZONE("parent");
    for (int64_t ns = 10; ns <= 1000; ns *= 10) {
        int64_t begin = lapse_now();
        lapse_span span = lapse_span_begin(&span_site, "named");
        pass(ns);
        lapse_span_end(span);
        lapse_zone_at(&at_site, NULL, begin, begin + ns);
        lapse_zone_at(&at_site, "on a lane", begin, begin + ns);
    }
}

TEST(spans_and_explicit_times_obey_thresholds_and_budgets) {
    record(IN_PROGRAM,
           MANUAL " LAPSE_MIN_DURATION=odd*=100ns LAPSE_FLIGHT=1M LAPSE_ZONE_BUDGET=*span=500ns",
           "outside_nesting");
    expect("select duration_ns, count(*) from zones group by 1", "100,3 | 1000,3 | 1110,1");
    expect("select name, sum(count), sum(total_ns) from discards group by 1",
           "odd at,2,20 | odd span,1,10");
    assert_contains(recorded.error, "zone 'odd span' took 1 us; wrote ");
    expect_no_warnings();
}
