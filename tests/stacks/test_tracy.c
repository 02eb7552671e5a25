/* Tracy's ways of asking for a stack. */
#include "support.h"

TEST(each_stack_starts_in_the_function_that_asked) {
    RUN(LAPSE_PROGRAM " record -o t.lapse " WITH_STACKS);
    assert_string_equal(zone_stack("t.lapse", "by default"), "user:101 < main:201");
    assert_string_equal(zone_stack("t.lapse", "one"), "user:102");
    assert_string_equal(zone_stack("t.lapse", "none"), "");
    assert_string_equal(zone_stack("t.lapse", "transient"), "user:104");
    assert_string_equal(zone_stack("t.lapse", "in C"), "user:105");
    assert_string_equal(zone_stack("t.lapse", "by function"), "user:107");
    assert_string_equal(event_stack("t.lapse", LAPSE_EVENT_ALLOCATE, 1), "user:108 < main:201");
    assert_string_equal(event_stack("t.lapse", LAPSE_EVENT_FREE, 0), "user:109");
    assert_string_equal(event_stack("t.lapse", LAPSE_EVENT_ALLOCATE, 2), "user:110");
    assert_string_equal(event_stack("t.lapse", LAPSE_EVENT_FREE_ALL, 0), "user:111");
    assert_string_equal(event_stack("t.lapse", LAPSE_EVENT_ALLOCATE, 3), "");
    assert_like(message_stack("t.lapse", "log"), "+tracy::Profiler::LogString* < user:113");
    assert_string_equal(message_stack("t.lapse", "last"), "user:114");
}

TEST(the_macros_take_none_when_told_so) {
    RUN(LAPSE_PROGRAM " record -o t.lapse " WITHOUT_STACKS);
    const char *zones[] = {"by default", "one", "transient", "in C"};
    for (size_t i = 0; i < sizeof zones / sizeof *zones; i++)
        assert_string_equal(zone_stack("t.lapse", zones[i]), "");
    assert_string_equal(event_stack("t.lapse", LAPSE_EVENT_ALLOCATE, 1), "");
    assert_string_equal(message_stack("t.lapse", "log"), "");
    assert_string_equal(message_stack("t.lapse", "last"), "");
}
