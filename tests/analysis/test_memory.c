/* lapse memory. Each step of a trace comes 10 ns after the one before. */
#include "analysis/answers.h"

typedef struct heap {
    trace_builder *builder;
    lapse_id process, thread, pool;
    int64_t now;
} heap;

static heap start_heap(void) {
    heap h = {.builder = trace_builder_create("t")};
    h.process = trace_builder_process(h.builder, "test", 1);
    h.thread = trace_builder_thread(h.builder, "");
    h.pool = trace_builder_define(h.builder, LAPSE_DEFINES_MEMORY_POOL, "");
    return h;
}

static void step(heap *h, lapse_event_type type, const char *zone, uint64_t address,
                 uint64_t size) {
    trace_builder_event(h->builder,
                        &(lapse_event){.type = type,
                                       .track = h->thread,
                                       .time = h->now += 10,
                                       .subject = h->pool,
                                       .number = address,
                                       .size = size,
                                       .zone_site = trace_builder_site(h->builder, zone)});
}

static void allocate(heap *h, const char *zone, uint64_t address, uint64_t size) {
    step(h, LAPSE_EVENT_ALLOCATE, zone, address, size);
}

static void release(heap *h, uint64_t address) {
    step(h, LAPSE_EVENT_FREE, "tidy", address, 0);
}

TEST(finds_the_peak_and_the_leaks_by_zone) {
    heap h = start_heap();
    allocate(&h, "load", 1, 1000);
    allocate(&h, "parse", 2, 500);
    allocate(&h, "load", 3, 30);
    release(&h, 1);
    allocate(&h, "parse", 1, 70);
    release(&h, 2);
    h.pool = trace_builder_define(h.builder, LAPSE_DEFINES_MEMORY_POOL, "arena");
    allocate(&h, "frame", 1, 8);
    allocate(&h, "frame", 2, 8);
    step(&h, LAPSE_EVENT_FREE_ALL, "frame", 0, 0);
    trace_builder_close(h.builder, true);

    ask("memory t");
    assert_answer("pools", "name allocations allocated_bytes peak_bytes peak_time_ns live_bytes",
                  "default 4 1600 1530 30 100; arena 2 16 16 80 0");
    assert_answer("zones", "zone peak_bytes live_bytes live_allocations",
                  "parse 500 70 1; load 1030 30 1; frame 16 0 0");
    assert_answer("warnings", "kind", "");
    ask("memory t --leaks");
    assert_answer("leaks", "size address time_ns thread zone",
                  "70 0x1 50 main parse; 30 0x3 30 main load");
    ask("memory t --leaks --limit 1");
    assert_answer("leaks", "size", "70");
    ask("memory t --from 20ns --to 45ns");
    assert_answer("pools", "allocations peak_bytes live_bytes", "2 530 530");
    ask("memory t --name arena");
    assert_answer("pools", "name", "arena");
    assert_contains(printed_by("memory t --zones --format csv"),
                    "\r\nparse,default,1,2,570,500,70,1,");
}

TEST(warns_of_misuse_and_goes_on) {
    heap h = start_heap();
    allocate(&h, "load", 1, 100);
    release(&h, 9);
    allocate(&h, "load", 2, 7);
    allocate(&h, "again", 2, 50);
    trace_builder_close(h.builder, true);
    ask("memory t");
    assert_answer("pools", "live_bytes unknown_bytes", "150 7");
    ask("info t");
    assert_answer("warnings", "kind count", "unknown_free 1; double_allocation 1");
    assert_contains(answer("warnings.0", "text"), "in tidy (test.c:1)");
    assert_contains(answer("warnings.1", "text"), "in again (test.c:1)");
}

TEST(takes_nothing_across_a_pause_as_a_leak_or_a_mistake) {
    for (int is_gap = 0; is_gap < 2; is_gap++) {
        heap h = start_heap();
        allocate(&h, "before", 1, 100);
        allocate(&h, "before", 2, 200);
        allocate(&h, "before", 3, 400);
        if (!is_gap)
            add_event(h.builder, LAPSE_EVENT_SUSPEND, h.process, 30, 0, 0);
        trace_builder_event(h.builder,
                            &(lapse_event){.type = is_gap ? LAPSE_EVENT_GAP : LAPSE_EVENT_RESUME,
                                           .track = h.process,
                                           .time = 40,
                                           .duration = 10});
        allocate(&h, "after", 2, 5);
        release(&h, 3);
        release(&h, 9);
        trace_builder_close(h.builder, true);
        ask("memory t");
        assert_answer("pools", "peak_bytes live_bytes unknown_bytes", "700 5 300");
        assert_answer("warnings", "kind", "");
    }
}

TEST(knows_nothing_from_before_an_attach) {
    heap h = start_heap();
    add_event(h.builder, LAPSE_EVENT_ATTACH, h.process, 0, 0, 0);
    release(&h, 9);
    allocate(&h, "load", 1, 100);
    trace_builder_close(h.builder, true);
    ask("memory t");
    assert_answer("pools", "live_bytes", "100");
    assert_answer("warnings", "kind", "");
}
