/* Stored levels of detail of events, against the items that a replay gives. */
#include "os/tools/files.h"
#include "os/tools/temporary.h"
#include "query/progress.h"
#include "query/timeline/indexes.h"
#include "query/timeline/storing.h"
#include "query/timeline/tile.h"
#include "store/trace.h"
#include "support/files.h"
#include "support/trace_builder.h"
#include "view_client.h"

#include <math.h>
#include <signal.h>
#include <sys/resource.h>

static const lapse_event_family families[] = {LAPSE_FAMILY_PLOTS, LAPSE_FAMILY_LOCKS,
                                              LAPSE_FAMILY_MEMORY};
#define FAMILIES (sizeof families / sizeof *families)

static unsigned seed;

static int64_t below(int64_t limit) {
    return (int64_t)rand_r(&seed) % limit;
}

static void add_point(trace_builder *builder, lapse_event point, bool is_odd) {
    double numbers[] = {(double)(below(2000001) - 1000000) / 7, below(2) ? NAN : (double)below(9)};
    point.type = LAPSE_EVENT_VALUE;
    point.flags = LAPSE_DOUBLE;
    point.number = lp_bits_of_double(numbers[is_odd]);
    if (is_odd && below(2)) {
        point.flags = below(2) ? LAPSE_STRING : LAPSE_DOUBLE | LAPSE_VALUE_IS_ARRAY;
        point.text = point.flags == LAPSE_STRING ? lp_text_of(below(2) ? "idle" : "busy")
                                                 : (lapse_text){(char *)numbers, sizeof numbers};
    }
    trace_builder_event(builder, &point);
}

/* Two threads that plot, allocate, free each other's memory and wait for each other, in bursts
 * with pauses, some of them within a hold. */
static void write_run(const char *path, int steps) {
    const int64_t start = 1000000007;
    trace_builder *builder = trace_builder_create_as(path, &(lp_file_identity){start, 0});
    /* Two equal sites are one in the trace, whose later ids then differ from the file's. */
    for (int i = 0; i < 2; i++)
        ADD_DEFINITION(builder, SITE, .name = i ? "_Z1fv" : "f()",
                       .flags = LAPSE_SITE_IS_AUTOMATIC);
    const lapse_id threads[] = {trace_builder_thread(builder, "a"),
                                trace_builder_thread(builder, "b")};
    const lapse_id plots[] = {trace_builder_define(builder, LAPSE_DEFINES_PLOT, "noise"),
                              trace_builder_define(builder, LAPSE_DEFINES_PLOT, "odd")};
    lapse_id lock = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "queue");
    lapse_id pool = trace_builder_define(builder, LAPSE_DEFINES_MEMORY_POOL, "heap");
    bool is_live[64] = {0};
    int64_t now = start;
    for (int step = 0; step < steps; step++) {
        lapse_id own = threads[step % 2], other = threads[1 - step % 2];
        int64_t which = below(2), address = below(64);
        add_point(builder,
                  (lapse_event){.time = now += below(30), .track = own, .subject = plots[which]},
                  which);
        trace_builder_event(
            builder,
            &(lapse_event){.type = is_live[address] ? LAPSE_EVENT_FREE : LAPSE_EVENT_ALLOCATE,
                           .time = now += 1 + below(30),
                           .track = own,
                           .subject = pool,
                           .number = 8 + 8 * (uint64_t)address,
                           .size = is_live[address] ? 0 : (uint64_t)below(100000)});
        is_live[address] ^= true;
        const lapse_event_type turn[] = {LAPSE_EVENT_LOCK_OBTAIN, LAPSE_EVENT_LOCK_WAIT,
                                         LAPSE_EVENT_LOCK_RELEASE};
        for (int i = 0; i < 3; i++)
            if (i != 1 || below(200) == 0)
                trace_builder_event(
                    builder, &(lapse_event){.type = turn[i],
                                            .track = i == 1 ? other : own,
                                            .subject = lock,
                                            .number = 4096,
                                            .time = now += 1 + below(below(3000) ? 30 : 300000)});
    }
    trace_builder_close(builder, true);
}

static uint64_t size_of(const char *path) {
    return lp_os_status_of(LP_HERE, path).size;
}

void before_all_tests(void) {
    seed = 1;
    write_run("plain.lapse", 60000);
    expect_success("cp plain.lapse stored.lapse");
    lp_add_event_lods("stored.lapse", 1);
}

/* What ends in each pixel of a window. */
typedef struct picture {
    const lp_event_index *event_index;
    lp_window window;
    struct pixel {
        lp_run all;
        uint64_t text, long_items; /* hashes */
    } * pixels;
} picture;

static void add_to_picture(void *context, const lp_run *run) {
    const picture *drawn = context;
    if (run->end < drawn->window.from || run->end > drawn->window.to)
        return;
    struct pixel *pixel =
        &drawn->pixels[(run->end - drawn->window.from) / drawn->window.resolution];
    lp_run_merge(&pixel->all, run);
    lp_item_text room;
    lapse_text text = lp_event_index_text(drawn->event_index, &run->last, &room);
    pixel->text = lp_hash_bytes(0, text.bytes, text.size);
    if (run->count == 1 && run->end - run->begin >= drawn->window.resolution)
        pixel->long_items +=
            lp_hash_bytes(0, (int64_t[]){run->begin, run->end, run->peak.key}, 3 * sizeof(int64_t));
}

static bool add_items(void *drawn, const lp_run *run) {
    const lp_window *window = &((picture *)drawn)->window;
    if (run->count == 1)
        add_to_picture(drawn, run);
    return lp_window_touches(window, run->begin, run->end);
}

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static void compare_row(const lp_event_index *stored, const lp_event_index *replayed, uint64_t row,
                        lp_window window) {
    size_t count = (size_t)((window.to - window.from) / window.resolution) + 1;
    picture drawn = {stored, window, calloc(count, sizeof(struct pixel))};
    picture expected = {replayed, window, calloc(count, sizeof(struct pixel))};
    assert_true(lp_tile(stored, row, &window, below(2), add_to_picture, &drawn));
    assert_true(lp_event_index_walk(replayed, row, add_items, &expected));
    for (size_t i = 0; i < count; i++) {
        const lp_run *a = &drawn.pixels[i].all, *b = &expected.pixels[i].all;
        assert_int_equal(a->count, b->count);
        assert_int_equal(a->begin, b->begin);
        assert_int_equal(a->end, b->end);
        assert_true(is_same(a->low, b->low) && is_same(a->peak.high, b->peak.high));
        assert_true(is_same(lp_point_value(&a->last), lp_point_value(&b->last)));
        assert_int_equal(drawn.pixels[i].text, expected.pixels[i].text);
        assert_int_equal(drawn.pixels[i].long_items, expected.pixels[i].long_items);
    }
    free(drawn.pixels);
    free(expected.pixels);
}

TEST(every_pixel_has_what_a_replay_puts_there) {
    assert_in_range(size_of("stored.lapse"), size_of("plain.lapse") + 1,
                    size_of("plain.lapse") * 17 / 16);
    lapse_trace *trace = open_trace("stored.lapse"), *plain = open_trace("plain.lapse");
    assert_true(lapse_trace_get_info(trace)->complete);
    assert_null(lapse_trace_warning(trace, 0));
    assert_int_equal(lp_map_id(&trace->files[0]->ids, 3), 2);
    int64_t end = lapse_trace_get_info(trace)->end;
    lp_event_indexes *rows = lp_event_indexes_create(trace, lp_temporary_file);
    lp_event_indexes *plain_rows = lp_event_indexes_create(plain, lp_temporary_file);
    for (size_t i = 0; i < FAMILIES; i++) {
        const lp_event_index *stored = lp_event_indexes_get(rows, families[i], end / 256);
        const lp_event_index *replayed = lp_event_indexes_get(plain_rows, families[i], end / 256);
        int64_t finest = lp_event_index_resolution(stored);
        assert_true(finest > 0 && lp_event_index_resolution(replayed) == 0);
        assert_int_equal(
            lp_event_index_resolution(lp_event_indexes_get(rows, families[i], finest - 1)), 0);
        size_t count, stored_count;
        const uint64_t *keys = lp_event_index_rows(replayed, 0, UINT64_MAX, &count);
        const uint64_t *stored_keys = lp_event_index_rows(stored, 0, UINT64_MAX, &stored_count);
        assert_true(count > 0 && stored_count == count);
        assert_memory_equal(keys, stored_keys, count * sizeof *keys);
        for (size_t round = 0; round < 12; round++) {
            int64_t pixel = finest << below(5), pixels = end / pixel + 1;
            int64_t first = round < 2 ? 0 : below(pixels),
                    after = round < 2 ? pixels : first + 1 + below(pixels);
            compare_row(stored, replayed, keys[round % count],
                        (lp_window){first * pixel, after * pixel - 1, pixel});
        }
    }
    lp_event_indexes_destroy(rows);
    lp_event_indexes_destroy(plain_rows);
    lapse_trace_close(trace);
    lapse_trace_close(plain);
}

static bool cancel(void *context, double fraction) {
    (void)context, (void)fraction;
    return false;
}

static void assert_same_file(const char *a, const char *b) {
    expect_success("cmp %s %s", a, b);
}

TEST(a_file_that_gets_none_stays_as_it_is) {
    run_script(0, "cp plain.lapse a.lapse && cp stored.lapse b.lapse && "
                  "head -c -1 plain.lapse | tee cut.lapse >c.lapse");
    lp_add_event_lods("a.lapse", LP_FEWEST_EVENTS_FOR_LOD);
    lp_watch_progress(cancel, NULL);
    lp_add_event_lods("a.lapse", 1);
    lp_watch_progress(NULL, NULL);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size_of("a.lapse") + 100, before.rlim_max});
    lp_add_event_lods("a.lapse", 1);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_same_file("a.lapse", "plain.lapse");
    lp_add_event_lods("b.lapse", 1);
    assert_same_file("b.lapse", "stored.lapse");
    lp_add_event_lods("c.lapse", 1);
    assert_same_file("c.lapse", "cut.lapse");
}

TEST(they_do_not_hold_for_a_trace_of_several_files) {
    run_script(0, "mkdir both && cp stored.lapse plain.lapse both");
    lapse_trace *trace = open_trace("both");
    assert_false(lp_store_has_event_lod(trace, LAPSE_FAMILY_PLOTS));
    lapse_trace_close(trace);
}

static void check_run(void *text_source, const lp_run *run) {
    lp_item_text room;
    assert_true(run->count > 0 && run->begin <= run->end);
    assert_true(lp_event_index_text(text_source, &run->last, &room).size <= sizeof room);
}

/* The checksums are right, so only the reader of the marks stands in the way. */
TEST(malformed_marks_are_passed_over) {
    lapse_trace *trace = open_trace("stored.lapse");
    lp_trace_file *file = trace->files[0];
    lp_buffer block = {0}, marks = {0};
    lp_unpacker unpacker = {0};
    assert_true(lp_file_read_block(&file->file, file->event_lods[LAPSE_FAMILY_PLOTS], &block));
    assert_true(
        lp_unpack_section(&unpacker, block.bytes, LP_SECTION_RECORDS, LP_MAX_BLOCK_SIZE, &marks)
            .left > 0);
    lapse_trace_close(trace);
    int refused = 0;
    for (int round = 0; round < 100; round++) {
        lp_packer packer = {0};
        lp_pack_begin(&packer);
        lp_put_bytes(&packer.column, marks.bytes, marks.size);
        for (int i = 0; i <= round % 3; i++)
            packer.column.bytes[below(round % 2 ? 40 : (int64_t)marks.size)] = (uint8_t)below(256);
        lp_pack_column(&packer, LP_SECTION_RECORDS);
        assert_true(lp_pack_finish(
            &packer, &(lp_block_header){.type = LP_TYPE_EVENT_LOD, .family = LAPSE_FAMILY_PLOTS}));
        write_run("small.lapse", 10);
        trace = open_trace("small.lapse");
        int fd = lp_os_open_to_change("small.lapse");
        assert_true(lp_store_add_event_lods(trace, fd, &packer.block));
        lp_os_close(fd);
        lp_packer_free(&packer);
        lapse_trace_close(trace);
        trace = open_trace("small.lapse");
        lp_event_indexes *rows = lp_event_indexes_create(trace, lp_temporary_file);
        const lp_event_index *plots = lp_event_indexes_get(rows, LAPSE_FAMILY_PLOTS, LP_MAX_TIME);
        refused += lp_event_index_resolution(plots) == 0;
        size_t count;
        const uint64_t *keys = lp_event_index_rows(plots, 0, UINT64_MAX, &count);
        for (size_t i = 0; i < count; i++)
            assert_true(lp_tile(plots, keys[i], &(lp_window){-LP_MAX_TIME, LP_MAX_TIME, 1 << 20},
                                true, check_run, (void *)plots));
        lp_event_indexes_destroy(rows);
        lapse_trace_close(trace);
    }
    assert_in_range(refused, 5, 95);
    lp_unpacker_free(&unpacker);
    lp_buffer_free(&block);
    lp_buffer_free(&marks);
}

TEST(with_a_damaged_block_the_events_are_replayed) {
    lapse_trace *trace = open_trace("stored.lapse");
    uint64_t offset = trace->files[0]->event_lods[LAPSE_FAMILY_PLOTS];
    uint64_t points = lapse_trace_count_events(trace, 0, LAPSE_EVENT_VALUE);
    lapse_trace_close(trace);
    lp_buffer file = read_bytes("stored.lapse");
    file.bytes[offset + LP_BLOCK_HEADER_SIZE + 9] ^= 1;
    for (int is_cut = 0; is_cut < 2; is_cut++) {
        write_bytes("damaged.lapse", file.bytes,
                    is_cut ? offset + LP_BLOCK_HEADER_SIZE : file.size);
        trace = open_trace("damaged.lapse");
        lp_event_indexes *rows = lp_event_indexes_create(trace, lp_temporary_file);
        const lp_event_index *plots = lp_event_indexes_get(rows, LAPSE_FAMILY_PLOTS, LP_MAX_TIME);
        assert_int_equal(lp_event_index_resolution(plots), 0);
        assert_int_equal(lapse_trace_count_events(trace, 0, LAPSE_EVENT_VALUE), points);
        lp_event_indexes_destroy(rows);
        lapse_trace_close(trace);
    }
    lp_buffer_free(&file);
}

TEST(a_command_stores_them_and_the_server_draws_from_them) {
    trace_builder *builder = trace_builder_create("many.lapse");
    lapse_event point = {.type = LAPSE_EVENT_VALUE, .flags = LAPSE_INT64};
    point.track = trace_builder_thread(builder, "main");
    point.subject = trace_builder_define(builder, LAPSE_DEFINES_PLOT, "count");
    for (; point.time < LP_FEWEST_EVENTS_FOR_LOD; point.time++) {
        point.number = (uint64_t)below(1000);
        trace_builder_event(builder, &point);
    }
    trace_builder_close(builder, true);
    expect_success(LAPSE "cut many.lapse -o copy.lapse");
    lapse_trace *trace = open_trace("copy.lapse");
    assert_true(lp_store_has_event_lod(trace, LAPSE_FAMILY_PLOTS));
    lapse_trace_close(trace);
    expect_success(LAPSE "merge copy.lapse plain.lapse -o merged.lapse");
    trace = open_trace("merged.lapse");
    assert_true(lp_store_has_event_lod(trace, LAPSE_FAMILY_PLOTS));
    lapse_trace_close(trace);
    start_server("copy.lapse");
    assert_ok(GET("timeline/series?ids=%u&from=0&to=262143&resolution=131072", point.subject));
    assert_picks("rows.0.items.*.{0 1 2 3}", "[[0,131072,0,999],[131072,118928,0,999]]");
    /* Only whole marks are drawn, where the items would be cut at the window's edges. */
    assert_ok(GET("timeline/series?ids=%u&from=1&to=2&resolution=131072", point.subject));
    assert_int_equal(pick_number("rows.0.items.0.0"), 0);
    assert_true(pick_number("rows.0.items.0.1") > 4);
    assert_ok(GET("timeline/series?ids=%u&from=1&to=2&resolution=1", point.subject));
    assert_picks("rows.0.items.*.{0 1}", "[[0,1],[1,1],[2,1],[3,1]]");
    stop_server();
}
