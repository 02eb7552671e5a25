/* Recording --counters. tests/profiles has the sums of counts that are made up. */
#include "outside.h"

#define RECORD "./lapse record -fo t.lapse "
#define BY_FUNCTION                                                                              \
    "select function, sum(count) from counters where counter = 'page-faults' and function like " \
    "'touch%' group by 1"
#define TRUE_FAULTS "\ntouch_few,56\ntouch_many,4000\n"

static void run(const char *confinement, const char *command) {
    if (!has_perf)
        skip();
    if (process_run(&last, CONFINE " %s env %s", confinement, command) != 0)
        fail_msg("%s ended with %d after\n%s", command, last.status, last.error);
}

static long number(const char *sql) {
    return strtol(rows(sql), NULL, 10);
}

TEST(page_faults_are_exact_by_function_and_zone) {
    static const char *const commands[] = {
        RECORD "--counters page-faults,major-faults -- sh -c './counted; true'",
        RECORD "--counters page-faults --sample-unwind fp -- ./counted",
        "LAPSE_OUTPUT=t.lapse LAPSE_OVERWRITE=1 LAPSE_COUNTERS=page-faults ./counted"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run("", commands[i]);
        assert_string_equal(rows(BY_FUNCTION), TRUE_FAULTS);
        assert_string_equal(rows("select zone, sum(count) from counters where counter = "
                                 "'page-faults' and function like 'touch%' group by 1"),
                            "\nfew,56\nmany,4000\n");
        assert_string_equal(rows("select kind from warnings where kind like 'count%'"), "\n");
    }
}

TEST(faults_have_the_callers_that_were_sampled_at_their_place) {
    run("", RECORD "--counters page-faults -- ./counted");
    assert_in_range(number("select sum(count) from counters where function = 'touch_many' and "
                           "stack like '%fault at%'"),
                    2000, 4000);
}

TEST(faults_on_the_buffers_of_zones_are_not_the_program_s) {
    if (SANITIZERS[0])
        skip();
    run("", RECORD "--counters page-faults -- ./counted");
    assert_in_range(number("select count(*) from counters where zone in ('zones', 'empty')"), 0,
                    10);
}

TEST(a_running_process_is_counted) {
    static const char *const commands[] = {"./counted wait", "LAPSE_LISTEN=0 ./counted wait"};
    if (!has_perf)
        skip();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        process subject, recorder;
        process_start(&subject, CONFINE " env %s", commands[i]);
        process_await(&subject, "ready\n");
        if (i)
            process_await(&subject, "listening on");
        process_start(&recorder, CONFINE " " RECORD "--counters page-faults --pid %d", subject.pid);
        process_await(&recorder, "attached to");
        process_tell(&subject, "\n");
        assert_int_equal(process_wait(&subject), 0);
        assert_int_equal(process_wait(&recorder), 0);
        assert_string_equal(rows(BY_FUNCTION), TRUE_FAULTS);
    }
}

TEST(counters_that_take_turns_are_scaled_and_missing_ones_named) {
    run("", "LAPSE_OUTPUT=t.lapse LAPSE_OVERWRITE=1 "
            "LAPSE_COUNTERS=cycles,instructions,cache-misses,branches,branch-misses "
            "./fake_processor spin");
    assert_contains(last.error, "lapse: not counted: cache-misses, branch-misses, because this "
                                "processor or virtual machine does not offer that\n");
    assert_string_equal(rows("select sum(scaled) from counters where counter = 'cycles'"), "\n0\n");
    assert_string_equal(rows("select distinct zone from counters where function = 'spin'"),
                        "\nspin\n");
    /* What is counted before the drain first reads the times is not scaled. */
    assert_in_range(number("select 100 * sum(scaled) / sum(count) from counters where counter = "
                           "'instructions'"),
                    35, 52);
    assert_in_range(number("select 100 * sum(count * (counter = 'instructions')) / sum(count * "
                           "(counter = 'cycles')) from counters"),
                    150, 250);
    assert_contains(rows("select text from warnings"),
                    "branches, because the processor never had a counter free");
}

TEST(without_perf_events_the_rest_is_recorded) {
    run("--no-perf", RECORD "--counters page-faults -- ./counted spin");
    assert_contains(last.error, "not counted: page-faults, because perf events are forbidden");
    assert_string_equal(rows("select count(*) from zones"), "\n2\n");
    assert_string_equal(rows("select kind from warnings where kind like 'count%'"),
                        "\ncounters_missing\n");
}

TEST(a_name_that_is_no_counter_is_refused) {
    static const char *const lists[] = {"cycle", "cycles,", ",", "cycles,faults", "cycles;x"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        assert_int_equal(process_run(&last, RECORD "--counters '%s' -- true", lists[i]), 2);
        assert_contains(last.error, "any of page-faults, ");
    }
}
