/* Call stacks from another platform, with the names that lapse finds for them here. */
#include "client/scenario.h"

#define APART __attribute__((noinline))
#define CALLS(rows)                                                                             \
    "select group_concat(function || iif(inlined, '+', ''), ' < ') from (select * from stacks " \
    "where id = (select stack_id from " rows ") and file like '%stacks_test.c' order by depth)"

static void (*volatile nowhere)(void);
static volatile int size_of_frame = 4000;

static inline __attribute__((always_inline)) void inlined(void) {
    LAPSE_ZONE_STACK("zone", 32);
}

/* Its frame has no fixed size. */
APART int leaf(int size) {
    volatile char *room = __builtin_alloca((size_t)size);
    room[0] = 0;
    inlined();
    LAPSE_MESSAGE_STACK("message", 2);
    if (strcmp(program_argument, "fault") == 0)
        *(volatile char *)(uintptr_t)size = 0;
    if (strcmp(program_argument, "call") == 0)
        nowhere();
    if (strcmp(program_argument, "abort") == 0)
        abort();
    return room[0];
}

APART int middle(void) {
    return leaf(size_of_frame) + 1;
}

PROGRAM(calls) {
    REQUIRE(middle() == 1);
}

TEST(stacks_have_functions_lines_and_inlined_calls) {
    record(IN_PROGRAM, "", "calls");
    expect(CALLS("zones"), "inlined+ < leaf < middle < calls_program");
    expect(CALLS("messages"), "leaf < middle");
    expect("select line from stacks where function = 'inlined'", "13");
    expect("select count(*) from stacks where function = '(stack cut short)'", "0");
    expect(
        "select count(*) from stacks where function = 'main' and id = (select stack_id from zones)",
        "1");
}

TEST(a_crash_has_its_stack) {
    static const char *const programs[] = {"calls fault", "calls call", "calls abort"};
    for (int i = 0; i < 3; i++) {
        start_recording(IN_PROGRAM, "", programs[i]);
        assert_int_not_equal(process_wait(&recorded), 0);
        expect(CALLS("state_events where kind = 'crash'"), "leaf < middle < calls_program");
    }
}
