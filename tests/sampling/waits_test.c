/* Wait stacks, wakers, time in the kernel, and the switches that are recorded by default. */

#include "confined.h"

#include <unistd.h>

#define PLANTED "from waits where function like 'on!_%' escape '!' and duration_ns > 50000000 "
#define BLOCKED_IN_LOOKUP "select blocked_ns > 50000000 from zones where name = 'lookup'"
#define KERNELS_PERCENT \
    "select 100 * sum(weight_ns * (module = '[kernel]')) / sum(weight_ns) from samples"

WITH_PERF(a_wait_has_its_stack_call_and_object) {
    run(RECORD "--sample -- ./waiter every");
    assert_string_equal(rows("select object " PLANTED "and function = 'on_socket'"), ran.output);
    assert_string_equal(
        rows("select function, reason, replace(call, 'ppoll', 'poll') " PLANTED
             "order by start_ns"),
        "on_mutex,mutex,futex on_join,join,futex on_condition,condition,futex "
        "on_timeout,condition,futex on_semaphore,futex,futex on_pipe,pipe,read on_poll,poll,poll "
        "on_socket,socket,read on_file,file,flock on_child,child,wait4 "
        "on_sleep,sleep,clock_nanosleep ");
    assert_contains(rows("select object " PLANTED "and function = 'on_file'"), "/waiter ");
    assert_contains(rows("select object " PLANTED "and function = 'on_pipe'"), "pipe:[");
    assert_string_equal(rows("select distinct stack like '%main at%' " PLANTED), "1 ");
    assert_string_equal(rows("select function, ended_by, behind_thread, inferred " PLANTED
                             "and function in ('on_mutex', 'on_join', 'on_timeout', 'on_child', "
                             "'on_sleep') order by start_ns"),
                        "on_mutex,thread,holder,0 on_join,thread,joined,0 on_timeout,timeout,,0 "
                        "on_child,thread,child,0 on_sleep,timeout,,0 ");
    assert_string_equal(rows("select behind_thread, inferred " PLANTED
                             "and function in ('on_condition', 'on_semaphore', 'on_pipe') order "
                             "by start_ns"),
                        "signaller,1 poster,1 writer,1 ");
}

WITH_PERF(the_command_sql_and_the_export_agree) {
    run(RECORD "--sample -- ./zoned mutex");
    char expected[64];
    long long ns =
        number("select sum(duration_ns) from waits where reason = 'mutex' and zone = 'lookup'");
    assert_true(ns > 50000000);
    expect_success("./lapse waits t.lapse --reason mutex --zone lookup --name on_mutex --thread "
                   "main --format json");
    snprintf(expected, sizeof expected, "\"total_ns\": %lld,", ns);
    assert_contains(strstr(ran.output, "\"waits\""), expected);
    assert_contains(ran.output, "\"behind_thread\": \"holder\"");
    assert_contains(ran.output, "\"zone\": \"lookup\"");
    expect_success("./lapse waits t.lapse --tree --reason mutex");
    assert_contains(ran.output, "on_mutex");
    expect_success("./lapse export t.lapse --to folded --waits");
    snprintf(expected, sizeof expected, " %lld\n", ns);
    assert_contains(strstr(ran.output, ";on_mutex;"), expected);
    expect_failure("mutex", "./lapse waits t.lapse --reason mutx");
}

WITH_PERF(short_waits_are_counted) {
    run(RECORD "--sample -- ./waiter short");
    assert_in_range(number("select count(*) from waits"), 150, 250);
    assert_string_equal(rows("select count(*) from waits where (reason = 'short') != (duration_ns "
                             "< 1000000)"),
                        "0 ");
}

WITH_PERF(a_frame_pointer_is_found_past_stale_return_addresses) {
    run(RECORD "--sample -- ./framed frames");
    assert_string_equal(
        rows("select s.function from waits w join stacks s on s.id = w.stack_id where "
             "duration_ns > 50000000 and s.module like '%/framed' order by start_ns, depth"),
        "with_small_frame with_frames main _start with_page_frame with_frames main _start "
        "with_large_frame with_frames main _start ");
}

WITH_PERF(a_scripts_children_and_a_program_without_a_recorder_have_them) {
    static const char *const commands[] = {RECORD "--sample -- sh -c './waiter mutex | cat; true'",
                                           OWN_OUTPUT "LAPSE_SAMPLE=1 ./zoned mutex"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        assert_string_equal(rows("select function, behind_thread, inferred " PLANTED),
                            "on_mutex,holder,0 ");
    }
}

WITH_PERF(a_shell_waits_behind_the_child_that_ends) {
    run(RECORD "--sample -- sh -c 'sleep 0.3; true'");
    assert_string_equal(rows("select behind_thread, inferred from waits where process_id = 1 and "
                             "reason = 'child' order by duration_ns desc limit 1"),
                        "sleep,0 ");
}

WITH_PERF(a_stop_is_not_taken_for_the_call_that_it_interrupts) {
    run(RECORD "--sample -- sh -c '(until grep -q stopped /proc/$$/status; do sleep 0.01; done; "
               "sleep 0.2; kill -CONT $$) & kill -STOP $$'");
    assert_string_equal(rows("select reason from waits where process_id = 1 order by duration_ns "
                             "desc limit 1"),
                        "stopped ");
}

WITH_PERF(a_running_process_is_seen_where_it_hangs) {
    static process subject, recorder;
    char command[96];
    if (process_run(&ran, "grep -qs '[1-9]' /proc/sys/kernel/yama/ptrace_scope") == 0)
        skip();
    start(&subject, "./waiter input");
    process_await(&subject, "ready\n");
    snprintf(command, sizeof command, RECORD "--pid %d --duration 300ms", subject.pid);
    start(&recorder, command);
    assert_int_equal(process_wait(&recorder), 0);
    assert_string_equal(rows("select function, reason, call " PLANTED), "on_input,pipe,read ");
}

WITH_PERF(a_refused_look_gets_one_line) {
    static const char line[] =
        "lapse: wait stacks are missing, because a process may not be looked at";
    run(RECORD "--sample -- ./waiter secretive");
    assert_contains(ran.error, line);
    assert_contains(ran.error, "CAP_SYS_PTRACE");
    assert_null(strstr(strstr(ran.error, line) + 1, line));
    assert_string_equal(rows("select reason from waits where duration_ns > 100000000"),
                        "unknown unknown ");
    assert_string_equal(rows("select kind from warnings"), "waits_missing ");
}

WITH_PERF(the_wrapper_of_a_condition_variable_names_its_waker) {
    run(RECORD "-- ./zoned wrapped");
    assert_string_equal(rows("select object, behind_thread, inferred from waits where reason = "
                             "'condition' order by duration_ns desc limit 1"),
                        "queue,producer,0 ");
}

/* The program spends nine tenths of its time there. */
BOTH_WAYS(time_in_the_kernel_has_its_share) {
    run(RECORD "--sample -- ./waiter kernel");
    assert_in_range(number(KERNELS_PERCENT), 85, 95);
    assert_in_range(number("select sum(weight_ns) / 1000000 from samples"), 450, 600);
    if (uses_timer) {
        assert_true(number("select sum(weight_ns) from samples where stack like "
                           "'(kernel)%load_assets%'") > 400000000);
        return;
    }
    run(RECORD "--sample --no-context-switches -- ./zoned kernel");
    assert_string_equal(rows("select count(*) from switches"), "0 ");
    assert_in_range(number(KERNELS_PERCENT " where zone = 'load'"), 95, 100);
    assert_in_range(number(KERNELS_PERCENT " where zone = 'simulate'"), 0, 20);
}

/* As whoever runs the tests. */
static void record_with_privilege(const char *scenario, const char *property, const char *sign) {
    unlink("t.lapse");
    expect_success(RECORD "--sample -- ./waiter %s", scenario);
    char sql[96];
    snprintf(sql, sizeof sql, "select value from properties where name = '%s'", property);
    if (!strstr(rows(sql), sign))
        skip();
}

static void remove_trace(void) {
    unlink("t.lapse");
}

TEST_BETWEEN(NULL, remove_trace, privilege_gives_the_kernels_frames_and_their_caller) {
    record_with_privilege("kernel", "switches", "what ran instead");
    assert_in_range(number(KERNELS_PERCENT), 85, 95);
    assert_true(number("select sum(weight_ns) from samples where module = '[kernel]' and stack "
                       "like '%load_assets%main%'") > 400000000);
}

TEST_BETWEEN(NULL, remove_trace, privilege_names_wakers_for_certain) {
    record_with_privilege("every", "waits", "and the kernel's wake-ups");
    assert_string_equal(rows("select behind_thread, inferred " PLANTED
                             "and function in ('on_condition', 'on_semaphore', 'on_pipe', "
                             "'on_poll', 'on_file') order by start_ns"),
                        "signaller,0 poster,0 writer,0 poker,0 unlocker,0 ");
    assert_string_equal(rows("select ended_by " PLANTED "and function = 'on_sleep'"), "timeout ");
}

WITH_PERF(switches_are_recorded_by_default_for_instrumented_processes) {
    static const char *const commands[] = {
        RECORD "-- ./zoned mutex",
        RECORD "-- sh -c './waiter short; ./zoned mutex; ./waiter short'"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        assert_string_equal(rows(BLOCKED_IN_LOOKUP), "1 ");
        assert_string_equal(rows("select name from processes"), "zoned ");
        assert_string_equal(
            rows("select count(*) from samples union all select count(*) from warnings"), "0 0 ");
    }
    run(RECORD "-- sh -c 'for i in $(seq 20); do ./zoned brief; done'");
    assert_string_equal(rows("select count(running_ns) from zones"), "20 ");
    unlink("t.lapse");
    run(RECORD "-- ./waiter short");
    assert_contains(ran.error, "is not instrumented");
    assert_false(file_exists("t.lapse"));
}

BOTH_WAYS(they_can_be_turned_off) {
    static const char *const commands[] = {RECORD "-q --no-context-switches -- ./zoned brief",
                                           "LAPSE_CONTEXT_SWITCHES=0 " RECORD "-q -- ./zoned brief",
                                           "LAPSE_CLOCK=manual " RECORD "-q -- ./zoned brief"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        assert_string_equal(ran.error, "");
        assert_string_equal(rows("select count(*), count(running_ns) from zones"), "1,0 ");
    }
    expect_success("./lapse waits t.lapse");
    assert_contains(ran.output, "cannot tell running from waiting");
    expect_failure("does not go with", RECORD "--context-switches --no-context-switches true");
}

WITHOUT_PERF(refused_switches_get_one_line) {
    run(RECORD "-q -- sh -c './zoned brief; ./zoned brief'");
    assert_contains(ran.error,
                    "lapse: context switches are missing, because perf events are forbidden (");
    assert_string_equal(strchr(ran.error, '\n'), "\n");
    assert_string_equal(rows("select count(*) from zones"), "2 ");
}
