/* Plug-ins that each hold the static client. */
#include "client/scenario.h"

#define RECORD LAPSE_PROGRAM " record -fq -o " TRACE " -- "
#define OUTPUT "LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " "

static void run_host(const char *launcher, const char *arguments) {
    if (process_run(&recorded, "%s" HOST " %s", launcher, arguments))
        fail_msg("status %d:\n%s%s", recorded.status, recorded.output, recorded.error);
}

TEST(copies_of_the_client_record_as_one) {
    /* A sanitizer's allocator may stay locked in the child of a program with a drain's thread. */
    for (int where = IN_RECORDER; where <= (IS_SANITIZED ? IN_RECORDER : IN_PROGRAM); where++) {
        run_host(where == IN_RECORDER ? RECORD : OUTPUT, "nest " OUTER " " INNER);
        expect("select name, depth, count(*), sum(value), count(distinct thread_id) from zones "
               "group by 1, 2",
               "inner,1,30,30,3 | outer,0,30,30,3");
        expect("select count(*) from processes", "2");
        expect_no_warnings();
        assert_string_equal(recorded.error, "");
    }
}

TEST(copies_that_cannot_say_so) {
    run_host(RECORD, "nest " OUTER " " INNER " " OTHER_VERSION);
    assert_contains(recorded.error, "two versions of Lapse's client, which cannot work together");
    expect("select count(*) from zones", "60");
}

/* Engines load each build under a new name. */
TEST(a_plug_in_can_be_reloaded_without_end) {
    process_run(&recorded, "sh -c 'strip -o small " INNER
                           " && for i in $(seq 300); do cp small copy-$i.so; done'");
    assert_int_equal(recorded.status, 0);
    run_host(RECORD, "reload ./copy-*.so");
    expect("select count(*), (select count(*) from processes) from zones", "300,1");
    run_host(OUTPUT, "reload ./copy-*.so");
    expect("select count(*), (select count(*) from processes) from zones", "300,1");
}

TEST(and_is_really_unloaded_unless_it_holds_the_recording) {
    run_host("", "reload " INNER " " INNER " " INNER);
    assert_string_equal(recorded.output, "0");
    run_host(RECORD, "reload " OUTER " " INNER " " INNER " " INNER);
    assert_string_equal(recorded.output, "0");
}
