/* Past the limits of docs/limits.md, the real program answers or refuses clearly, under caps on its
 * memory and its processor time. Passing a cap kills it or makes it say "out of memory". */
#include "bombs.h"
#include "server/view_client.h"

#include <sys/stat.h>

/* Thread stacks count as data, and there is a worker for each core. */
#define CAPS(megabytes) "prlimit --cpu=20 --stack=1048576 --data=" #megabytes "000000 "
#define USUAL CAPS(400)
/* A small budget is reached sooner, and shows the same. */
#define TIGHT "LAPSE_READER_MEMORY=32M " CAPS(128)
#define OVER_BUDGET "set LAPSE_READER_MEMORY to allow more"

#define EACH(item, ...) \
    for (const char *const *item = (const char *const[]){__VA_ARGS__, NULL}; *item; item++)

static void make(void (*write)(const char *path)) {
    struct stat status;
    write("bomb");
    assert_true(stat("bomb", &status) == 0 && status.st_size < 1 << 20);
}

static void expect(const char *caps, const char *command, int status, const char *words) {
    process_run(&ran, "TMPDIR=. %s" LAPSE "%s", caps, command);
    if (ran.status != status || !(strstr(ran.error, words) || strstr(ran.output, words)))
        fail_msg("lapse %s ended with %d, and no \"%s\" in:\n%s%.500s", command, ran.status, words,
                 ran.error, ran.output);
}

static void expect_refusal(const char *caps, const char *command, const char *words) {
    expect(caps, command, 2, words);
    assert_ptr_equal(strchr(ran.error, '\n'), ran.error + strlen(ran.error) - 1);
    assert_false(file_exists("out"));
}

static void expect_of_server(const char *request) {
    start_server_with(TIGHT, "bomb --no-browser");
    assert_int_equal(GET("%s", request), 413);
    assert_contains(reply_body(), OVER_BUDGET);
    assert_ok(GET("statistics?sort=name&offset=0&limit=1"));
    stop_server();
}

TEST(false_sizes_and_counts_cost_nothing) {
    make(write_false_trace);
    EACH(command, "info bomb", "stats bomb", "stats bomb --exact", "stats bomb --tree",
         "stats bomb --histogram work", "frames bomb", "locks bomb", "memory bomb", "messages bomb",
         "plots bomb", "diff bomb bomb", "query bomb 'SELECT count(*) FROM zones, messages'",
         "export bomb --to chrome -o /dev/null", "export bomb --to perfetto -o /dev/null",
         "export bomb --to folded -o /dev/null", "export bomb --to prof -o /dev/null",
         "cut bomb --to 1s -o /dev/null", "embed-sources bomb -o /dev/null",
         "merge bomb bomb -o /dev/null", "imbalance bomb", "samples bomb") {
        expect(TIGHT, *command, 0, "damaged");
    }
    expect(TIGHT, "symbolize bomb -o /dev/null", 0, "no call stacks");

    start_server_with(TIGHT, "bomb --no-browser");
    EACH(request, "trace", "contents", "warnings", "tree?direction=bottom_up&parts=100",
         "messages?offset=0&limit=9", "locks?offset=0&limit=9", "memory") {
        assert_ok(GET("%s", *request));
    }
    EACH(row, "zones", "marks", "flows", "states", "locks") {
        assert_ok(GET("timeline/%s?ids=2&from=0&to=1000&resolution=1", *row));
    }
    stop_server();

    make(write_false_prof);
    expect(TIGHT, "info bomb", 0, "in the middle of its records");
}

TEST(the_budget_follows_the_size_of_the_file) {
    make(write_allocations_bomb);
    /* A file of under 1 MiB has a budget of under 512 MiB. */
    expect_refusal(CAPS(640), "memory bomb", "far more than a real trace of its size");
    expect_refusal(TIGHT, "memory bomb", "more than 32 MiB");
    expect_refusal("LAPSE_READER_MEMORY=much ", "info bomb", "LAPSE_READER_MEMORY is 'much'");
}

TEST(frames_cost_no_memory) {
    make(write_frames_bomb);
    expect(TIGHT, "frames bomb --frames 1:", 0, "10,000,000 frames");
    start_server_with(TIGHT, "bomb --no-browser");
    assert_ok(GET("frames/statistics?set=3&budget_ns=1&limit=1"));
    assert_picks("count", "10000000");
    stop_server();
}

TEST(what_is_live_at_once_is_bounded) {
    make(write_allocations_bomb);
    EACH(command, "info bomb", "memory bomb", "query bomb 'SELECT count(*) FROM allocations'",
         "export bomb --to chrome -o out") {
        expect_refusal(TIGHT, *command, OVER_BUDGET);
    }
    expect_of_server("memory");
    expect_of_server("timeline/series?ids=3&from=0&to=1000&resolution=1");
    make(write_locks_bomb);
    expect_refusal(TIGHT, "locks bomb", OVER_BUDGET);
    expect_of_server("locks?offset=0&limit=1");
    make(write_gaps_bomb);
    expect_refusal(TIGHT, "info bomb", OVER_BUDGET);
    make(write_flows_bomb);
    expect_of_server("timeline/flows?ids=2&from=0&to=1000&resolution=1");
}

TEST(groups_and_call_paths_are_bounded) {
    make(write_texts_bomb);
    expect_refusal(TIGHT, "stats bomb --group text", OVER_BUDGET);
    expect_of_server("find/groups?site=3&group_by=text&offset=0&limit=1");
    make(write_call_paths_bomb);
    expect_refusal(TIGHT, "stats bomb --tree", OVER_BUDGET);
    expect_of_server("tree?direction=top_down&parts=100");
}

TEST(what_opening_keeps_is_bounded) {
    make(write_names_bomb);
    expect(USUAL, "info bomb", 0, "unpack to far more than its size");
    make(write_open_zones_bomb);
    expect(TIGHT, "stats bomb", 0, OVER_BUDGET);
}

TEST(json_is_bounded) {
    write_gzip_bomb("bomb", "[", "{\"a\":1},                                   ", 2000);
    expect_refusal(USUAL, "import bomb -o out", "over 256 times its size");
    write_gzip_bomb("bomb", "[{\"name\":\"", "a", 70);
    expect_refusal(USUAL, "info bomb", "over 64 MiB long");
    write_gzip_bomb("bomb", "[{\"args\":", "[", 4);
    expect_refusal(USUAL, "info bomb", "nests more than 1000 deep");
    write_gzip_bomb("bomb",
                    "{\"stackFrames\":{\"1\":{\"name\":\"a\",\"parent\":1},"
                    "\"2\":{\"name\":\"b\",\"parent\":2}},\"samples\":[",
                    "{\"ts\":1,\"sf\":1},{\"ts\":1,\"sf\":2},", 4);
    expect_refusal(USUAL, "info bomb", "far more calls");
    write_gzip_bomb("bomb", "[", "{\"ph\":\"B\",\"ts\":1},", 4);
    expect(USUAL, "query bomb 'SELECT count(*) < 3 AS few FROM state_events' --format json", 0,
           "\"few\": 1");
    expect_refusal(TIGHT, "info /dev/zero", "not a Lapse trace");
}
