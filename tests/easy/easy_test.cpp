// Programs written for easy_profiler.
#include <easy/profiler.h>

#include <inttypes.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <thread>

#include "client/scenario.h"
#include "os/counter.h"

TEST(everything_that_the_interface_can_say_is_recorded) {
    assert_int_equal(process_run(&recorded, MANUAL " TMPDIR=. " CONFORMANCE_PROGRAM), 0);
    assert_string_equal(recorded.error, "");
    const char *trace = "first.prof";
    expect_in(trace, "select name, duration_ns, depth from zones where not unfinished",
              "ended early,10,1 | non-scoped,20,1 | even,0,1 | odd,0,1 | even,0,1 | at the end,0,1 "
              "| temporary,0,1 | made static,0,1 | blocks,30,0 | "
              "under off,0,1 | forced,0,1 | forced quiet,0,2 | quiet,0,1 | statuses,0,0 | "
              "named by hand,0,1 | stored,5000,1 | by hand,5000,0 | frame,100,1 | work,0,0");
    expect_in(trace, "select name from zones where unfinished", "open at the dump");
    expect_in(trace,
              "select printf('%06x', color) from zones where name in ('blocks', 'ended early') "
              "order by name",
              "e040fb | f44336");
    expect_in(trace, "select name, thread from instants",
              "tick,Main | temporary,Main | by hand,Main | ThreadFinished,Worker");
    expect_in(
        trace,
        "select substr(name, 1, 8), value from plot_points where name not in ('position', 'front')",
        "flag,1 | mode,2 | health,-7 | health @,8 | state,running | literal,text | part,run | set "
        "by h,2.5");
    expect_in(trace,
              "select name, value like '%1.5%2.5%', value like '%3%' from plot_points where name "
              "in ('position', 'front') order by 1",
              "front,1,0 | position,1,1");
    expect_in(trace, "select duration_ns from frames", "30 | 0 | 5000");
    expect_in(trace, "select text from warnings", "");
    assert_int_equal(reported("stats first.prof --name even", "count"), 2);
    expect_in("second.prof", "select name, duration_ns from zones where not unfinished",
              "frame,200");

    // 19 blocks, 4 events and 10 values; then one block; and each run-time name was evaluated once.
    assert_string_equal(recorded.output, "33 1 2");
    process_run(&recorded, "ls");
    assert_string_equal(recorded.output, "first.prof\nsecond.prof\n");
}

PROGRAM(never_enables) {
    for (int i = 0; i < 5; i++) {
        EASY_BLOCK("frame");
        LAPSE_ZONE("native");
    }
}

TEST(recording_turns_the_switch_on_unless_the_user_says_otherwise) {
    FOR_EACH_HOST(where) {
        record(where, "", "never_enables");
        expect("select name, count(*), max(depth) from zones group by 1", "frame,5,0 | native,5,1");
    }
    record(IN_RECORDER, "LAPSE_SUSPENDED=1", "never_enables");
    expect("select count(*) from zones", "0");
    record(IN_RECORDER, "LAPSE_FRAMES=2:3", "never_enables");
    expect("select (select count(*) from zones), group_concat(number, ' ') from frames", "4,2 3");
}

PROGRAM(dumps) {
    EASY_PROFILER_ENABLE;
    { EASY_BLOCK("kept"); }
    REQUIRE(profiler::dumpBlocksToFile("no/such/folder") == 0);
    REQUIRE(profiler::dumpBlocksToFile("dump.bin") == 1);
}

TEST(a_dump_works_beside_another_recording_and_can_be_tried_again) {
    FOR_EACH_HOST(where) {
        record(where, "", "dumps");
        assert_contains(recorded.error, "cannot write no/such/folder: No such file");
        expect("select name from zones", "kept");
        expect_in("dump.bin", "select name from zones", "kept");
    }
}

PROGRAM(listens) {
    profiler::startListen(static_cast<uint16_t>(strtol(program_argument, nullptr, 10)));
    REQUIRE(profiler::isListening());
    { EASY_BLOCK("unwatched"); }
    announce("ready");
    while (!profiler::isEnabled() || !lapse_is_connected())
        sleep_ms(1);
    { EASY_BLOCK("watched"); }
}

TEST(attaching_turns_the_switch_on) {
    process recorder;
    int port, holder = reserve_port(&port);
    process_start(&recorded, "%s listens %d", self, port);
    process_await(&recorded, "ready");
    assert_int_equal(
        process_run(&recorder, LAPSE_PROGRAM " record -o " TRACE " --connect 127.0.0.1:%d", port),
        0);
    assert_int_equal(process_wait(&recorded), 0);
    close(holder);
    expect("select name from zones", "watched");
}

static std::string long_name(char letter) {
    return std::string(40, letter);
}

PROGRAM(names_by_temporary) {
    EASY_BLOCK(long_name('a').c_str());
    std::string in_its_place = long_name('b');
}

TEST(a_name_from_a_temporary_is_not_read_after_it_is_gone) {
    record(IN_PROGRAM, "", "names_by_temporary");
    expect("select name from zones", long_name('a').c_str());
}

PROGRAM(forks) {
    EASY_PROFILER_ENABLE;
    { EASY_BLOCK("before"); }
    pid_t child = fork();
    { EASY_BLOCK(child ? "parent" : "child"); }
    REQUIRE(profiler::dumpBlocksToFile(child ? "parent.prof" : "child.prof") == (child ? 2 : 1));
    int status = 0;
    REQUIRE(!child || (waitpid(child, &status, 0) == child && status == 0));
}

TEST(a_forked_child_dumps_its_own_blocks) {
    if (IS_SANITIZED) // they allow no thread after such a fork
        skip();
    run_alone("", "forks");
    expect_in("parent.prof", "select name from zones", "before | parent");
    expect_in("child.prof", "select name from zones", "child");
}

// Writes what the SystemTap script would, for one wait inside the block.
PROGRAM(logs_switches) {
    EASY_SET_EVENT_TRACING_ENABLED(true);
    EASY_EVENT_TRACING_SET_LOG("switches.log");
    EASY_PROFILER_ENABLE;
    FILE *log = fopen("switches.log", "w");
    {
        EASY_BLOCK("waits");
        sleep_ms(2);
        fprintf(log, "1 %d 5 long ago 5\n", getpid());
        fprintf(log, "%" PRIu64 " %d 71 Web Content 70\n", lp_read_counter(), getpid());
        sleep_ms(10);
        fprintf(log, "%" PRIu64 " 71 %d test %d\n", lp_read_counter(), getpid(), getpid());
        sleep_ms(2);
    }
    fclose(log);
    REQUIRE(profiler::dumpBlocksToFile("logged.prof") == 1);
}

TEST(a_dump_reads_the_switch_log) {
    run_alone("LAPSE_CLOCK=counter", "logs_switches");
    expect_in("logged.prof",
              "select next_name, next_tid, next_pid, s.duration_ns >= 9900000, out_ns > start_ns, "
              "in_ns < end_ns from switches s, zones",
              "Web Content,71,70,1,1,1");
}

// Among the switches of other processes.
static void log_waits_last_first(FILE *log) {
    EASY_BLOCK("waits");
    sleep_ms(2);
    uint64_t first = lp_read_counter();
    sleep_ms(10);
    uint64_t step = (lp_read_counter() - first) / 2000;
    for (uint64_t at = first + 1998 * step; at >= first; at -= 2 * step) {
        fprintf(log, "%" PRIu64 " 1 %d test %d\n", at + step, gettid(), getpid());
        fprintf(log, "%" PRIu64 " %d 1 init 1\n", at, gettid());
        fprintf(log, "%" PRIu64 " 0 1 init 1\n", at);
    }
    sleep_ms(2);
}

PROGRAM(logs_many_switches) {
    EASY_SET_EVENT_TRACING_ENABLED(true);
    EASY_EVENT_TRACING_SET_LOG("many.log");
    EASY_PROFILER_ENABLE;
    FILE *log = fopen("many.log", "w");
    std::thread(log_waits_last_first, log).join();
    fputs("WARNING: skipped probes\nand more\n", log);
    fclose(log);
    REQUIRE(profiler::dumpBlocksToFile("many.prof") > 0);
}

TEST(whose_lines_may_be_many_and_in_any_order) {
    run_alone("LAPSE_CLOCK=counter", "logs_many_switches");
    expect_in("many.prof", "select count(*), min(duration_ns) > 0, max(next_name) from switches",
              "1000,1,init");
    expect_in("many.prof", "select count from warnings where text like '%line 3001 on%'", "2");
}

static void expect_log_to_be_refused() {
    run_alone("LAPSE_CLOCK=counter", "logs_switches");
    expect_in("logged.prof", "select count(*) from switches", "0");
    assert_contains(ask("logged.prof", "select text from warnings"), "another user owns it");
}

TEST(but_not_one_that_another_user_may_have_written) {
    fclose(fopen("switches.log", "w"));
    assert_int_equal(chmod("switches.log", 0666), 0);
    expect_log_to_be_refused();
    if (geteuid() != 0)
        skip();
    assert_int_equal(chmod("switches.log", 0644) | chown("switches.log", 123, 123), 0);
    expect_log_to_be_refused();
    assert_int_equal(unlink("switches.log") | symlink("own.log", "switches.log") |
                         lchown("switches.log", 123, 123),
                     0);
    expect_log_to_be_refused();
}

TEST(a_dump_leaves_the_file_that_it_replaces_to_its_readers) {
    FILE *older = fopen("logged.prof", "w+");
    assert_true(fputs("old", older) >= 0 && fflush(older) == 0 && chmod("logged.prof", 0600) == 0);
    run_alone("", "logs_switches");
    struct stat status;
    assert_true(fstat(fileno(older), &status) == 0 && status.st_size == 3);
    assert_true(stat("logged.prof", &status) == 0 && (status.st_mode & 0777) == 0600);
    expect_in("logged.prof", "select name from zones", "waits");
    fclose(older);
}

PROGRAM(traces_events) {
    EASY_SET_EVENT_TRACING_ENABLED(true);
    EASY_PROFILER_ENABLE;
    {
        EASY_BLOCK("waits");
        sleep_ms(10);
    }
    REQUIRE(profiler::dumpBlocksToFile("traced.prof") == 1);
}

TEST(event_tracing_records_switches_or_says_why_not) {
    run_alone("", "traces_events");
    bool is_forbidden = strstr(recorded.error, "context switches are missing") != nullptr;
    expect_in("traced.prof", "select coalesce(blocked_ns > 5000000, 0) from zones",
              is_forbidden ? "0" : "1");
}
