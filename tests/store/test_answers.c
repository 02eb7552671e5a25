/* Random recordings read back as a plain model says, by every way that the index can come about. */
#include "checks.h"
#include "files.h"

#include <pthread.h>

static void check_both_ways(const char *path, const model *truth, unsigned ranges) {
    for (int lazily = 0; lazily < 2; lazily++) {
        lapse_trace *trace = open_store(path, lazily ? LP_OPEN_LAZILY : LAPSE_OPEN_VERIFY);
        check_against_model(trace, truth, ranges);
        assert_true(lapse_trace_get_info(trace)->complete);
        assert_null(lapse_trace_warning(trace, 0));
        lapse_trace_close(trace);
    }
}

TEST(random_recordings_read_back_exactly) {
    const model_plan plans[] = {
        {1, 3000, 5, 1, 0},        {2, 6000, 5, 7, -5000},   {3, 20000, 4, 60, 1700000000000000000},
        {4, 60000, 6, 900, 12345}, {5, 20000, 700, 3000, 1}, {6, 140000, 40, LP_MAX_STEPS, 99}};
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++) {
        model truth = write_model("model.lapse", plans[i]);
        check_both_ways("model.lapse", &truth, plans[i].actions > 50000 ? 8 : 24);
        free_model(&truth);
    }
}

TEST(blocks_from_a_socket_make_the_same_file) {
    model truth = write_model("model.lapse", (model_plan){7, 40000, 5, 700, 50});
    lp_buffer file = read_bytes("model.lapse"), copy = {0};
    assert_true(count_blocks(&file, LP_TYPE_NODE) > 4 && count_blocks(&file, LP_TYPE_SUMMARY) > 0 &&
                count_blocks(&file, LP_TYPE_CHECKPOINT) > 2);
    lp_writer *writer = lp_writer_create(&(lp_file_identity){50, 0}, write_to_buffer, &copy);
    lp_writer_set_intervals(writer, 40000 / 20, 1);
    for (found_block at = {0}; next_block(&file, &at);)
        lp_writer_append(writer,
                         &(lp_block){.bytes = file.bytes + at.offset, .size = at.header.size});
    assert_int_equal(lp_writer_get_totals(writer).events, truth.event_count);
    assert_int_equal(lp_writer_close(writer, true), 0);
    assert_int_equal(copy.size, file.size);
    assert_memory_equal(copy.bytes, file.bytes, file.size);
    lp_buffer_free(&copy);
    lp_buffer_free(&file);
    free_model(&truth);
}

TEST(a_file_without_an_index_gives_the_same_answers) {
    model truth = write_model("model.lapse", (model_plan){8, 10000, 5, 50, 0});
    lp_buffer file = read_bytes("model.lapse"), bare = {0};
    lp_put_bytes(&bare, file.bytes, LP_FILE_HEADER_SIZE);
    for (found_block at = {0}; next_block(&file, &at);)
        if (at.header.type < LP_TYPE_NODE || at.header.type == LP_TYPE_END)
            lp_put_bytes(&bare, file.bytes + at.offset, at.header.size);
    write_bytes("bare.lapse", bare.bytes, bare.size);
    check_both_ways("bare.lapse", &truth, 8);
    lp_buffer_free(&bare);
    lp_buffer_free(&file);
    free_model(&truth);
}

TEST(a_growing_file_ends_up_as_the_whole_one) {
    model truth = write_model("model.lapse", (model_plan){9, 8000, 5, 40, 7});
    lp_buffer file = read_bytes("model.lapse");
    random_source random = {.seed = 9};
    size_t written = file.size / 3;
    write_bytes("live.lapse", file.bytes, written);
    lapse_trace *trace = open_store("live.lapse", LP_OPEN_LAZILY);
    FILE *live = fopen("live.lapse", "abe");
    for (uint64_t zones = 0; written < file.size;) {
        assert_false(lapse_trace_refresh(trace) || lapse_trace_get_info(trace)->complete);
        assert_true(find_warning(trace, "incomplete") && !find_warning(trace, "damaged"));
        assert_true(lapse_trace_get_info(trace)->zones >= zones);
        zones = check_answers_agree(trace);
        size_t more = random_magnitude(&random, 15);
        written += fwrite(file.bytes + written, 1, LP_MIN(more, file.size - written), live);
        fflush(live);
        bool changed = lapse_trace_refresh(trace);
        assert_true(changed || lapse_trace_get_info(trace)->zones == zones);
    }
    fclose(live);
    assert_true(lapse_trace_get_info(trace)->complete);
    assert_null(lapse_trace_warning(trace, 0));
    check_against_model(trace, &truth, 8);
    lapse_trace_close(trace);
    lp_buffer_free(&file);
    free_model(&truth);
}

static void *read_in_parts(void *trace) {
    int64_t end = lapse_trace_get_info(trace)->end;
    uint64_t digest = 0;
    for (int64_t part = 0; part < 12; part++)
        digest =
            lp_hash_number(digest, read_everything(trace, end / 12 * part, end / 10 * (part + 1)));
    return (void *)(uintptr_t)digest;
}

TEST(threads_read_at_once_and_find_damage_together) {
    model truth = write_model("model.lapse", (model_plan){10, 20000, 5, 200, 0});
    lp_buffer file = read_bytes("model.lapse");
    size_t zone_blocks = 0;
    for (found_block at = {0}; next_block(&file, &at);)
        if (at.header.type == LP_TYPE_ZONES && ++zone_blocks % 16 == 0)
            file.bytes[at.offset + at.header.size - 1] ^= 1;
    write_bytes("model.lapse", file.bytes, file.size);

    lapse_trace *trace = open_store("model.lapse", LP_OPEN_LAZILY);
    pthread_t threads[4];
    void *digests[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_in_parts, trace), 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], &digests[i]);
    void *alone = read_in_parts(trace);
    for (size_t i = 0; i < 4; i++)
        assert_ptr_equal(digests[i], alone);
    assert_non_null(lapse_trace_warning(trace, zone_blocks / 16 - 1));
    assert_null(lapse_trace_warning(trace, zone_blocks / 16));
    lapse_trace_close(trace);
    lp_buffer_free(&file);
    free_model(&truth);
}

static bool stop_half_way(void *last, double fraction) {
    assert_true(fraction >= *(double *)last && fraction <= 1);
    *(double *)last = fraction;
    return fraction < 0.75;
}

TEST(a_watcher_sees_progress_and_can_end_a_cursor) {
    model truth = write_model("model.lapse", (model_plan){11, 10000, 5, 50, 0});
    lapse_trace *trace = open_store("model.lapse", 0);
    double last = 0.5;
    size_t zones = 0;
    lp_store_watch_progress(stop_half_way, &last);
    lp_store_progress_span(0.5, 1);
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    while (lapse_zones_next(cursor))
        zones++;
    assert_in_range(zones, truth.zone_count * 48 / 100, truth.zone_count * 52 / 100);
    assert_null(lapse_zones_next(cursor));
    lapse_zones_close(cursor);
    lp_store_progress_span(0, 1);
    lp_store_watch_progress(NULL, NULL);
    assert_true(lp_store_report_progress(1));
    lapse_trace_close(trace);
    free_model(&truth);
}

static void add_row(void *sum, lapse_id track, const lp_discards *row) {
    (void)track;
    ((lp_discards *)sum)->count += row->count;
    ((lp_discards *)sum)->total_ns += row->count ? row->total_ns : 0;
}

TEST(part_of_a_block_gets_its_share_of_the_discards) {
    trace_builder *builder = trace_builder_create("share.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id step = trace_builder_site(builder, "step"), spin = trace_builder_site(builder, "spin");
    for (int64_t time = 0; time < 100000; time += 100) {
        trace_builder_begin(builder, thread, step, time);
        trace_builder_discard(builder, thread, spin, time + 10, time + 50);
        trace_builder_end(builder, thread, time + 90);
    }
    lapse_trace *trace = trace_builder_finish(builder);
    lp_discards sum = {0};
    lp_store_discards(trace, thread, 25000, 49999, add_row, &sum);
    assert_int_equal(sum.count, 250);
    assert_in_range(sum.total_ns, 9990, 10010);
    lp_site_summary **sites = lp_store_summarise(trace, 25000, 49999);
    assert_int_equal(sites[spin]->discarded, 250);
    assert_int_equal(sites[step]->self_ns, 250 * 50);
    lp_store_free_summaries(trace, sites);
    lapse_trace_close(trace);
}
