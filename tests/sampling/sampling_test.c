/* Sampling and context switches, through the real programs and as a user who is not root. Most
 * tests run twice: with perf events, and with those forbidden. */

#include "confined.h"

#include <unistd.h>

/* By name, the functions of the subject that were sampled. */
#define SPINNERS                                                                             \
    "select distinct function from samples where function in ('before', 'during', 'after', " \
    "'during_own_pause', 'in_worker', 'in_child') order by 1"
#define IS_CUT "stack like '%(stack cut short)'"
#define CUT_SPINNERS                                                                         \
    "select distinct function from samples where function in ('before', 'during', 'after') " \
    "and " IS_CUT " order by 1"

/* What follows `key` on from `name` in the text. */
static double number_in(const char *text, const char *name, const char *key) {
    assert_contains(text, name);
    return strtod(strstr(strstr(text, name), key) + strlen(key), NULL);
}

/* In tenths of a per cent of the time outside the kernel, since interrupts and a busy host take
 * some per cent of any program's. */
static int share_in(const char *text, const char *name, const char *key) {
    long long outside = number("select 1000 * sum(weight_ns * (stack != '(kernel)')) / "
                               "sum(weight_ns) from samples");
    assert_in_range(outside, 500, 1000);
    return (int)(number_in(text, name, key) * 1e6 / (double)outside);
}

/* The long tests run no code that the others do not. */
static void skip_if_sanitized(void) {
    if (SANITIZERS[0])
        skip();
}

static void assert_split(int *larger, int *smaller) {
    expect_success("./lapse samples t.lapse --format json");
    *larger = share_in(ran.output, "\"three_quarters\"", "\"self_share\":");
    *smaller = share_in(ran.output, "\"one_quarter\"", "\"self_share\":");
    assert_in_range(*larger, 720, 780);
    assert_in_range(*smaller, 220, 280);
}

BOTH_WAYS(shares_are_within_three_points) {
    skip_if_sanitized();
    int larger, smaller;
    run(RECORD "--sample -- ./plain split");
    assert_contains(ran.error, uses_timer
                                   ? "lapse: sampling: a timer at 1000 Hz with DWARF unwinding, "
                                     "because perf events are forbidden ("
                                   : "lapse: sampling: perf events at 1000 Hz");
    assert_split(&larger, &smaller);
    assert_in_range(number("select sum(weight_ns) / 1000000 from samples"), 2200, 2600);
    assert_string_equal(rows("select name from processes"), "plain ");
    assert_string_equal(rows("select kind from warnings"), uses_timer ? "switches_missing " : "");
}

static int perf_share(const char *report, const char *function) {
    assert_contains(report, function);
    const char *line = strstr(report, function);
    while (line > report && line[-1] != '\n')
        line--;
    return (int)(strtod(line, NULL) * 10);
}

/* Both watch the same run. */
WITH_PERF(shares_agree_with_perf_report) {
    skip_if_sanitized();
    int larger, smaller;
    run("HOME=. perf record -q -N -B -e cpu-clock:u -F 997 -m 16 -o perf.data -- " RECORD
        "--cpu-samples -- ./plain split");
    assert_split(&larger, &smaller);
    run("HOME=. perf report -i perf.data --stdio --comms plain --percentage relative --sort "
        "symbol");
    assert_in_range(abs(larger - perf_share(ran.output, "three_quarters")), 0, 30);
    assert_in_range(abs(smaller - perf_share(ran.output, "one_quarter")), 0, 30);
}

/* On a busy machine the spin is preempted too, which is waiting but not being blocked. */
WITH_PERF(a_sleep_shows_as_waiting) {
    static const char *const commands[] = {RECORD "--sample -- ./instrumented sleep",
                                           OWN_OUTPUT "LAPSE_SAMPLE=1 ./instrumented sleep"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        long long slept_ns = strtoll(ran.output, NULL, 10);
        assert_in_range(number("select blocked_ns from zones"), 48000000, slept_ns + 5000000);
        assert_in_range(number("select running_ns from zones"), 40000000, 100000000);
        assert_int_equal(number("select duration_ns - running_ns - waiting_ns from zones"), 0);
        assert_string_equal(rows("select distinct zone from samples where function = 'during'"),
                            "sleep and spin ");
        assert_string_equal(rows("select zone from samples where function = 'before' and "
                                 "zone is not null"),
                            "");
        assert_int_equal(number("select count(*) - count(distinct number) from threads"), 0);
    }
}

BOTH_WAYS(children_and_later_threads_are_followed) {
    run(RECORD "--sample -- sh -c './plain family; true'");
    assert_string_equal(
        rows("select distinct function, p.name, t.name = 'worker', t.number = p.pid from samples "
             "join threads t on t.id = thread_id join processes p on p.id = samples.process_id "
             "where function in ('during', 'in_worker', 'in_child') order by 1"),
        "during,plain,0,1 in_child,plain,0,1 in_worker,plain,1,0 ");
    assert_string_equal(rows("select count(*), count(distinct pid) from processes"), "3,3 ");
    expect_success("./lapse info t.lapse");
    assert_contains(ran.output, " sh -c ./plain family; true\n");
}

WITH_PERF(threads_of_a_pipeline_go_by_their_programs) {
    run(RECORD "--sample -- sh -c './plain deep | ./frameless deep | ./instrumented sleep'");
    assert_string_equal(rows("select distinct thread from samples where function = 'during' "
                             "order by 1"),
                        "frameless main plain ");
    assert_contains(expect_success("./lapse samples t.lapse --thread frameless"), "during");
}

/* Zones and samples are of the same threads, and each program with a pool is a process. */
BOTH_WAYS(instrumented_threads_are_not_doubled) {
    run(RECORD "--sample -- sh -c 'exec ./instrumented threads ./plain deep'");
    assert_string_equal(rows("select name from processes order by id"), "instrumented plain ");
    assert_string_equal(
        rows("select distinct zone, thread from samples where function = 'in_worker'"),
        "work,worker ");
    run(OWN_OUTPUT "LAPSE_CPU_SAMPLES=1 ./instrumented threads");
    assert_string_equal(
        rows("select distinct zone, thread from samples where function = 'in_worker'"),
        "work,worker ");
    assert_string_equal(rows("select count(*) from switches"), "0 ");
}

static const char *usual_stack_of(const char *function) {
    char sql[256];
    snprintf(sql, sizeof sql,
             "select s.function from stacks s where depth < 4 and id = (select stack_id from "
             "samples where function = '%s' group by 1 order by count(*) desc) order by depth",
             function);
    return rows(sql);
}

BOTH_WAYS(stacks_come_from_tables_or_frame_pointers) {
    static const char *const commands[] = {RECORD "--cpu-samples -- ./frameless deep",
                                           RECORD "--sample-unwind fp -- ./plain deep",
                                           OWN_OUTPUT "LAPSE_SAMPLE=1 ./instrumented deep"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        assert_string_equal(usual_stack_of("during"), "during middle outer main ");
    }
}

static void assert_callers(void) {
    expect_success("./lapse samples t.lapse --format json");
    assert_in_range(share_in(ran.output, "\"physics\"", "\"total_share\":"), 720, 780);
    assert_in_range(share_in(ran.output, "\"audio\"", "\"total_share\":"), 220, 280);
    assert_in_range(share_in(ran.output, "\"main\"", "\"total_share\":"), 990, 1001);
    assert_string_equal(rows(CUT_SPINNERS), "");
}

BOTH_WAYS(callers_have_their_shares_without_frame_pointers) {
    skip_if_sanitized();
    run(RECORD "--sample -- ./frameless callers");
    assert_callers();
}

/* gcc gives such a program no index to its unwind table. */
WITH_PERF(a_static_program_is_unwound_with_any_privilege) {
    skip_if_sanitized();
    if (!has_perf)
        skip();
    expect_success(RECORD "--sample -- ./static callers");
    assert_callers();
    unlink("t.lapse");
}

BOTH_WAYS(a_stack_that_is_cut_short_says_so) {
    run(RECORD "--sample -- ./frameless hard");
    assert_string_equal(rows(CUT_SPINNERS), uses_timer ? "before " : "after before ");
    assert_int_equal(
        number("select count(*) from samples where function = 'before' and not " IS_CUT), 0);
    long long cut = number("select count(*) from samples where " IS_CUT);
    expect_success("./lapse samples t.lapse --format json");
    assert_int_equal((int)number_in(ran.output, "{", "\"cut_samples\":"), cut);
    expect_success("./lapse samples t.lapse --tree --depth 1");
    assert_contains(ran.output, "The stack is cut short in ");
    assert_contains(ran.output, "\n(stack cut short) ");
    expect_success("./lapse export t.lapse --to folded --samples -o -");
    assert_contains(ran.output, "(stack cut short);descend;");
    run(RECORD "--sample-unwind fp -- ./frameless deep");
    assert_string_equal(rows(CUT_SPINNERS), "during ");
}

WITH_PERF(frame_pointers_lead_beyond_the_copy_of_a_stack) {
    run(RECORD "--sample -- ./plain hard");
    assert_string_equal(usual_stack_of("after"), "after with_large_frame hard_stacks main ");
}

/* It is linked as lld would do it, with no unwind table for the calls into libraries. */
BOTH_WAYS(a_stub_has_its_caller) {
    run(RECORD "--sample -- ./frameless stubs");
    assert_true(number("select count(*) from samples where function like '%@plt' and stack "
                       "like '%call_through_stubs%main%'") > 0);
    assert_int_equal(number("select count(*) from samples where function like '%@plt' and " IS_CUT),
                     0);
}

BOTH_WAYS(threads_have_their_last_names) {
    run(RECORD "--sample -- ./plain rename");
    assert_string_equal(rows("select distinct thread from samples where function in ('during', "
                             "'in_worker') order by 1"),
                        "last name leader ");
}

static void skip_without_namespaces(void) {
    if (process_run(&ran, CONFINE " unshare -rpf --mount-proc true") != 0)
        skip();
}

static void assert_threads_are_matched(void) {
    assert_string_equal(
        rows("select distinct zone, thread from samples where function = 'in_worker'"),
        "work,worker ");
    assert_int_equal(number("select count(*) from (select process_id from zones union select "
                            "process_id from samples where function = 'during')"),
                     1);
    assert_string_equal(usual_stack_of("during"), "during with_worker threads brief_threads ");
    if (uses_timer)
        return;
    assert_int_equal(number("select count(*) from zones where name = 'nap' and running_ns > 0"),
                     40);
    assert_int_equal(
        number("select count(*) from threads where process_id in (select process_id from zones)"),
        42 + (strstr(SANITIZERS, "thread") != NULL)); /* which has one of its own */
}

/* Without --mount-proc, /proc goes on showing the ids of the outer namespace. */
BOTH_WAYS(a_pid_namespace_changes_nothing) {
    static const char *const commands[] = {
        RECORD "--sample -- unshare -rpf --mount-proc ./instrumented brief",
        RECORD "--sample -- unshare -rpf ./instrumented brief",
        "unshare -rpf " RECORD "--sample -- ./instrumented brief",
        "unshare -rpf env " OWN_OUTPUT "LAPSE_SAMPLE=1 ./instrumented brief"};
    skip_without_namespaces();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        assert_threads_are_matched();
    }
    run(RECORD
        "--sample -- sh -c 'for i in 1 2; do unshare -rpf --mount-proc ./instrumented threads "
        "& done; wait'");
    assert_string_equal(rows("select count(distinct process_id), count(distinct thread_id), "
                             "min(zone is not null) from samples where function = 'in_worker'"),
                        "2,2,1 ");
    run(RECORD "--sample -- unshare -rpf --mount-proc ./instrumented pauses");
    assert_string_equal(rows(SPINNERS), "after before ");
}

BOTH_WAYS(symbols_are_those_of_the_file_that_ran) {
    skip_without_namespaces();
    run("sh -c 'mkdir -p place && cp plain place/program'");
    run(RECORD "--sample -- unshare -rm sh -c 'mount -t tmpfs none place && "
               "cp frameless place/program && place/program deep'");
    assert_string_equal(usual_stack_of("during"), "during middle outer main ");
    assert_string_equal(rows(CUT_SPINNERS), "");
    assert_int_equal(number("select count(*) from warnings where kind = 'no_symbols'"), 0);
    run(RECORD "-- unshare -rm sh -c 'mount --bind instrumented place/program && "
               "place/program stack'");
    assert_contains(rows("select stack from messages"), "stack_and_spin at ");
    if (uses_timer)
        return;
    run("sh -c 'mkdir -p jail$PWD && cp static jail$PWD/plain && " RECORD
        "--sample -- unshare -r --root jail $PWD/plain deep'");
    assert_string_equal(usual_stack_of("during"), "during middle outer main ");
}

BOTH_WAYS(suspending_pauses_both) {
    run(RECORD "--sample -- ./instrumented pauses");
    assert_string_equal(rows(SPINNERS), "after before ");
    assert_int_equal(
        number("select count(*) from switches where out_ns between (select "
               "min(time_ns) + 1 from state_events where kind = 'suspend') and (select "
               "max(time_ns) - 1 from state_events where kind = 'resume') and "
               "reason = 'blocked'"),
        0);
    run(RECORD "--sample --suspended -- ./plain deep");
    assert_string_equal(
        rows("select count(*) from samples union all select count(*) from switches"), "0 0 ");
}

BOTH_WAYS(the_program_switches_them) {
    static const char *const commands[] = {RECORD "-- ./instrumented calls",
                                           OWN_OUTPUT "./instrumented calls"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run(commands[i]);
        assert_string_equal(ran.output, uses_timer ? "1 0 1\n" : "1 0 0\n");
        assert_string_equal(rows(SPINNERS), "during ");
        /* A sample of the timer stands for as many periods as have passed. Time with its signal
         * blocked, as while a thread is started, has no stack and any length. */
        assert_string_equal(
            rows("select distinct weight_ns % 5000000 from samples where not " IS_CUT), "0 ");
        if (!uses_timer)
            assert_int_equal(number("select min(weight_ns) from samples"), 5000000);
    }
}

BOTH_WAYS(snapshots_have_them) {
    run("LAPSE_SAMPLE=1 LAPSE_FLIGHT=1M ./instrumented snapshot");
    assert_string_equal(rows(SPINNERS), "during ");
    assert_int_equal(number("select count(*) > 0 from switches"), !uses_timer);
    assert_int_equal(ran.error[0] != '\0', uses_timer);
}

static void control(int port, const char *words) {
    char command[128];
    snprintf(command, sizeof command, "./lapse control -c %d --format csv %s", port, words);
    run(command);
}

static void serve(process *subject, const char *line) {
    char answer[32];
    snprintf(answer, sizeof answer, "done %s", line);
    process_tell(subject, line);
    process_await(subject, answer);
}

static void switch_from_outside(const char *command, bool is_on_at_first) {
    process subject;
    start(&subject, command);
    int port = (int)strtol(process_await(&subject, "listening on 127.0.0.1:"), NULL, 10);
    process_await(&subject, "ready");
    if (is_on_at_first)
        control(port, "sample off");
    serve(&subject, "before\n");
    control(port, "sample on");
    control(port, "status");
    assert_contains(ran.output, uses_timer ? ",true,false\r\n" : ",true,true\r\n");
    serve(&subject, "during\n");
    control(port, "cpu-samples off");
    serve(&subject, "after\n");
    control(port, "snapshot -f t.lapse");
    assert_int_equal(process_wait(&subject), 0);
    assert_string_equal(rows(SPINNERS), "during ");
    assert_int_equal(number("select count(*) > 0 from switches"), !uses_timer);
}

BOTH_WAYS(lapse_control_switches_them) {
    switch_from_outside("LAPSE_LISTEN=0 ./instrumented serve", false);
    switch_from_outside("./lapse record -fo all.lapse --listen 0 -- ./instrumented serve", false);
    switch_from_outside("./lapse record -fo all.lapse --listen 0 --sample -- ./plain serve", true);
}

WITH_PERF(attaching_can_turn_them_on) {
    process subject, recorder;
    char command[128];
    start(&subject, "LAPSE_LISTEN=0 LAPSE_ON_DEMAND=1 ./instrumented serve");
    int port = (int)strtol(process_await(&subject, "listening on 127.0.0.1:"), NULL, 10);
    snprintf(command, sizeof command, RECORD "--connect %d --sample", port);
    start(&recorder, command);
    process_await(&recorder, "attached");
    do
        control(port, "status");
    while (!strstr(ran.output, ",true,true\r\n"));
    serve(&subject, "during\n");
    assert_int_equal(process_wait(&subject), 0);
    assert_int_equal(process_wait(&recorder), 0);
    assert_string_equal(rows(SPINNERS), "during ");
    assert_true(number("select blocked_ns from zones") > 0);
}

WITH_PERF(preemption_and_cores_are_told) {
    run(RECORD "--context-switches -- ./plain compete");
    assert_int_equal(number("select count(*) from samples"), 0);
    assert_int_equal(number("select distinct in_core from switches where thread = 'worker' and "
                            "reason = 'preempted' and in_core is not null"),
                     strtol(ran.output, NULL, 10));
    assert_true(number("select sum(duration_ns) from switches where reason = 'preempted'") >
                50000000);
}

WITH_PERF(privilege_shows_what_ran_instead) {
    expect_success("./lapse record -fo own.lapse --context-switches -- "
                   "./plain compete");
    assert_int_equal(rename("own.lapse", "t.lapse"), 0);
    bool is_privileged = strstr(rows("select value from properties where name = 'switches'"),
                                "what ran instead") != NULL;
    long long named =
        number("select count(*) from switches where next_tid > 0 and next_name != ''");
    unlink("t.lapse");
    if (!is_privileged)
        skip();
    assert_true(named > 0);
}

WITH_PERF(dropped_samples_are_counted) {
    run(RECORD "--sample-rate 10kHz -- ./plain overflow");
    long long lost = number("select count from warnings where kind = 'samples_lost'");
    assert_true(lost > 0);
    assert_in_range(lost + number("select count(*) from samples"), 2000, 4000);
    expect_success("./lapse samples t.lapse --format json");
    assert_int_equal((int)number_in(ran.output, "{", "\"lost_samples\":"), lost);
}

WITHOUT_PERF(the_timer_takes_nothing_from_the_program) {
    run(RECORD "--sample -- ./plain signals");
    assert_string_equal(ran.output, "0 1 0\n");
    /* For 30 ms it blocks every signal. */
    assert_true(number("select sum(weight_ns) from samples where stack = '(stack cut short)'") >=
                10000000);
    assert_string_equal(rows(SPINNERS " desc limit 1"), "during ");
    run(RECORD "--sample -- ./plain leave");
    assert_string_equal(ran.output, "flushed at exit\n");
    assert_string_equal(rows(SPINNERS), "in_worker ");
    run(RECORD "--sample -- ./plain descriptors");
    assert_string_equal(ran.output, "0\n");
}

/* That is the usual limit. */
BOTH_WAYS(a_sampled_program_can_lock_its_memory_in_8_mib) {
    if (process_run(&ran, "prlimit --memlock=8388608 true") != 0)
        skip();
    run("prlimit --memlock=8388608 " RECORD "--sample -- ./plain lock");
    assert_string_equal(ran.output, "0\n");
    assert_string_equal(rows(SPINNERS " desc limit 1"), "during ");
}

/* TSan fails a program that exits before it has joined a thread that has ended. The programs crowd
 * the processors, so that the timer's threads are held up at the exit. */
WITHOUT_PERF(the_timer_leaves_no_thread_to_join) {
    static process crowd[8];
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < sizeof crowd / sizeof *crowd; i++)
            start(&crowd[i], "LAPSE_SAMPLE=1 LAPSE_FLIGHT=1M ./instrumented deep");
        for (size_t i = 0; i < sizeof crowd / sizeof *crowd; i++) {
            if (process_wait(&crowd[i]) != 0)
                fail_msg("it ended with %d after\n%s", crowd[i].status, crowd[i].error);
            assert_contains(crowd[i].error, "lapse: sampling: a timer");
        }
    }
}

WITHOUT_PERF(a_program_out_of_the_timers_reach_is_told_of) {
    run("sh -c 'mkdir alone && cp lapse alone && alone/lapse record -fo t.lapse --sample -- "
        "./plain deep'");
    assert_contains(ran.error, "liblapse-timer.so is not installed");
    assert_contains(ran.error, "the timer reached no process");
    assert_string_equal(rows("select name from processes"), "plain ");
    run("alone/lapse record -fo t.lapse --sample -- ./instrumented deep");
    assert_string_equal(rows(SPINNERS), "during ");
}

WITHOUT_PERF(zones_can_record_their_cores) {
    run(RECORD "--context-switches --zone-cores -- ./instrumented migrate");
    assert_contains(ran.error,
                    "lapse: context switches are missing, because perf events are forbidden");
    *strchr(ran.output, '\n') = ' ';
    assert_string_equal(rows("select begin_core, end_core from zones where waiting_ns is null"),
                        ran.output);
}

WITHOUT_PERF(mistakes_are_named) {
    static const char *const cases[][2] = {
        {RECORD "--sample-rate 0 -- ./plain deep", "from 1 to 50000"},
        {RECORD "--sample-rate 1.5k -- ./plain deep", "from 1 to 50000"},
        {RECORD "--sample-unwind lbr -- ./plain deep", "fp or dwarf"},
        {"./lapse control cpu-samples maybe", "neither on nor off"},
        {"./lapse record -o new.lapse --sample -- ./absent", "cannot run ./absent"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start(&ran, cases[i][0]);
        assert_int_not_equal(process_wait(&ran), 0);
        assert_contains(ran.error, cases[i][1]);
    }
    assert_false(file_exists("new.lapse"));
}
