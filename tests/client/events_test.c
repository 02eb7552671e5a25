/* Each kind of thing that a program can say, from the call to the table. */
#include "scenario.h"
#include "support/commands.h"

#include <lapse/pthread.h>

PROGRAM(notes) {
    LAPSE_ZONE_AS(outer, "load");
    LAPSE_ZONE_AS(inner, "inner");
    lapse_zone_name(outer, "replaced", LAPSE_TERMINATED);
    lapse_zone_namef(outer, "load %s", "level.dat");
    lapse_zone_text(outer, "first, cut here", 5);
    lapse_zone_textf(outer, "%0600d", 2);
    lapse_zone_value(outer, -42);
    lapse_zone_color(outer, 0xff8000);
}

TEST(a_zone_takes_a_name_texts_a_value_and_a_colour) {
    record(IN_RECORDER, "", "notes");
    expect("select name, site_name, length(text), replace(replace(text, '0', ''), char(10), '/'), "
           "value, color from zones",
           "inner,inner,,,, | load level.dat,load,606,first/2,-42,16744448");
}

PROGRAM(script_sites) {
    for (int i = 0; i < 3; i++) {
        char name[16] = "update";
        lapse_site description = {
            .name = name, .function = "on_tick", .file = "enemy.lua", .line = 12};
        lapse_site *site = lapse_site_define(&description);
        REQUIRE(site == lapse_site_define(&description));
        strcpy(name, "gone");
        lapse_end(lapse_begin(site));
    }
}

TEST(sites_are_made_at_run_time) {
    record(IN_PROGRAM, "", "script_sites");
    expect("select name, function, file, line, count(*) from zones group by site_id",
           "update,on_tick,enemy.lua,12,3");
}

PROGRAM(explicit_times) {
    LAPSE_SITE(site, "timed");
    int64_t start = lapse_now();
    LAPSE_ZONE("parent");
    pass(100);
    lapse_zone_at(&site, "fits", start + 10, start + 40);
    lapse_zone_at(&site, "late", start + 5, start + 50);
    lapse_zone_at(&site, "overlapping", start + 20, start + 60);
    for (int i = 0; i < 300; i++)
        lapse_zone_at(&site, NULL, start + 39 - i % 30, start + 70);
}

TEST(zones_with_explicit_times_nest_if_they_fit_and_else_go_on_lanes) {
    record(IN_RECORDER, MANUAL, "explicit_times");
    expect("select z.name, start_ns, duration_ns, depth, t.kind from zones z join threads t on "
           "t.id = thread_id where z.name != 'timed' order by start_ns",
           "parent,0,100,0,thread | late,5,45,0,lane | fits,10,30,1,thread | "
           "overlapping,20,40,0,lane");
    expect("select count(*), sum(duration_ns) from zones where name = 'timed'", "300,13650");
}

static lapse_span request;

static void finish_request(void) {
    pass(20);
    lapse_span_end(request);
    LAPSE_ZONE("consumer");
    lapse_flow_end(77);
}

PROGRAM(spans_and_flows) {
    LAPSE_SITE(site, "request");
    request = lapse_span_begin(&site, "GET /");
    pass(10);
    lapse_span_begin(&site, "never ends");
    {
        LAPSE_ZONE("producer");
        lapse_flow_begin(77);
    }
    run_on_thread(finish_request);
    pass(5);
}

TEST(spans_and_flows_cross_threads) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "spans_and_flows");
        expect(
            "select name, start_ns, duration_ns, unfinished from zones where site_name = 'request'",
            "GET /,0,30,0 | never ends,10,25,1");
        expect("select flow, kind, zone from flow_events", "77,begin,producer | 77,end,consumer");
        expect_no_warnings();
    }
}

enum {
    FIBERS = 5,
    HOPS = 2000
};
static lapse_token fiber_zones[FIBERS];
static pthread_mutex_t fiber_locks[FIBERS];

/* Each visit ends the zone that the last one began, on whichever thread that was. */
static void visit_fibers(int index) {
    for (int hop = 0; hop < HOPS; hop++) {
        int fiber = (hop * (index + 1)) % FIBERS;
        char name[16];
        snprintf(name, sizeof name, "fiber %d", fiber);
        LAPSE_ZONE("scheduler");
        pthread_mutex_lock(&fiber_locks[fiber]);
        lapse_fiber_enter(lapse_fiber_define(name, 0));
        LAPSE_NEXT(fiber_zones[fiber], "job");
        make_zones(1);
        lapse_fiber_leave();
        pthread_mutex_unlock(&fiber_locks[fiber]);
    }
}

PROGRAM(fibers) {
    for (int i = 0; i < FIBERS; i++)
        pthread_mutex_init(&fiber_locks[i], NULL);
    run_on_threads(3, visit_fibers);
}

TEST(fibers_take_their_zones_from_thread_to_thread) {
    FOR_EACH_HOST(where) {
        record(where, "", "fibers");
        expect("select z.name, t.kind, depth, count(*), sum(unfinished), count(distinct t.id) from "
               "zones z join threads t on t.id = thread_id group by 1, 2, 3",
               "good,fiber,1,6000,0,5 | job,fiber,0,6000,5,5 | scheduler,thread,0,6000,0,3");
        expect_no_warnings();
    }
}

static void read_frame_times(void) {
    REQUIRE(lapse_get_frame_times(LAPSE_THIS_THREAD).count == 0);
    lapse_frame_times times = lapse_get_frame_times(LAPSE_MAIN_THREAD | LAPSE_RESTART_TIMES);
    REQUIRE(times.count == 3 && times.last_ns == 20 && times.longest_ns == 60 &&
            times.mean_ns == 30);
}

PROGRAM(frames) {
    static const int64_t lengths[] = {1000, 10, 60, 20};
    for (int i = 0; i < 4; i++) {
        LAPSE_FRAME_BEGIN("audio");
        pass(4);
        LAPSE_FRAME_END("audio");
        pass(lengths[i] - 4);
        LAPSE_FRAME();
        if (i % 2)
            LAPSE_FRAME_NAMED("physics");
    }
    run_on_thread(read_frame_times);
    lapse_frame_times times = lapse_get_frame_times(LAPSE_THIS_THREAD);
    REQUIRE(times.count == 0 && times.last_ns == 20);
}

TEST(frames_come_in_sets_and_are_timed_even_unrecorded) {
    run_alone(MANUAL, "frames");
    record(IN_RECORDER, MANUAL, "frames");
    expect("select group_concat(start_ns || '+' || duration_ns, ' '), sum(startup) from frames "
           "group by frame_set_id order by min(end_ns)",
           "0+4 1000+4 1010+4 1070+4,0 | 0+1000 1000+10 1010+60 1070+20,1 | 0+1010 1010+80,1");
}

PROGRAM(values) {
    const int16_t small = -3;
    const uint64_t huge = UINT64_MAX;
    const float position[] = {1.5f, 2.5f};
    const bool flag = true;
    const char *const names[] = {"a", "bc"};
    LAPSE_PLOT("heap", 1.25);
    lapse_plot_configure(lapse_plot_define("heap"), LAPSE_PLOT_BYTES, LAPSE_PLOT_STEP, 0x102030);
    LAPSE_VALUE("small", LAPSE_INT16, &small);
    LAPSE_VALUE("flag", LAPSE_BOOL, &flag);
    LAPSE_VALUE("single", LAPSE_FLOAT, &position[0]);
    LAPSE_VALUE("huge", LAPSE_UINT64, &huge);
    LAPSE_VALUE("state", LAPSE_STRING, "running");
    LAPSE_ARRAY("position", LAPSE_FLOAT, position, 2);
    LAPSE_ARRAY("names", LAPSE_STRING, names, 2);
    LAPSE_ZONE("talking");
    lapse_messagef(LAPSE_ERROR, 0xff0000, "%d went wrong", 2);
    LAPSE_INSTANT("tick");
    lapse_about("version 1.2", LAPSE_TERMINATED);
    lapse_about("debug build", LAPSE_TERMINATED);
    lapse_warn("gpu", "not recorded");
    lapse_warn("gpu", "not recorded");
}

TEST(plots_values_messages_and_facts) {
    FOR_EACH_HOST(where) {
        record(where, "", "values");
        expect("select name, value from plot_points limit 4",
               "heap,1.25 | small,-3 | flag,1 | single,1.5");
        expect("select value > 1e19 from plot_points where name = 'huge'", "1");
        expect("select value from plot_points where name = 'state'", "running");
        expect("select value like '%1.5%2.5%' or value like '%a%bc%' from plot_points where name "
               "in ('position', 'names')",
               "1 | 1");
        expect("select format, color, step, fill from plots where name = 'heap'",
               "bytes,1056816,1,0");
        expect("select text, severity, color, zone from messages",
               "2 went wrong,error,16711680,talking");
        expect("select name, zone from instants", "tick,talking");
        expect("select value from properties where name = 'about'", "version 1.2 | debug build");
        expect("select count(*) from properties where value != '' and (name in ('host', "
               "'processor') or value like '% values')",
               "3");
        expect("select kind, count, text from warnings", "gpu,2,not recorded");
    }
}

static lapse_mutex contended = LAPSE_MUTEX_INITIALIZER("contended");

static void fail_to_get_it(void) {
    REQUIRE(lapse_mutex_trylock(&contended) == EBUSY);
}

PROGRAM(locks) {
    pthread_mutexattr_t attributes;
    lapse_mutex recursive;
    lapse_rwlock shared;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    REQUIRE(lapse_mutex_init(&recursive, &attributes, "recursive") == 0 &&
            lapse_rwlock_init(&shared, NULL, "shared") == 0);

    lapse_mutex_lock(&contended);
    LAPSE_LOCK_MARK(&contended);
    run_on_thread(fail_to_get_it);
    pass(10);
    lapse_mutex_unlock(&contended);
    for (int i = 0; i < 4; i++, pass(1))
        (i < 2 ? lapse_mutex_lock : lapse_mutex_unlock)(&recursive);
    for (int i = 0; i < 2; i++) {
        (i ? lapse_rwlock_rdlock : lapse_rwlock_trywrlock)(&shared);
        pass(5 + i);
        lapse_rwlock_unlock(&shared);
    }
}

TEST(locks_of_every_kind) {
    record(IN_RECORDER, MANUAL, "locks");
    expect("select name, hold_ns, shared, coalesce(held_at, '') like '%events_test.c:%' from "
           "lock_holds where hold_ns is not null order by obtained_ns",
           "contended,10,0,1 | recursive,3,0,0 | recursive,1,0,0 | shared,5,0,0 | shared,6,1,0");
    expect("select count(*) from lock_events where kind = 'give_up'", "1");
    expect_no_warnings();
}

PROGRAM(pools) {
    static char arena[3];
    LAPSE_ZONE("loading");
    LAPSE_ALLOC(arena, 100);
    LAPSE_ALLOC_IN("gpu", arena, 1000);
    LAPSE_ALLOC_IN("frame", arena + 1, 10);
    LAPSE_ALLOC(NULL, 5);
    pass(10);
    LAPSE_FREE_IN("gpu", arena);
    LAPSE_FREE(NULL);
    lapse_free_all(lapse_memory_pool_define("frame"));
}

TEST(memory_is_tracked_by_pool) {
    record(IN_PROGRAM, MANUAL, "pools");
    expect("select size, freed_ns, zone from allocations order by size",
           "10,10,loading | 100,,loading | 1000,10,loading");
    expect_no_warnings();
}

#ifdef _WIN32
void *__stdcall GetModuleHandleA(const char *name);
void *__stdcall GetProcAddress(void *module, const char *name);

static void name_thread(pthread_t thread, const char *name) {
    long(__stdcall * describe)(void *thread, const wchar_t *name);
    void *found = GetProcAddress(GetModuleHandleA("kernel32.dll"), "SetThreadDescription");
    memcpy(&describe, &found, sizeof describe);
    wchar_t wide[16];
    mbstowcs(wide, name, 16);
    REQUIRE(describe(pthread_gethandle(thread), wide) >= 0);
}
#else
static void name_thread(pthread_t thread, const char *name) {
    REQUIRE(pthread_setname_np(thread, name) == 0);
}
#endif

static void name_self(const char *name) {
    name_thread(pthread_self(), name);
}

static void named_first(void) {
    name_self("first");
    LAPSE_ZONE("named first");
}

static void named_last(void) {
    LAPSE_ZONE("named last");
    name_self("last");
}

static void named_twice(void) {
    lapse_thread_name("given");
    name_self("ignored");
    LAPSE_ZONE("named twice");
}

static void never_named(void) {
    LAPSE_ZONE("never named");
}

static pthread_barrier_t has_recorded;

static void *outlive_the_program(void *unused) {
    LAPSE_ZONE("named by another");
    pthread_barrier_wait(&has_recorded);
    pthread_barrier_wait(&has_recorded);
    return unused;
}

PROGRAM(system_names) {
    LAPSE_ZONE("on main");
    run_on_thread(named_first);
    run_on_thread(named_last);
    run_on_thread(named_twice);
    run_on_thread(never_named);
    pthread_t other;
    pthread_barrier_init(&has_recorded, NULL, 2);
    REQUIRE(pthread_create(&other, NULL, outlive_the_program, NULL) == 0);
    pthread_barrier_wait(&has_recorded);
    name_thread(other, "other");
    pthread_detach(other);
    if (program_argument[0]) {
        name_self("renamed");
        REQUIRE(lapse_flush() == 0);
        announce("flushed");
        await_input();
    }
}

#define SYSTEM_NAMES "select name, iif(thread glob '[0-9]*', 'id', thread) from zones order by 1"
#define OTHERS_NAMES                                                                            \
    "named by another,other | named first,first | named last,last | named twice,given | never " \
    "named,id"

TEST(threads_have_the_names_that_the_system_gives_them) {
    FOR_EACH_HOST(where) {
        record(where, "", "system_names");
        expect(SYSTEM_NAMES, OTHERS_NAMES " | on main,main");

        const char *running = OTHERS_NAMES " | on main,renamed";
        start_recording(where, "", "system_names waiting");
        process_await(&recorded, "flushed");
        wait_until(strcmp(ask(TRACE, SYSTEM_NAMES), running) == 0);
        assert_int_equal(process_wait(&recorded), 0);
    }
}

PROGRAM(offsets) {
    lapse_id vram = lapse_memory_pool_define("vram");
    lapse_free(vram, NULL);
    lapse_alloc(vram, NULL, 16);
    lapse_free_with_stack(vram, NULL, 4, NULL);
    lapse_alloc_with_stack(vram, NULL, 24, 4, NULL);
    lapse_free(vram, NULL);
    lapse_free(vram, NULL);
    lapse_alloc(vram, NULL, 32);
    lapse_alloc(lapse_memory_pool_define(""), NULL, 64);
    LAPSE_ALLOC_STACK(NULL, 128, 4);
}

TEST(zero_is_an_address_in_a_named_pool) {
    record(IN_PROGRAM, "", "offsets");
    expect("select pool, address, size, outcome from allocations order by size",
           "vram,0,16,freed | vram,0,24,freed | vram,0,32,live");
    expect("select kind, text from warnings where kind != 'no_symbols'", "");
}

/* The manual clock keeps events off their quick path, so this one runs on the real clock. */
PROGRAM(texts_of_every_length) {
    static char text[1100], block[1100];
    static lapse_mutex mutex = LAPSE_MUTEX_INITIALIZER("mutex");
    for (size_t size = 1; size <= sizeof text; size++) {
        for (size_t i = 0; i < size; i++)
            text[i] = (char)('a' + i % 26);
        LAPSE_ZONE_AS(zone, "noted");
        lapse_zone_text(zone, text, size);
        lapse_zone_value(zone, (int64_t)size);
        lapse_message(LAPSE_WARNING, (uint32_t)size, text, size);
        LAPSE_PLOT("size", size);
        LAPSE_ALLOC(block + size - 1, size);
        LAPSE_FREE(block + size - 1);
        lapse_mutex_lock(&mutex);
        lapse_mutex_unlock(&mutex);
    }
}

#define ALPHABETS "replace(hex(zeroblob(43)), '00', 'abcdefghijklmnopqrstuvwxyz')"

TEST(events_of_every_size_cross_the_ends_of_buffers_intact) {
    FOR_EACH_HOST(where) {
        record(where, "", "texts_of_every_length");
        expect("select count(*) from zones where text = substr(" ALPHABETS ", 1, value)", "1100");
        expect("select count(*) from messages where severity = 'warning' and "
               "text = substr(" ALPHABETS ", 1, color)",
               "1100");
        expect("select cast(sum(value) as int) from plot_points", "605550");
        expect("select sum(size), count(freed_ns) from allocations", "605550,1100");
        expect("select count(hold_ns) from lock_holds", "1100");
        expect_no_warnings();
    }
}
