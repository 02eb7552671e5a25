/* A random thread, simulated a nanosecond at a time, against what the analysis makes of its trace.
 * It is long enough for many chunks of switches and batches of samples. */
#include "analysis/answers.h"
#include "kinds/samples/profile.h"
#include "kinds/switches/timeline.h"
#include "kinds/zones/stats/stats.h"
#include "profiled.h"
#include "query/timeline/indexes.h"

enum {
    LENGTH = 400000,
    SITES = 3,
    DEEPEST = 12,
    UNKNOWN = LP_THREAD_STATES
};

static struct {
    lapse_trace *trace;
    lapse_id process, thread, sites[SITES];
    uint8_t state[LENGTH];
    uint8_t open_sites[LENGTH]; /* a bit each */
    bool is_sampled[LENGTH];
} world;

typedef struct simulation {
    trace_builder *builder;
    uint64_t seed;
    lp_thread_state state;
    bool is_recording;
    unsigned core, depth, open[DEEPEST];
} simulation;

static bool chance(simulation *self, unsigned one_in) {
    return next_random(&self->seed) % one_in == 0;
}

static void state_the_state(simulation *self, int64_t now) {
    static const unsigned flags[LP_THREAD_STATES] = {
        [LP_PREEMPTED] = LAPSE_SWITCH_PREEMPTED, [LP_BLOCKED] = LAPSE_SWITCH_BLOCKED};
    if (self->is_recording)
        add_switch(self->builder, world.thread,
                   self->state == LP_RUNNING ? LAPSE_EVENT_SWITCH_IN : LAPSE_EVENT_SWITCH_OUT, now,
                   self->core, flags[self->state]);
}

/* The outermost zones are long, so they reach back over many chunks. */
static void step_zones(simulation *self, int64_t now) {
    if (self->depth < DEEPEST && chance(self, 8)) {
        self->open[self->depth] = next_random(&self->seed) % SITES;
        trace_builder_begin(self->builder, world.thread, world.sites[self->open[self->depth++]],
                            now);
    } else if (self->depth && chance(self, self->depth > 1 ? 6 : 20000)) {
        self->depth--;
        trace_builder_end(self->builder, world.thread, now);
    }
}

/* In turn the whole process pauses, and the thread alone. */
static void step_schedule(simulation *self, int64_t now) {
    static unsigned pauses;
    if (now == 0 || chance(self, self->is_recording ? 20000 : 500)) {
        self->is_recording = !self->is_recording;
        pauses += !self->is_recording;
        add_switch(self->builder, pauses % 2 ? world.thread : world.process,
                   self->is_recording ? LAPSE_EVENT_SWITCHES_BEGIN : LAPSE_EVENT_SWITCHES_END, now,
                   0, 0);
        state_the_state(self, now);
    } else if (chance(self, 4)) {
        bool was_running = self->state == LP_RUNNING;
        self->state = was_running ? 1 + next_random(&self->seed) % 3 : LP_RUNNING;
        self->core = was_running ? self->core : next_random(&self->seed) % 2;
        state_the_state(self, now);
    }
}

void before_all_tests(void) {
    simulation self = {.builder = trace_builder_create("t"), .seed = 8};
    world.process = trace_builder_process(self.builder, "p", 1);
    world.thread = trace_builder_thread(self.builder, "main");
    for (int i = 0; i < SITES; i++)
        world.sites[i] = trace_builder_site(self.builder, (char[]){(char)('a' + i), 0});
    lapse_event sample = {.type = LAPSE_EVENT_SAMPLE,
                          .track = world.thread,
                          .number = 1,
                          .stack = trace_builder_stack(self.builder, "f")};
    for (int64_t now = 0; now < LENGTH; now++) {
        step_schedule(&self, now);
        if (self.state == LP_RUNNING)
            step_zones(&self, now);
        world.state[now] = (uint8_t)(self.is_recording ? self.state : (unsigned)UNKNOWN);
        for (unsigned i = 0; i < self.depth; i++)
            world.open_sites[now] |= (uint8_t)(1u << self.open[i]);
        sample.time = now;
        if ((world.is_sampled[now] = chance(&self, 8)))
            trace_builder_event(self.builder, &sample);
    }
    while (self.depth--)
        trace_builder_end(self.builder, world.thread, LENGTH);
    world.trace = trace_builder_finish(self.builder);
}

void after_all_tests(void) {
    lapse_trace_close(world.trace);
}

static void assert_times(const lp_run_times *times, int64_t from, int64_t to, unsigned sites) {
    int64_t in_state[UNKNOWN + 1] = {0};
    for (int64_t time = from; time < to; time++)
        in_state[world.state[time]] += (world.open_sites[time] & sites) != 0;
    assert_int_equal(times->running_ns, in_state[LP_RUNNING]);
    assert_int_equal(times->preempted_ns, in_state[LP_PREEMPTED]);
    assert_int_equal(times->blocked_ns, in_state[LP_BLOCKED]);
    assert_int_equal(times->waiting_ns,
                     in_state[LP_PREEMPTED] + in_state[LP_BLOCKED] + in_state[LP_WAITING]);
    assert_int_equal(times->unknown_ns, in_state[UNKNOWN]);
}

TEST(every_zone_has_its_times) {
    lp_run_meter *meter = lp_run_meter_create(world.trace, INT64_MIN, INT64_MAX);
    lapse_zone_cursor *zones = lapse_zones_open(world.trace, 0, INT64_MIN, INT64_MAX);
    unsigned count = 0;
    for (const lapse_zone *zone; (zone = lapse_zones_next(zones)); count++) {
        lp_zone_schedule schedule;
        assert_true(lp_run_meter_measure(meter, zone, &schedule));
        assert_times(&schedule.times, zone->begin, zone->end, ~0u);
        if (count % 500 && zone->depth)
            continue;
        lp_zone_schedule alone;
        lp_run_meter *own = lp_run_meter_for_zone(world.trace, zone);
        assert_true(lp_run_meter_measure(own, zone, &alone));
        assert_memory_equal(&alone, &schedule, sizeof alone);
        lp_run_meter_destroy(own);
    }
    assert_true(count > 10000);
    lapse_zones_close(zones);
    lp_run_meter_destroy(meter);
}

TEST(statistics_count_recursion_once) {
    const lp_stats_request requests[] = {{.filter = LP_FILTER_ALL},
                                         {.filter = {.from = 100000, .to = 300000}},
                                         {.filter = LP_FILTER_ALL, .groups = LP_BY_PARENT}};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        lp_stats_request request = requests[i];
        request.run_times = true;
        lp_stats stats;
        assert_true(lp_stats_compute(world.trace, &request, &stats));
        assert_true(stats.count >= SITES);
        for (const lp_stats_row *row = stats.rows; row < stats.rows + stats.count; row++) {
            const lp_run_times *times = &row->run_times;
            assert_int_equal(times->running_ns + times->waiting_ns + times->unknown_ns,
                             row->summary.total_ns);
            if (i == 0)
                assert_times(times, 0, LENGTH, 1u << (row->key.site - world.sites[0]));
        }
        lp_stats_free(&stats);
    }
}

TEST(samples_fall_in_the_zones_that_were_open) {
    for (unsigned site = 0; site < SITES; site++) {
        lp_filter filter = {.from = 1000, .to = LENGTH - 1000};
        uint64_t expected = 0;
        for (int64_t time = filter.from; time <= filter.to; time++)
            expected += world.is_sampled[time] && world.open_sites[time] >> site & 1;
        lp_profile profile;
        assert_true(lp_profile_compute(world.trace, &filter,
                                       (lp_zone_kinds){.site = world.sites[site]}, &profile));
        assert_int_equal(profile.all.samples, expected);
        free(profile.stacks);
    }
}

static void check_span(void *count, const lp_schedule_span *span) {
    int64_t in_state[UNKNOWN + 1] = {0};
    for (int64_t time = span->begin; time < span->end; time++)
        in_state[world.state[time]]++;
    assert_int_equal(span->running_ns, in_state[LP_RUNNING]);
    assert_int_equal(span->preempted_ns, in_state[LP_PREEMPTED]);
    ++*(int64_t *)count;
}

static void add_running(void *sum, const lp_schedule_span *span) {
    *(int64_t *)sum += span->running_ns;
}

TEST(tiles_are_exact_and_sized_by_pixels) {
    lp_event_indexes *rows = lp_event_indexes_create(world.trace, tmpfile);
    const lp_event_index *event_index = lp_event_indexes_get(rows, LAPSE_FAMILY_SWITCHES, 0);
    for (int64_t resolution = 1; resolution <= 1000; resolution *= 10) {
        int64_t count = 0;
        assert_true(lp_schedule_tile(event_index, world.thread,
                                     &(lp_window){50000, 50000 + 300 * resolution, resolution},
                                     check_span, &count));
        assert_in_range(count, 30, 610);
    }
    int64_t running = 0, on_cores = 0;
    for (int64_t time = 0; time < LENGTH; time++)
        running += world.state[time] == LP_RUNNING;
    for (uint32_t core = 1; core <= 2; core++)
        assert_true(lp_schedule_tile(event_index, LP_FIRST_CORE_ROW + core,
                                     &(lp_window){0, LENGTH, 5000}, add_running, &on_cores));
    assert_int_equal(on_cores, running);
    lp_event_indexes_destroy(rows);
}

/* A thread that never switches, one that waits from before the trace, and a loss. */
TEST(what_no_switch_tells) {
    trace_builder *builder = trace_builder_create("sparse");
    lapse_id program = trace_builder_process(builder, "p", 1);
    lapse_id busy = trace_builder_thread(builder, "busy"),
             late = trace_builder_thread(builder, "late");
    add_switch(builder, program, LAPSE_EVENT_SWITCHES_BEGIN, 10, 0, 0);
    ADD_EVENT(builder, SWITCHES_LOST, program, 70, .duration = 5, .number = 2);
    add_named_zone(builder, busy, "spin", 20, 100);
    add_named_zone(builder, late, "sleep", 0, 100);
    add_switch(builder, late, LAPSE_EVENT_SWITCH_IN, 40, 0, 0);
    add_switch(builder, late, LAPSE_EVENT_SWITCH_OUT, 60, 0, LAPSE_SWITCH_BLOCKED);
    add_switch(builder, late, LAPSE_EVENT_SWITCH_OUT, 80, 0, LAPSE_SWITCH_PREEMPTED);
    add_switch(builder, late, LAPSE_EVENT_SWITCH_IN, 90, 0, 0);
    trace_builder_close(builder, true);
    ask("stats sparse --waiting");
    assert_answer("zones", "name running_ns waiting_ns preempted_ns blocked_ns unknown_ns",
                  "sleep 40 45 10 5 15; spin 75 0 0 0 5");
}
