/* A recorder's workers and the blocks that it puts off. A drain inside the program has neither, so
 * with a manual clock its trace of the same program is the right answer. */
#include "scenario.h"

#include "format/sections.h"

#include <sched.h>
#include <sys/stat.h>

#define SMALL_POOL MANUAL " LAPSE_POOL=1M"
#define REFERENCE "reference.lapse"

enum {
    SITES = 12,
    ZONES = 600000,
    STOP_AT = 400000,
    /* Zones while the recorder is stopped. With this clock they fill two thirds of the small pool,
     * and a fifth of the usual one. */
    FILL_SMALL_POOL = 22000,
    MAKE_A_BACKLOG = 390000,
    FLOODING_THREADS = 6,
    FLOOD_CALLS = 40000
};

static lapse_site *sites[SITES];
static uint32_t seed = 1;
static int zones_left = ZONES;
static int while_stopped;

static void count_zone(void) {
    if (--zones_left == STOP_AT && while_stopped)
        REQUIRE(lapse_flush() == 0 && kill(getppid(), SIGSTOP) == 0);
    if (zones_left == STOP_AT - while_stopped && while_stopped)
        REQUIRE(kill(getppid(), SIGCONT) == 0);
}

static uint32_t roll(uint32_t sides) {
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 8) % sides;
}

/* Zones of every size up to several blocks, with few sites, so that recursion crosses blocks. */
static void grow(int budget, int depth) {
    uint32_t kind = roll(200);
    lapse_site *site = sites[roll(SITES)];
    lapse_token zone =
        kind == 0 && budget < 20 ? lapse_begin_if_slower(site, 300) : lapse_begin(site);
    count_zone();
    if (kind == 1)
        lapse_zone_textf(zone, "text %u", roll(1000));
    if (kind == 2)
        lapse_zone_value(zone, roll(1000));
    pass(kind == 3 ? 1000 : roll(20));
    for (int inner; budget > 0 && depth < 40; budget -= inner + 1) {
        inner = roll(2) ? 0 : (int)roll((uint32_t)budget);
        grow(inner, depth + 1);
        pass(roll(10));
    }
    lapse_end(zone);
}

static void grow_all(void) {
    static const char names[SITES][2] = {"a", "b", "c", "d", "e", "f",
                                         "g", "h", "i", "j", "k", "l"};
    for (int i = 0; i < SITES; i++)
        sites[i] = lapse_site_define(&(lapse_site){.name = names[i]});
    LAPSE_ZONE("all");
    while (zones_left > 0)
        grow(100000, 0);
}

PROGRAM(grows) {
    grow_all();
}

static void flush_and_wait(void) {
    REQUIRE(lapse_flush() == 0);
    announce("flushed");
    await_input();
}

PROGRAM(outruns_and_waits) {
    while_stopped = FILL_SMALL_POOL;
    grow_all();
    flush_and_wait();
}

PROGRAM(makes_a_backlog_and_waits) {
    while_stopped = MAKE_A_BACKLOG;
    grow_all();
    flush_and_wait();
}

PROGRAM(makes_little_and_waits) {
    make_zones(50000);
    flush_and_wait();
}

static void flood(int thread) {
    LAPSE_ZONE("thread");
    for (int i = 0; i < FLOOD_CALLS; i++) {
        LAPSE_ZONE_AS(zone, "call");
        if (i % 1000 == 0)
            lapse_zone_textf(zone, "%d", thread);
        for (int j = 0; j < 9; j++) {
            LAPSE_ZONE("leaf");
        }
    }
}

PROGRAM(floods) {
    run_on_threads(FLOODING_THREADS, flood);
}

static char *answers(const char *trace) {
    static process stats, exact;
    char *all;
    /* The deviation depends on the order in which squares are added. */
    assert_int_equal(
        process_run(&stats, LAPSE_PROGRAM " stats %s --format csv | cut -d, -f1-5,7-15", trace), 0);
    assert_int_equal(
        process_run(&exact, LAPSE_PROGRAM " stats %s --exact --format csv | cut -d, -f1-5,7-15",
                    trace),
        0);
    assert_true(asprintf(&all, "%s%s%s", stats.output, exact.output,
                         ask(trace, "select count(*), sum(self_ns), sum(length(text)), sum(value) "
                                    "from zones where value or text or duration_ns > 5000")) > 0);
    assert_contains(all, "\nall,1,");
    return all;
}

static char *right_answers;
static off_t right_size;

static off_t size_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

void before_all_tests(void) {
    run_alone(MANUAL " LAPSE_OUTPUT=" REFERENCE, "grows");
    right_answers = answers(REFERENCE);
    right_size = size_of(REFERENCE);
}

void after_all_tests(void) {
    free(right_answers);
}

static void expect_right_answers(void) {
    char *found = answers(TRACE);
    assert_string_equal(found, right_answers);
    free(found);
}

typedef struct block_counts {
    int put_off, summaries;
} block_counts;

static bool read_block(FILE *file, uint8_t *bytes) {
    if (!fread(bytes, LP_BLOCK_HEADER_SIZE, 1, file) || !lp_block_size(bytes))
        return false;
    const size_t rest = lp_block_size(bytes) - LP_BLOCK_HEADER_SIZE;
    return fread(bytes + LP_BLOCK_HEADER_SIZE, 1, rest, file) == rest;
}

static block_counts count_blocks(void) {
    static uint8_t bytes[LP_MAX_BLOCK_SIZE];
    block_counts counts = {0, 0};
    FILE *file = fopen(TRACE, "rb");
    assert_non_null(file);
    assert_int_equal(fseek(file, LP_FILE_HEADER_SIZE, SEEK_SET), 0);
    while (read_block(file, bytes)) {
        const uint8_t type = lp_block_read_header(bytes).type;
        counts.put_off +=
            type == LP_TYPE_ZONES && lp_raw_section(bytes, LP_SECTION_DELTAS).left > 5000;
        counts.summaries += type == LP_TYPE_SUMMARY;
    }
    fclose(file);
    return counts;
}

static void expect_a_finished_file(void) {
    expect_right_answers();
    assert_int_equal(count_blocks().put_off, 0);
    assert_int_equal(count_blocks().summaries, 1);
    assert_in_range(size_of(TRACE), right_size * 9 / 10, right_size * 11 / 10);
    assert_int_equal(reported("info " TRACE, "complete"), 1);
}

/* Of the recorder, once its program has flushed. */
static int count_threads(const char *program) {
    static process listing;
    start_recording(IN_RECORDER, MANUAL, program);
    process_await(&recorded, "flushed");
    assert_int_equal(process_run(&listing, "ls /proc/%d/task | wc -l", (int)recorded.pid), 0);
    assert_int_equal(process_wait(&recorded), 0);
    return (int)strtol(listing.output, NULL, 10);
}

TEST(workers_start_for_a_backlog_and_write_what_one_thread_would) {
    cpu_set_t cores;
    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    const int before = count_threads("makes_little_and_waits"),
              workers = count_threads("makes_a_backlog_and_waits") - before;
    assert_in_range(workers, CPU_COUNT(&cores) > 1, CPU_COUNT(&cores) - 1);
    expect_a_finished_file();
}

/* With the real clock, and a pool that keeps running short. */
TEST(nothing_of_a_flood_on_many_threads_is_lost_or_counted_twice) {
    static process summed, exact;
    char expected[128];
    record(IN_RECORDER, "LAPSE_POOL=8M", "floods");
    const char *stats = LAPSE_PROGRAM " stats " TRACE " %s --format csv | cut -d, -f1-5";
    assert_int_equal(process_run(&summed, stats, ""), 0);
    assert_int_equal(process_run(&exact, stats, "--exact"), 0);
    assert_string_equal(summed.output, exact.output);
    snprintf(expected, sizeof expected, "\nleaf,%d,", FLOODING_THREADS * FLOOD_CALLS * 9);
    assert_contains(exact.output, expected);
    assert_int_equal(ask_number(TRACE, "select count(*) from zones where name = 'call' and "
                                       "length(text) = 1"),
                     FLOODING_THREADS * FLOOD_CALLS / 1000);
}

/* On one core there is no worker to turn to first. */
static void start_behind(const char *variables) {
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    start_recording(IN_RECORDER, variables, "outruns_and_waits");
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    process_await(&recorded, "flushed");
}

TEST(what_was_put_off_is_readable_at_once_and_finished_at_the_end) {
    start_behind(SMALL_POOL);
    assert_true(count_blocks().put_off > 0);
    expect_right_answers();
    assert_int_equal(process_wait(&recorded), 0);
    expect_a_finished_file();
}

TEST(a_killed_recorder_leaves_what_it_had_put_off) {
    start_behind(SMALL_POOL);
    kill(recorded.pid, SIGKILL);
    process_wait(&recorded);
    assert_true(count_blocks().put_off > 0);
    expect_right_answers();
}

TEST(a_file_that_was_moved_away_is_left_complete) {
    start_behind(SMALL_POOL);
    assert_int_equal(rename(TRACE, "moved.lapse"), 0);
    fclose(fopen(TRACE, "w"));
    assert_int_equal(process_wait(&recorded), 0);
    assert_contains(recorded.error, "could not be compressed in full");
    assert_int_equal(size_of(TRACE), 0);
    assert_int_equal(rename("moved.lapse", TRACE), 0);
    expect_right_answers();
    assert_int_equal(reported("info " TRACE, "complete"), 1);
}

TEST(nothing_is_put_off_under_a_size_limit) {
    start_behind(SMALL_POOL " LAPSE_MAX_SIZE=100M");
    assert_int_equal(count_blocks().put_off, 0);
    assert_int_equal(process_wait(&recorded), 0);
    expect_a_finished_file();
}
