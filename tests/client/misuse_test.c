/* Mistakes in the instrumentation: each is a warning, and the rest of the trace is kept. */
#include "scenario.h"
#include "support/commands.h"

#include <lapse/pthread.h>
#include <math.h>

#define GOOD_ZONES "select count(*), max(depth) from zones where name = 'good'"

PROGRAM(misnested) {
    LAPSE_BEGIN(a, "A");
    LAPSE_BEGIN(b, "B");
    LAPSE_END(a);
    LAPSE_END(b);
    make_zones(100);
}

TEST(ends_out_of_order) {
    FOR_EACH_HOST(where) {
        record(where, "", "misnested");
        expect(GOOD_ZONES, "100,0");
        expect("select name, repaired from zones where name != 'good'", "B,1 | A,0");
        expect("select kind, count, text like 'zone ''A'' (misuse_test.c:%''B'' (misuse_test.c:%' "
               "from warnings",
               "misnested,1,1");
    }
}

static void recurse(int levels) {
    LAPSE_BEGIN(z, "twice");
    if (levels)
        recurse(levels - 1);
    make_zones(1);
    LAPSE_END(z);
    if (!levels)
        LAPSE_END(z);
}

PROGRAM(ended_twice) {
    recurse(2);
    LAPSE_BEGIN(z, "long ago");
    LAPSE_END(z);
    make_zones(10);
    LAPSE_END(z);
    lapse_zone_text(z, "too late", LAPSE_TERMINATED);
}

TEST(a_zone_ended_twice) {
    record(IN_RECORDER, "", "ended_twice");
    expect("select depth from zones where name = 'good' limit 4", "3 | 2 | 1 | 0");
    expect("select kind, count, substr(text, instr(text, ''''), 7) from warnings order by 1, 3",
           "ended_twice,1,'long a | ended_twice,1,'twice' | stray_note,1,'long a");
}

static lapse_token handed_over;

static void end_it_here(void) {
    lapse_thread_name("other");
    LAPSE_ZONE("own");
    LAPSE_END(handed_over);
    make_zones(10);
}

PROGRAM(wrong_thread) {
    lapse_thread_name("owner");
    LAPSE_BEGIN(z, "strayed");
    handed_over = z;
    run_on_thread(end_it_here);
    make_zones(10);

    LAPSE_BEGIN_WITH(quiet, "quiet", 0, LAPSE_OFF_WITH_DESCENDANTS, 1);
    handed_over = quiet;
    run_on_thread(end_it_here);
    make_zones(10);

    LAPSE_BEGIN(outer, "strayed");
    handed_over = outer;
    {
        LAPSE_ZONE("still open");
        run_on_thread(end_it_here);
    }
    make_zones(10);
}

TEST(a_zone_ended_on_another_thread) {
    FOR_EACH_HOST(where) {
        record(where, "", "wrong_thread");
        expect("select thread, name, depth, count(*), sum(unfinished), sum(repaired) from zones "
               "group by 1, 2, 3",
               "other,good,1,30,0,0 | other,own,0,3,0,0 | owner,good,0,30,0,0 | owner,still "
               "open,1,1,0,0 | owner,strayed,0,2,0,2");
        expect("select kind, sum(count), min(text like '%''strayed''%') from warnings group by 1",
               "wrong_thread,2,1");
    }
}

enum {
    OWNERS = 127 /* that tokens tell apart */
};

static pthread_barrier_t all_threads;

/* Threads get their slots in the order in which they first record. */
static void swap_zones_with_twin(int unused) {
    static pthread_mutex_t order = PTHREAD_MUTEX_INITIALIZER;
    static lapse_token strayed[2 * OWNERS], quiet[2 * OWNERS];
    static int arrived;
    (void)unused;
    pthread_mutex_lock(&order);
    int own = arrived++, twin = (own + OWNERS) % (2 * OWNERS);
    LAPSE_ZONE("parent");
    pthread_mutex_unlock(&order);
    LAPSE_BEGIN(zone, "strayed");
    lapse_zone_textf(zone, "strayed %d", own);
    make_zones(1);
    strayed[own] = zone;
    pthread_barrier_wait(&all_threads);
    lapse_end(strayed[twin]);
    pthread_barrier_wait(&all_threads);
    for (int i = 0; i < 2; i++) {
        LAPSE_ZONE_AS(later, "later");
        lapse_zone_textf(later, "later %d", own);
    }
    if (own < OWNERS) {
        LAPSE_BEGIN_WITH(off, "quiet", 0, LAPSE_OFF_WITH_DESCENDANTS, 1);
        quiet[own] = off;
    }
    pthread_barrier_wait(&all_threads);
    lapse_end(quiet[twin]);
    pthread_barrier_wait(&all_threads);
    LAPSE_ZONE("last");
}

PROGRAM(wrong_thread_among_many) {
    announce("ready");
    await_input();
    pthread_barrier_init(&all_threads, NULL, 2 * OWNERS);
    run_on_threads(2 * OWNERS, swap_zones_with_twin);
    announce("done");
}

/* With the recorder stopped, each thread is read to its end before the drain comes to its twin. */
TEST(a_zone_ended_on_another_of_many_threads) {
    for (int stops = 0; stops < (getenv("SCENARIO_PROGRAMS") ? 1 : 2); stops++) {
        start_recording(IN_RECORDER, "", "wrong_thread_among_many");
        process_await(&recorded, "ready");
        if (stops)
            process_stop(&recorded);
        process_tell(&recorded, "\n");
        process_await(&recorded, "done");
        if (stops)
            expect_success("sh -c 'kill -CONT %d'", (int)recorded.pid);
        assert_int_equal(process_wait(&recorded), 0);
        expect("select name, depth, count(*), sum(unfinished), sum(repaired), "
               "count(distinct text), sum(text like name || ' %') from zones group by 1, 2",
               "good,2,254,0,0,0, | last,1,254,0,0,0, | later,1,508,0,0,254,508 | "
               "parent,0,254,0,0,0, | strayed,1,254,0,254,254,254");
        expect("select kind, count, text like '%''strayed''%' from warnings", "wrong_thread,254,1");
    }
}

/* The flushes keep the thread in its own two small buffers, so it writes the same words again. */
PROGRAM(long_open) {
    LAPSE_BEGIN(outer, "outer");
    for (int i = 1; i <= 3000; i++) {
        LAPSE_BEGIN(inner, "inner");
        REQUIRE(inner != outer);
        lapse_zone_value(outer, i);
        make_zones(i % 3);
        LAPSE_END(inner);
        if (i % 20 == 0)
            lapse_flush();
    }
    LAPSE_END(outer);
}

TEST(a_long_open_zone_keeps_its_token_to_itself) {
    record(IN_PROGRAM, "", "long_open");
    expect("select name, value from zones where value", "outer,3000");
    expect_no_warnings();
}

/* Some bits of a token count its thread's buffers, and the flushes keep those small. */
PROGRAM(tokens_come_round) {
    const lapse_token buffer_bits = 2047 << 8;
    LAPSE_BEGIN(outer, "outer");
    lapse_token last = outer;
    for (int buffers = 0, i = 1; buffers < 2100; i++) {
        LAPSE_ZONE_AS(inner, "inner");
        buffers += ((inner ^ last) & buffer_bits) != 0;
        last = inner;
        REQUIRE(!buffers || (inner ^ outer) & buffer_bits);
        if (i % 100 == 0) {
            lapse_zone_value(outer, 7);
            REQUIRE(lapse_flush() == 0);
        }
    }
    LAPSE_END(outer);
}

TEST(the_token_of_an_open_zone_is_passed_over_when_tokens_come_round) {
    record(IN_PROGRAM, "", "tokens_come_round");
    expect("select name, value from zones where value", "outer,7");
    expect_no_warnings();
}

PROGRAM(exits_inside) {
    LAPSE_ZONE("outer");
    make_zones(10);
    exit(0);
}

static void leave_zone_open(void) {
    LAPSE_BEGIN(z, "outer");
    (void)z;
    make_zones(10);
    pass(5);
}

PROGRAM(thread_exits_inside) {
    run_on_thread(leave_zone_open);
    pass(100);
}

TEST(an_exit_inside_a_zone) {
    FOR_EACH_HOST(where) {
        record(where, "", "exits_inside");
        expect("select unfinished, count(*) from zones group by 1", "0,10 | 1,1");
        record(where, MANUAL, "thread_exits_inside");
        expect("select unfinished, count(*), max(duration_ns) from zones group by 1",
               "0,10,0 | 1,1,5");
    }
}

PROGRAM(never_ended) {
    LAPSE_SITE(site, "leak");
    for (int i = 0; i < 100000; i++)
        lapse_begin(&site);
}

TEST(zones_begun_and_never_ended) {
    static const char *const commands[] = {"stats",
                                           "stats --tree",
                                           "frames",
                                           "locks",
                                           "memory",
                                           "messages",
                                           "export --to chrome -o out.json",
                                           "export --to folded -o out.txt",
                                           "cut --from 0 -o cut.lapse"};
    record(IN_RECORDER, "", "never_ended");
    assert_int_equal(reported("stats " TRACE, "unfinished"), LAPSE_MAX_DEPTH);
    assert_int_equal(reported("info " TRACE, "lost_zones"), 100000 - LAPSE_MAX_DEPTH);
    expect("select text like '%''leak''%' from warnings where kind = 'too_deep'", "1");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        expect_success(LAPSE_PROGRAM " %s " TRACE, commands[i]);
}

static void descend(int levels) {
    LAPSE_ZONE_AS(z, "level");
    lapse_zone_value(z, levels);
    if (levels > 1)
        descend(levels - 1);
}

PROGRAM(deep_recursion) {
    descend(3000);
    make_zones(5);
}

TEST(recursion_past_the_limit_comes_back_right) {
    record(IN_PROGRAM, "", "deep_recursion");
    expect("select count(*), sum(unfinished + repaired), sum(value + depth != 3000) from zones "
           "where name = 'level'",
           "1024,0,0");
    expect(GOOD_ZONES, "5,0");
    expect("select count(*) from warnings where kind in ('ended_twice', 'misnested', 'stray_note')",
           "0");
}

PROGRAM(suppressor_never_ended) {
    {
        LAPSE_ZONE("parent");
        LAPSE_BEGIN_WITH(z, "quiet", 0, LAPSE_ON_WITHOUT_CHILDREN, 1);
        (void)z;
        make_zones(3);
    }
    make_zones(4);
}

TEST(a_suppressor_that_is_never_ended_stops_with_its_parent) {
    record(IN_RECORDER, "", "suppressor_never_ended");
    expect(GOOD_ZONES, "4,0");
}

PROGRAM(unknown_free) {
    static char heap[3];
    LAPSE_ALLOC(heap, 100);
    LAPSE_FREE(heap + 1);
    LAPSE_ALLOC(heap + 2, 50);
}

TEST(a_free_of_an_unknown_address) {
    record(IN_RECORDER, "", "unknown_free");
    assert_int_equal(reported("memory " TRACE, "live_bytes"), 150);
    expect("select count(*), sum(count) from warnings", "1,1");
}

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static char heap[8], *free_list[8];
static int free_count;

static void churn(int index) {
    (void)index;
    for (int i = 0; i < (IS_SANITIZED ? 10000 : 100000); i++) {
        pthread_mutex_lock(&heap_lock);
        char *address = free_list[--free_count];
        pthread_mutex_unlock(&heap_lock);
        LAPSE_ALLOC(address, 16);
        LAPSE_FREE(address);
        pthread_mutex_lock(&heap_lock);
        free_list[free_count++] = address;
        pthread_mutex_unlock(&heap_lock);
    }
}

PROGRAM(reused_addresses) {
    for (; free_count < 8; free_count++)
        free_list[free_count] = heap + free_count;
    run_on_threads(8, churn);
}

TEST(threads_that_reuse_addresses) {
    record(IN_RECORDER, "", "reused_addresses");
    expect("select count(*), count(freed_ns) from allocations",
           IS_SANITIZED ? "80000,80000" : "800000,800000");
    expect("select text from warnings where kind != 'stall'", "");
}

static lapse_mutex popular = LAPSE_MUTEX_INITIALIZER("popular");

static void take_the_lock(int index) {
    (void)index;
    lapse_mutex_lock(&popular);
    lapse_mutex_unlock(&popular);
}

PROGRAM(crowd) {
    run_on_threads(200, take_the_lock);
}

TEST(two_hundred_threads_on_one_lock) {
    record(IN_PROGRAM, "", "crowd");
    expect("select count(*), count(distinct thread_id) from lock_holds where name = 'popular'",
           "200,200");
    expect_no_warnings();
}

PROGRAM(not_finite) {
    const double values[] = {1, NAN, INFINITY, 3};
    for (int i = 0; i < 4; i++)
        LAPSE_PLOT("rate", values[i]);
}

TEST(plot_points_that_are_not_finite) {
    record(IN_RECORDER, "", "not_finite");
    assert_int_equal(reported("plots " TRACE, "min"), 1);
    assert_int_equal(reported("plots " TRACE, "max"), 3);
    assert_int_equal(reported("plots " TRACE, "not_finite"), 2);
}

PROGRAM(odd_text) {
    static char long_text[200001];
    for (int i = 0; i < 200000; i++)
        long_text[i] = (char)('a' + i % 23);
    lapse_message(LAPSE_INFO, 0, "\xff\xfe latin \xe9", LAPSE_TERMINATED);
    lapse_message(LAPSE_INFO, 0, NULL, 10);
    lapse_message(LAPSE_INFO, 0, long_text, LAPSE_MAX_TEXT);
    lapse_messagef(LAPSE_INFO, 0, "%s", long_text);
    lapse_thread_name(NULL);
    lapse_token z = lapse_begin(lapse_site_define(&(lapse_site){.name = long_text}));
    for (int i = 0; i < 3; i++)
        lapse_zone_text(z, long_text, 30000);
    lapse_end(z);
    lapse_end(lapse_begin(lapse_site_define(&(lapse_site){0})));
}

TEST(text_that_is_null_or_long_or_not_utf8) {
    record(IN_RECORDER, "", "odd_text");
    expect("select hex(text) from messages limit 1", "FFFE206C6174696E20E9");
    expect(
        "select length(text), substr(text, 1, 6), substr(text, -6) from messages limit 3 offset 1",
        "6,(null),(null) | 65536,abcdef,defghi | 65536,abcdef,d[cut]");
    expect(
        "select length(name), substr(name, -5), length(text), substr(text, -5) from zones limit 1",
        "4096,[cut],65536,[cut]");
    assert_int_equal(reported("info " TRACE, "zones"), 2);
}

PROGRAM(nonsense) {
    LAPSE_SITE(site, "backwards");
    LAPSE_ZONE("confused");
    lapse_plot(12345, 1);
    lapse_alloc(lapse_plot_define("no pool"), &site, 1);
    lapse_lock_obtain(UINT32_MAX, &site, 0);
    lapse_fiber_enter(999);
    lapse_frame(999);
    LAPSE_FRAME_END("never begun");
    LAPSE_FRAME_NAMED("never begun");
    LAPSE_VALUE("null", LAPSE_INT32, NULL);
    lapse_zone_at(&site, NULL, lapse_now(), lapse_now() - 100);
    lapse_span span = lapse_span_begin(&site, NULL);
    lapse_span_end(span);
    lapse_span_end(span);
    make_zones(2);
}

TEST(ids_frames_values_and_times_that_make_no_sense) {
    record(IN_RECORDER, MANUAL, "nonsense");
    expect(GOOD_ZONES, "2,1");
    expect("select kind, sum(count) from warnings group by 1",
           "backwards_zone,1 | ended_twice,1 | frame_misuse,2 | unknown_id,5 | value_misuse,1");
}
