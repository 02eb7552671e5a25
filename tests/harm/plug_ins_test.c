/* Plug-ins that each hold the static client. */
#include "client/scenario.h"
#include "support/commands.h"

#define RECORD LAPSE_PROGRAM " record -fq -o " TRACE " -- "
#define OUTPUT "LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " "

TEST(copies_of_the_client_record_as_one) {
    /* A sanitizer's allocator may stay locked in the child of a program with a drain's thread. */
    for (int where = IN_RECORDER; where <= (IS_SANITIZED ? IN_RECORDER : IN_PROGRAM); where++) {
        expect_success("%s" HOST " nest " OUTER " " INNER, where == IN_RECORDER ? RECORD : OUTPUT);
        expect("select name, depth, count(*), sum(value), count(distinct thread_id) from zones "
               "group by 1, 2",
               "inner,1,30,30,3 | outer,0,30,30,3");
        expect("select count(*) from processes", "2");
        expect_no_warnings();
        assert_string_equal(ran.error, "");
    }
}

TEST(copies_that_cannot_say_so) {
    expect_success(RECORD HOST " nest " OUTER " " INNER " " OTHER_VERSION);
    assert_contains(ran.error, "two versions of Lapse's client, which cannot work together");
    expect("select count(*) from zones", "60");
}

/* Engines load each build under a new name. */
TEST(a_plug_in_can_be_reloaded_without_end) {
    run_script(0, "strip -o small " INNER " && for i in $(seq 300); do cp small copy-$i.so; done");
    expect_success(RECORD HOST " reload ./copy-*.so");
    expect("select count(*), (select count(*) from processes) from zones", "300,1");
    expect_success(OUTPUT HOST " reload ./copy-*.so");
    expect("select count(*), (select count(*) from processes) from zones", "300,1");
}

TEST(and_is_really_unloaded_unless_it_holds_the_recording) {
    expect_success(HOST " reload " INNER " " INNER " " INNER);
    assert_string_equal(ran.output, "0");
    assert_string_equal(expect_success(RECORD HOST " reload " OUTER " " INNER " " INNER " " INNER),
                        "0");
}
