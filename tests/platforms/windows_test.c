/* What is particular to Windows. test_windows.sh runs this on programs/windows.c, once with the
 * client as a DLL and once with it in the executable. */
#include "client/scenario.h"
#include "support/commands.h"

#include <sys/stat.h>

#define GOOD_ZONES "select count(*) from zones where name = 'good'"

static bool is_static(void) {
    return strstr(self, "_static") != NULL;
}

TEST(an_executable_and_a_dll_share_each_threads_zones) {
    record(IN_PROGRAM, "", "modules");
    expect("select name, count(*), min(depth), count(distinct thread_id) from zones where name not "
           "like 'library%' group by 1",
           "caller,4,0,4 | in_library,40,1,4");
    expect("select name from zones where name like 'library%'",
           is_static() ? "" : "library_starts | library_ends");
    expect("select main from threads", "1 | 0 | 0 | 0");
    expect("select name like 'windows%.exe' from processes", "1");
    expect("select count(*) from properties where value != '' and name in ('host', 'processor', "
           "'command_line')",
           "3");
    assert_true(reported("info " TRACE, "complete"));
    expect_no_warnings();
}

TEST(durations_agree_with_the_system_clock) {
    static const char *const clocks[] = {"LAPSE_CLOCK=counter", "LAPSE_CLOCK=monotonic"};
    for (int i = 0; i < 2; i++) {
        record(IN_PROGRAM, clocks[i], "naps");
        expect("select duration_ns between z.value - 20000 and p.value + 20000 from zones z, "
               "plot_points p where z.name = 'nap'",
               "1");
    }
}

TEST(a_full_pool_loses_nothing_and_leaves_the_last_error_alone) {
    record(IN_PROGRAM, "LAPSE_POOL=64K LAPSE_CLOCK=counter", "floods");
    expect("select count(*) from zones where name = 'flood'", "300000");
}

TEST(the_pool_is_committed_only_as_it_is_used) {
    record(IN_PROGRAM, "", "commits");
    char *rest;
    assert_in_range(strtol(recorded.output, &rest, 10), 0, 4);
    assert_true(strtol(rest, NULL, 10) > 600);
    expect("select count(*), count(distinct thread_id) from zones where name = 'good'",
           "150300,301");
}

TEST(paths_may_be_in_any_script_and_of_any_length) {
    assert_int_equal(mkdir("测试.é", 0777), 0);
    run_alone("'LAPSE_OUTPUT=测试.é\\трасса🙂'", "one_zone");
    run_alone("'LAPSE_OUTPUT=测试.é\\трасса🙂'", "one_zone");
    assert_contains(recorded.error, "recording to 测试.é\\трасса🙂-2 ");
    run_alone("LAPSE_OVERWRITE=1 LAPSE_OUTPUT=测试.é/трасса🙂", "modules");
    expect_in("测试.é/трасса🙂", "select count(*) from zones where name = 'caller'",
              "4");
    expect_in("测试.é/трасса🙂-2", "select count(*) from zones where name = 'only'",
              "1");

    char variable[300];
    snprintf(variable, sizeof variable, "LAPSE_OUTPUT=%0250d", 0);
    run_alone(variable, "one_zone");
    assert_true(file_exists(strchr(variable, '=') + 1));
    run_alone("LAPSE_OUTPUT=no/such/folder", "one_zone");
    assert_contains(recorded.error, "cannot write no/such/folder: No such file");
    run_alone("", "path_in_a_code_page");
}

TEST(ranks_share_a_folder) {
    for (int job = 0; job < 2; job++) {
        for (int rank = job; rank < 3; rank++) {
            char variables[128];
            snprintf(variables, sizeof variables,
                     "LAPSE_OVERWRITE=1 LAPSE_OUTPUT=测试 SLURM_JOB_ID=%d SLURM_PROCID=%d "
                     "SLURM_STEP_ID=0 SLURM_NTASKS=3",
                     job + 1, rank);
            run_alone(variables, "one_zone");
        }
        assert_int_equal(ask_number("测试", "select count(*) from zones where name = 'only'"),
                         3 - job);
    }
}

TEST(a_child_process_joins_the_recording) {
    record(IN_PROGRAM, "", "parent");
    expect("select count(distinct process_id) from zones where name in ('parent', 'only')", "2");
}

static void expect_ending(const char *program, int status) {
    start_recording(IN_PROGRAM, "", program);
    assert_int_equal(process_wait(&recorded), status);
    expect(GOOD_ZONES, "1000");
}

TEST(every_orderly_end_completes_the_file) {
    static const char *const programs[] = {"ends exit", "ends exit-on-thread", "ends main-first"};
    for (int i = 0; i < 3; i++) {
        expect_ending(programs[i], i < 2 ? 7 : 0);
        assert_true(reported("info " TRACE, "complete"));
    }
    expect("select count(*) from zones where name = 'last'", "1");
}

TEST(threads_that_are_cut_off_hang_nothing) {
    for (int run = 0; run < 3; run++) {
        expect_ending("ends busy", 7);
        expect_ending("ends busy-ExitProcess", 7);
    }
    expect_ending("ends TerminateProcess", 7);
    assert_false(reported("info " TRACE, "complete"));
}

/* The drain's thread may be in the middle of a step, though hardly ever. */
TEST(ExitProcess_completes_the_file_while_the_drain_naps) {
    if (is_static()) /* Wine tells an executable nothing of it */
        return;
    int tries = 0;
    do {
        assert_true(++tries < 10);
        expect_ending("ends ExitProcess", 7);
    } while (!reported("info " TRACE, "complete"));
}

/* Linux sees the lowest byte of Windows' exit code. */
static void expect_crash(const char *program, int status, int signal_number, const char *output) {
    start_recording(IN_PROGRAM, "", program);
    assert_int_equal(process_wait(&recorded), status);
    assert_string_equal(recorded.output, output);
    assert_int_equal(ask_number(TRACE, "select signal from state_events where kind = 'crash'"),
                     signal_number);
    expect("select thread, replace(text, char(10), ' > ') from state_events where kind = 'crash'",
           "worker,outer > inner");
    expect(GOOD_ZONES, "3");
}

TEST(crashes_are_recorded_and_the_status_stays) {
    expect_crash("crashes fault", 0x05, SIGSEGV, "");
    expect("select address from state_events where kind = 'crash'", "4656");
    expect_crash("crashes division", 0x94, SIGFPE, "");
    expect_crash("crashes stack", 0xfd, SIGSEGV, "");
    expect_crash("crashes abort", 3, SIGABRT, "");
}

TEST(the_programs_own_handlers_still_run) {
    expect_crash("crashes filtered", 0x05, SIGSEGV, "own filter\n");
    expect_crash("crashes abort-handled", 9, SIGABRT, "own handler\n");
}

TEST(a_fault_that_the_program_handles_is_no_crash) {
    record(IN_PROGRAM, "", "handles_its_faults");
    expect("select count(*) from state_events where kind = 'crash'", "0");
}

TEST(a_crash_takes_a_snapshot) {
    assert_int_not_equal(process_run(&ran, "LAPSE_FLIGHT=1M %s crashes", self), 0);
    expect_in("snapshot-1.lapse", "select name from zones where unfinished order by depth",
              "outer | inner");
}

static int start_serving(const char *variables) {
    process_start(&recorded, "LAPSE_LISTEN=0 %s %s serves", variables, self);
    int port = (int)strtol(process_await(&recorded, "listening on 127.0.0.1:"), NULL, 10);
    process_await(&recorded, "ready");
    return port;
}

TEST(lapse_attaches_with_a_token_and_gets_everything) {
    static process reader;
    int port = start_serving("LAPSE_TOKEN=sécret");
    process_start(&reader, "LAPSE_TOKEN=sécret " LAPSE_PROGRAM " record -o " TRACE " --connect %d",
                  port);
    process_await(&reader, "attached to windows");
    expect_failure("asks for its token", LAPSE_PROGRAM " control -c %d", port);
    process_run(&ran, "LAPSE_TOKEN=sécret " LAPSE_PROGRAM " control -c %d press button", port);
    process_await(&recorded, "pressed");
    assert_int_equal(process_wait(&recorded), 0);
    assert_int_equal(process_wait(&reader), 0);
    expect(GOOD_ZONES, "100010");
    assert_true(reported("info " TRACE, "complete"));
}

TEST(without_a_token_only_the_same_windows_user_is_admitted) {
    int port = start_serving("");
    expect_failure("set the same LAPSE_TOKEN on both sides", LAPSE_PROGRAM " control -c %d", port);
    expect_success("%s knocks %d", self, port);
    assert_string_equal(ran.output, "16");
    expect_success("LAPSE_LISTEN=%d %s one_zone", port, self);
    assert_contains(ran.error, "Address already in use");
    assert_int_equal(process_wait(&recorded), 0);
}

TEST(what_windows_lacks_is_explained) {
    process_run(&recorded, LAPSE_PROGRAM " record -o " TRACE " -- %s one_zone", self);
    assert_contains(recorded.error, "run it with LAPSE_OUTPUT or LAPSE_LISTEN");
    record(IN_PROGRAM, "LAPSE_TOGGLE_SIGNAL=USR1", "one_zone");
    assert_contains(recorded.error, "Windows has none");
    record(IN_PROGRAM, "LAPSE_SAMPLE=1", "one_zone");
    assert_contains(ask(TRACE, "select text from warnings"), "only on Linux");
}

TEST(a_plug_in_may_do_anything_in_DllMain) {
    expect_success("LAPSE_POOL=64K LAPSE_FLIGHT=4M LAPSE_OUTPUT=" TRACE " %.*s/plug_in_host.exe",
                   (int)(strrchr(self, '/') - self), self);
    assert_string_equal(ran.output, "0 0 0 0 0 0 ");
    expect("select count(*) from zones", "200000");
    expect_in("started.lapse", "select count(*) from zones", "100000");
    expect_in("loaded.lapse", "select count(*) from zones", "150000");
    assert_true(reported("info " TRACE, "complete"));
}
