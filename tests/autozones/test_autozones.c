/* Records the programs in programs/, as built by each compiler at each level of optimisation, and
 * compares the call trees. A tree is written as "parent(child child)", a thread a line. */

#include "support/commands.h"
#include "support/files.h"

static const char *const builds[] = {"gcc_O0", "gcc_O2", "clang_O0", "clang_O2"};
#define FOR_EACH_BUILD(build)                                                                \
    for (const char *const *build = builds; build < builds + sizeof builds / sizeof *builds; \
         build++)

static lapse_trace *record(const char *program, const char *build, const char *arguments) {
    expect_success("'%s' record -f -o run.lapse -- '%s/%s%s' %s", LAPSE_PROGRAM, PROGRAMS, program,
                   build, arguments);
    return open_trace("run.lapse");
}

static const char *name_of(const lapse_trace *trace, lapse_id site) {
    return lapse_trace_definition(trace, site)->name;
}

static void assert_clean(const lapse_trace *trace) {
    const lapse_warning *warning = lapse_trace_warning(trace, 0);
    if (warning)
        fail_msg("%s", warning->text);
    assert_int_equal(lapse_trace_get_info(trace)->unfinished_zones, 0);
}

/* Closes the trace. The text lasts until the next call. */
static const char *trees_of(lapse_trace *trace) {
    enum {
        MAX_DEPTH = 16,
        MAX_TEXT = 1024
    };
    /* Children come before their parent, so they wait here, by depth. */
    static char siblings[MAX_DEPTH + 1][MAX_TEXT];
    memset(siblings, 0, sizeof siblings);
    lapse_id track = 0;
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(cursor));) {
        assert_in_range(zone->depth, 0, MAX_DEPTH - 1);
        char *list = siblings[zone->depth], *children = siblings[zone->depth + 1];
        bool is_new_thread = zone->depth == 0 && zone->track != track;
        char tree[2 * MAX_TEXT];
        snprintf(tree, sizeof tree, *children ? "%s%s(%s)" : "%s%s%s",
                 !*list          ? ""
                 : is_new_thread ? "\n"
                                 : " ",
                 name_of(trace, zone->site), children);
        assert_true(strlen(list) + strlen(tree) < MAX_TEXT);
        memcpy(list + strlen(list), tree, strlen(tree) + 1);
        *children = '\0';
        if (zone->depth == 0)
            track = zone->track;
    }
    lapse_zones_close(cursor);
    assert_clean(trace);
    lapse_trace_close(trace);
    return siblings[0];
}

static void expect_of(const char *program, const char *arguments, const char *expected) {
    FOR_EACH_BUILD(build) {
        const char *trees = trees_of(record(program, *build, arguments));
        if (strcmp(trees, expected) != 0)
            fail_msg("%s%s gave\n%s\nin place of\n%s", program, *build, trees, expected);
    }
}

static void expect(const char *scenario, const char *expected) {
    expect_of("calls_", scenario, expected);
}

/* Zones with this name, and a parent of that one. */
static int count_zones(lapse_trace *trace, const char *name, const char *parent) {
    int count = 0;
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(cursor));)
        count += zone->depth && strcmp(name_of(trace, zone->site), name) == 0 &&
                 strcmp(name_of(trace, zone->parent_site), parent) == 0;
    lapse_zones_close(cursor);
    return count;
}

TEST(calls_nest) {
    expect("nesting", "nesting(inlined(leaf) recurse(recurse(recurse)) "
                      "eight(inlined(leaf) eight(inlined(leaf))) "
                      "grow(inlined(leaf) grow(inlined(leaf) inlined(leaf)) inlined(leaf)) "
                      "callback manual(after(leaf)))");
}

TEST(a_site_names_its_module_and_errno_is_kept) {
    lapse_trace *trace = record("calls_", builds[0], "keeps_errno");
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    const lapse_definition *site = lapse_trace_definition(trace, lapse_zones_next(cursor)->site);
    assert_string_equal(site->name, "leaf");
    assert_string_equal(strrchr(site->file, '/'), "/calls_gcc_O0");
    assert_int_equal(site->line, 0);
    assert_int_equal(site->flags, LAPSE_SITE_IS_AUTOMATIC);
    lapse_zones_close(cursor);
    lapse_trace_close(trace);
}

TEST(static_functions_of_one_name_are_sites_of_their_own) {
    assert_string_equal(trees_of(record("twins", "", "")),
                        "helper helper helper helper helper helper");
    expect_success("'%s' query run.lapse --format csv \"SELECT count(*), substr(file, "
                   "instr(file, 'twins(')) FROM zones GROUP BY site_id ORDER BY 1\"",
                   LAPSE_PROGRAM);
    assert_string_equal(strchr(ran.output, '\n'),
                        "\n1,twins(twin.c)\r\n2,twins(twin.c#2)\r\n3,twins(other_twin.c)\r\n");
}

TEST(suspending_leaves_out_what_begins_meanwhile) {
    expect("suspending", "suspending(leaf after(leaf))");
}

TEST(statuses_apply_by_name) {
    expect("statuses", "statuses(leaf recurse)");
}

TEST(calls_past_the_greatest_depth_are_counted) {
    FOR_EACH_BUILD(build) {
        lapse_trace *trace = record("calls_", *build, "too_deep");
        const lapse_trace_info *info = lapse_trace_get_info(trace);
        assert_int_equal(info->zones, LAPSE_MAX_DEPTH + 2);
        assert_int_equal(info->zones + info->lost_zones, 40003);
        assert_int_equal(count_zones(trace, "after", "too_deep"), 1);
        lapse_trace_close(trace);
    }
}

TEST(longjmp_ends_the_calls_that_it_leaves) {
    expect("jump_then_return", "jump_then_return(catcher(middle(thrower)) after(leaf))");
    expect("jump_then_call", "jump_then_call(middle(thrower) after(leaf) thrower big "
                             "middle(thrower) inlined(leaf))");
    expect("jump_in_a_loop", "jump_in_a_loop(thrower thrower)");
    expect("jump_from_inlined",
           "jump_from_inlined(inlined_middle(thrower) inlined_middle(thrower) after(leaf))");
    expect("jump_through_pointers",
           "jump_through_pointers(thrower after(leaf) thrower big middle(thrower) thrower)");
    expect("jump_within_recursion",
           "jump_within_recursion(descend(descend(descend(descend(thrower)) leaf) leaf))");
    expect("jump_to_unseen_code",
           "jump_to_unseen_code(inlined_caller(middle(thrower) leaf) after(leaf))");
}

TEST(exceptions_end_the_calls_that_they_leave) {
    expect_of("exceptions_", "exceptions",
              "exceptions()(manual(middle()(game::thrower(int) game::guard::~guard()) leaf() "
              "middle()(game::thrower(int) game::guard::~guard()) leaf()))");
}

TEST(signal_handlers_nest_on_either_stack) {
    expect("signals", "signals(raiser(handler(leaf) leaf) raiser(handler(leaf)) "
                      "raiser(handler(leaf) leaf) raiser(handler(leaf)) after(leaf))");
}

TEST(signals_may_interrupt_the_hooks) {
    FOR_EACH_BUILD(build) {
        lapse_trace *trace = record("calls_", *build, "signal_storm");
        assert_clean(trace);
        assert_int_equal(count_zones(trace, "big", "tick"), 500);
        assert_int_equal(count_zones(trace, "leaf", "after"),
                         count_zones(trace, "after", "signal_storm"));
        lapse_trace_close(trace);
    }
}

TEST(a_fiber_s_calls_end_with_the_call_that_resumed_it) {
    expect("coroutines", "coroutines(resume(yield) after(leaf) resume(leaf))");
}

TEST(each_thread_has_its_own_calls_until_its_destructors) {
#define THREAD "\nthread(middle(thrower) after(leaf)) at_thread_exit"
    expect("threads", "threads" THREAD THREAD THREAD);
}

TEST(a_library_at_a_reused_address_keeps_its_names) {
    expect("unloading '" PROGRAMS "'/one.so '" PROGRAMS "'/two.so '" PROGRAMS "'/one.so",
           "unloading(run_plugin(work_of_one) run_plugin(work_of_two) run_plugin(work_of_one))");
}

TEST(stripped_code_is_module_and_offset) {
    expect_success("nm '%s/one.so'", PROGRAMS);
    const char *end = strstr(ran.output, " t work_of_one");
    assert_non_null(end);
    const char *address = end - 2 * sizeof(void *);
    address += strspn(address, "0");
    char expected[128];
    snprintf(expected, sizeof expected,
             "unloading(run_plugin(stripped.so+0x%.*s) run_plugin(work_of_two))",
             (int)(end - address), address);
    expect("unloading '" PROGRAMS "'/stripped.so '" PROGRAMS "'/two.so", expected);
}

TEST(a_library_records_in_a_program_that_knows_nothing_of_lapse) {
    assert_string_equal(trees_of(record("plugin_host", "", "'" PROGRAMS "'/linked.so")),
                        "run_plugin(work_of_linked)");
}

#ifdef HAS_ALLOCATOR
TEST(malloc_may_be_instrumented) {
    remove("run.lapse");
    expect_success("LAPSE_OUTPUT=run.lapse '%s/allocator' allocating", PROGRAMS);
    for (int i = 0; i < 2; i++) {
        lapse_trace *trace = i ? record("allocator", "", "allocating") : open_trace("run.lapse");
        assert_int_equal(count_zones(trace, "malloc", "allocating"), 1);
        assert_int_equal(count_zones(trace, "free", "allocating"), 1);
        assert_clean(trace);
        lapse_trace_close(trace);
    }
}
#endif
