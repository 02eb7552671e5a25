/* Plain recording: what `lapse record` and LAPSE_OUTPUT make of well-behaved programs. */
#include "scenario.h"
#include "support/commands.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

PROGRAM(one_zone) {
    LAPSE_ZONE("only");
}

TEST(a_single_zone_is_there_every_time) {
    for (int run = 0; run < 10; run++) {
        FOR_EACH_HOST(where) {
            record(where, "", "one_zone");
            expect("select name, unfinished from zones", "only,0");
        }
    }
    assert_true(reported("info " TRACE, "complete"));
}

PROGRAM(tree) {
    lapse_thread_name("first");
    lapse_thread_name("Main");
    LAPSE_FUNCTION();
    pass(10);
    {
        LAPSE_ZONE_COLORED("physics", 0x336699);
        pass(100);
    }
    LAPSE_BEGIN(z, "read");
    pass(20);
    LAPSE_NEXT(z, "parse");
    pass(30);
    LAPSE_END(z);
    LAPSE_ZONE_IF("inactive", 0);
    LAPSE_ZONE_IF("active", 1);
    pass(5);
}

TEST(zones_nest_with_exact_times) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "tree");
        expect("select name, start_ns, duration_ns, self_ns, depth, thread from zones order by "
               "start_ns",
               "tree_program,0,165,10,0,Main | physics,10,100,100,1,Main | read,110,20,20,1,Main | "
               "parse,130,30,30,1,Main | active,160,5,5,1,Main");
        expect("select function, file like '%zones_test.c', line > 0, color from sites where name "
               "= 'physics'",
               "tree_program,1,1,3368601");
        expect_no_warnings();
    }
}

PROGRAM(phases) {
    for (int i = 0; i < 20000; i++) {
        LAPSE_BEGIN(z, "a");
        LAPSE_NEXT(z, "b");
        LAPSE_END(z);
    }
}

TEST(next_ends_and_begins_at_one_instant) {
    record(IN_RECORDER, "", "phases");
    expect("select count(*), sum(gap) from (select name, start_ns - lag(end_ns) over (order by "
           "start_ns, end_ns, name) as gap from zones) where name = 'b'",
           "20000,0");
}

static int64_t system_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Long enough for the half of the counter that entries leave out to change. */
PROGRAM(naps) {
    for (int i = 0; i < 9; i++) {
        int64_t before = system_ns();
        LAPSE_BEGIN(z, "nap");
        int64_t inside = system_ns();
        sleep_ms(*program_argument ? 250 : 3);
        inside = system_ns() - inside;
        lapse_zone_value(z, inside);
        LAPSE_END(z);
        LAPSE_PLOT("outside", system_ns() - before);
    }
}

TEST(durations_agree_with_the_system_clock_whichever_is_read) {
    const char *agreeing =
        "select count(*) from (select duration_ns, value as inside, row_number() over (order by "
        "start_ns) as n from zones) join (select value as outside, row_number() over (order by "
        "time_ns) as n from plot_points) using (n) where duration_ns between inside - 20000 and "
        "outside + 20000";
    record(IN_RECORDER, "LAPSE_CLOCK=counter", "naps long");
    expect(agreeing, "9");
    expect("select value from properties where name = 'clock'", "counter");
    record(IN_PROGRAM, "LAPSE_CLOCK=monotonic", "naps");
    expect(agreeing, "9");
    expect("select value from properties where name = 'clock'", "monotonic");
}

PROGRAM(weeks) {
    LAPSE_ZONE("run");
    for (int week = 0; week < 8; week++) {
        pass(7 * 24 * 3600 * 1000000000LL);
        LAPSE_ZONE("tick");
        pass(1);
    }
}

TEST(weeks_keep_their_nanoseconds) {
    record(IN_PROGRAM, MANUAL, "weeks");
    expect("select name, count(*), max(start_ns), max(duration_ns) from zones group by 1",
           "run,1,0,4838400000000008 | tick,8,4838400000000007,1");
}

PROGRAM(minutes) {
    for (int minute = 0; minute < 500000; minute++) {
        LAPSE_ZONE("minute");
        pass(60 * 1000000000LL);
    }
}

TEST(so_do_minutes_that_pass_while_the_drain_is_reading) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "minutes");
        expect("select duration_ns, count(*) from zones group by 1 limit 3", "60000000000,500000");
    }
}

enum {
    SITES = IS_SANITIZED ? 20000 : 1000000,
    THREADS = IS_SANITIZED ? 2000 : 100000
};

PROGRAM(many_sites) {
    for (int i = 0; i < SITES; i++) {
        char name[16];
        snprintf(name, sizeof name, "s%d", i);
        lapse_site site = {.name = name};
        lapse_end(lapse_begin(lapse_site_define(&site)));
    }
}

TEST(a_million_sites) {
    record(IN_RECORDER, "", "many_sites");
    assert_int_equal(ask_number(TRACE, "select count(*) from sites"), SITES);
    expect("select count(*) from zones where name = 's19999'", "1");
}

static void short_life(int index) {
    (void)index;
    make_zones(1);
}

PROGRAM(many_threads) {
    for (int i = 0; i < THREADS / 500; i++)
        run_on_threads(500, short_life);
}

TEST(a_hundred_thousand_threads) {
    record(IN_RECORDER, "LAPSE_CONTEXT_SWITCHES=0", "many_threads");
    assert_int_equal(reported("info " TRACE, "threads"), THREADS);
    assert_int_equal(reported("info " TRACE, "zones"), THREADS);
}

static pthread_barrier_t all_have_chunks;

static void fill_and_park(int index) {
    make_zones(3000);
    pthread_barrier_wait(&all_have_chunks);
    if (index == 0)
        make_zones(20000);
    pthread_barrier_wait(&all_have_chunks);
}

PROGRAM(parked_threads) {
    pthread_barrier_init(&all_have_chunks, NULL, 8);
    run_on_threads(8, fill_and_park);
}

TEST(parked_threads_that_hold_the_whole_pool_stop_nobody) {
    FOR_EACH_HOST(where) {
        record(where, "LAPSE_POOL=64K", "parked_threads");
        expect("select count(*) from zones", "44000");
    }
}

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    REQUIRE(folder && closedir(folder) == 0);
    return count;
}

PROGRAM(unasked) {
    int descriptors = count_entries("/proc/self/fd");
    make_zones(1000);
    LAPSE_FRAME();
    LAPSE_MESSAGE("unheard");
    struct sigaction action;
    sigaction(SIGABRT, NULL, &action);
    REQUIRE(action.sa_handler == SIG_DFL);
    REQUIRE(count_entries("/proc/self/task") == 1 &&
            count_entries("/proc/self/fd") == descriptors && count_entries(".") == 0);
    REQUIRE(!lapse_is_recording() && lapse_flush() == 0 && lapse_stop() == ENOENT &&
            lapse_snapshot("no.lapse") == ENODATA);
    REQUIRE(count_entries("/proc/self/task") == 1);
}

TEST(a_program_that_is_not_asked_to_record_does_nothing) {
    run_alone("", "unasked");
    assert_string_equal(recorded.error, "");
}

PROGRAM(exits_with_7) {
    make_zones(1);
    exit(7);
}

TEST(record_passes_on_the_status_and_never_overwrites) {
    expect_exit(7, LAPSE_PROGRAM " record -o " TRACE " -- %s exits_with_7", self);
    assert_contains(ran.error, "wrote " TRACE ": 1 zone,");
    expect_exit(2, LAPSE_PROGRAM " record -o " TRACE " -- %s one_zone", self);
    assert_string_equal(ran.error, "lapse: " TRACE " exists; use -f to overwrite it\n");
    expect_exit(127, LAPSE_PROGRAM " record -f -o " TRACE " -- ./missing");
    assert_contains(ran.error, "cannot run ./missing: No such file");
    expect_exit(127, LAPSE_PROGRAM " record -f -o " TRACE " -- sh -c 'exit 127'");
    assert_contains(ran.error, "did not start");
    expect("select name from zones", "good");
    expect_success(LAPSE_PROGRAM " record -qf -o " TRACE " %s one_zone", self);
    assert_string_equal(ran.error, "");
    expect("select name from zones", "only");
}

TEST(lapse_output_keeps_both_the_old_trace_and_the_new) {
    record(IN_PROGRAM, "", "tree");
    run_alone("LAPSE_OUTPUT=" TRACE, "one_zone");
    assert_contains(recorded.error, TRACE " exists, so recording to trace-2.lapse");
    expect("select count(*) from zones", "5");
    expect_in("trace-2.lapse", "select name from zones", "only");
    run_alone("LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE, "one_zone");
    expect("select name from zones", "only");
    run_alone("LAPSE_OUTPUT=no/such/folder", "one_zone");
    assert_contains(recorded.error, "cannot write no/such/folder: No such file");
}

TEST(a_program_without_instrumentation_is_told_how) {
    expect_success(LAPSE_PROGRAM " record -o " TRACE " -- true");
    assert_contains(ran.error, "true is not instrumented");
    assert_contains(ran.error, "LAPSE_ZONE");
    assert_false(file_exists(TRACE));
}

TEST(a_terminal_gets_a_status_line) {
    process_run(&ran,
                "TERM=xterm script -qec '" LAPSE_PROGRAM " record -o " TRACE
                " -- %s naps long' /dev/null",
                self);
    assert_contains(ran.output, "\033[Krecording ");
    assert_contains(ran.output, "\033[Klapse: wrote");
}

PROGRAM(family) {
    LAPSE_ZONE("parent");
    make_zones(3);
    pid_t forked = fork();
    if (forked == 0) {
        make_zones(IS_SANITIZED ? 0 : 5);
        if (IS_SANITIZED) /* they do not let a forked child start threads */
            _exit(0);
        return;
    }
    pid_t executed = fork();
    if (executed == 0)
        _exit(execl(self, self, "one_zone", (char *)NULL));
    waitpid(forked, NULL, 0);
    waitpid(executed, NULL, 0);
}

TEST(children_are_processes_of_the_same_recording) {
    FOR_EACH_HOST(where) {
        record(where, "", "family");
        expect("select count(*) from zones group by process_id order by 1",
               IS_SANITIZED ? "1 | 4" : "1 | 4 | 5");
        expect_no_warnings();
    }
}

PROGRAM(crowd) {
    struct rlimit limit;
    int gate[2];
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur == 32 && pipe(gate) == 0);
    for (int i = 0; i < 40; i++) {
        if (fork())
            continue;
        make_zones(1);
        close(gate[1]);
        REQUIRE(lapse_flush() == 0);
        _exit((int)read(gate[0], gate, 1));
    }
    REQUIRE(lapse_flush() == 0);
    close(gate[1]);
    while (wait(NULL) > 0)
        continue;
}

TEST(more_processes_than_the_recorder_has_descriptors_at_first) {
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, usual.rlim_max});
    start_recording(IN_RECORDER, "", "crowd");
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_int_equal(process_wait(&recorded), 0);
    expect("select count(distinct process_id) from zones", "40");
}

PROGRAM(inherits) {
    LAPSE_SITE(site, "span");
    static int memory, lock;
    lapse_id kind = lapse_lock_define("lock", __FILE__, __LINE__);
    lapse_thread_name("forker");
    LAPSE_ALLOC(&memory, sizeof memory);
    lapse_lock_obtain(kind, &lock, LAPSE_LOCK_EXCLUSIVE);
    lapse_span inherited = lapse_span_begin(&site, "inherited");
    pid_t child = fork();
    lapse_span own = lapse_span_begin(&site, "own");
    LAPSE_FREE(&memory);
    lapse_lock_release(kind, &lock, LAPSE_LOCK_EXCLUSIVE);
    lapse_span_end(inherited);
    pass(10);
    lapse_span_end(own);
    make_zones(1);
    if (child)
        waitpid(child, NULL, 0);
}

TEST(a_forked_child_may_let_go_of_what_it_inherited) {
    record(IN_RECORDER, MANUAL, "inherits");
    expect_no_warnings();
    expect("select duration_ns from zones where name = 'own'", "10 | 10");
    expect("select thread from zones where name = 'good'", "forker | forker");
}

PROGRAM(daemon) {
    make_zones(10);
    REQUIRE(lapse_flush() == 0);
    for (int descriptor = 3; descriptor < 64; descriptor++)
        close(descriptor);
    FILE *own = fopen("own.txt", "w");
    REQUIRE(chdir("/") == 0);
    sleep_ms(200);
    make_zones(10);
    REQUIRE(lapse_flush() == 0 && lseek(fileno(own), 0, SEEK_END) == 0);
    fclose(own);
}

TEST(a_program_may_close_our_descriptors_and_reuse_their_numbers) {
    FOR_EACH_HOST(where) {
        record(where, "", "daemon");
        expect("select count(*) from zones", "20");
    }
}

static void *outlive_main(void *unused) {
    sleep_ms(20);
    make_zones(2);
    return unused;
}

PROGRAM(main_leaves_first) {
    pthread_t thread;
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_detach(thread);
    pthread_exit(NULL);
}

TEST(the_drain_does_not_keep_a_process_alive) {
    if (IS_SANITIZED) /* their own threads would */
        skip();
    record(IN_PROGRAM, "", "main_leaves_first");
    expect("select count(*) from zones", "2");
    assert_true(reported("info " TRACE, "complete"));
}
