/* The sizes that users must not find a limit at, and how much of a trace a query touches. */
#include "checks.h"
#include "files.h"

static size_t index_bytes(const char *path, size_t *all) {
    lp_buffer file = read_bytes(path);
    size_t bytes = 0;
    for (lp_block_type type = LP_TYPE_NODE; type <= LP_TYPE_END; type++)
        bytes += bytes_in_blocks(&file, type);
    *all = file.size;
    lp_buffer_free(&file);
    return bytes;
}

TEST(a_million_sites) {
    enum {
        SITES = 1000000 / SCALE
    };
    trace_builder *builder = trace_builder_create("sites.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    char name[32];
    for (int64_t i = 0; i < SITES; i++) {
        snprintf(name, sizeof name, "script:%d", (int)i);
        trace_builder_zone(builder, thread, trace_builder_site(builder, name), 1000 * i,
                           1000 * i + i % 999);
    }
    trace_builder_close(builder, true);
    lapse_trace *trace = open_store("sites.lapse", LP_OPEN_LAZILY);
    assert_string_equal(lapse_trace_definition(trace, thread + SITES)->name, name);
    lp_site_summary **sites = lp_store_summarise(trace, INT64_MIN, INT64_MAX);
    for (lapse_id i = 0; i < SITES; i++)
        assert_true(sites[thread + 1 + i]->durations.count == 1 &&
                    sites[thread + 1 + i]->self_ns == i % 999);
    lp_store_free_summaries(trace, sites);
    lapse_trace_close(trace);
    size_t all, index = index_bytes("sites.lapse", &all);
    assert_true(index < all / 4);
}

/* A block of its own, with one zone of 7 ns. */
static void encode_zone(lp_encoder *encoder, lapse_id track, lapse_id site, int64_t begin) {
    lp_open_zones open = {0};
    lp_steps steps = {.track = track,
                      .steps = (const uint32_t[]){site, LP_STEP_END},
                      .times = (const int64_t[]){begin, begin + 7},
                      .count = 2};
    lp_encoder_zones(encoder, &steps, &open, NULL, NULL);
    free(open.zones);
}

static size_t restated_bytes(lp_encoder *encoder) {
    lp_buffer restated = {0};
    lp_encoder_restate(encoder, append_to_buffer, &restated);
    size_t size = restated.size;
    lp_buffer_free(&restated);
    return size;
}

/* From the first part of the last checkpoint to the end. */
static size_t last_checkpoint_bytes(const char *path) {
    lp_buffer file = read_bytes(path);
    size_t start = 0;
    for (found_block block = {0}; next_block(&file, &block);)
        if (block.header.type < LP_TYPE_NODE)
            start = block.offset + block.header.size;
    size_t bytes = file.size - start;
    lp_buffer_free(&file);
    return bytes;
}

TEST(threads_that_ended_are_forgotten_and_still_read) {
    enum {
        THREADS = 3000,
        LATE = 1000
    };
    const int64_t second = 1000000000;
    trace_builder *builder = trace_builder_create("short_lived.lapse");
    lp_encoder *encoder = trace_builder_encoder(builder);
    lp_writer_set_intervals(trace_builder_writer(builder), 1 << 20, 1 << 16);
    lp_encoder_let_threads_pass(encoder, 1);
    lapse_id process = trace_builder_process(builder, "server", 1), first = 0;
    lapse_id site = trace_builder_site(builder, "task");
    for (int64_t i = 0; i < THREADS; i++) {
        lapse_definition thread = {.kind = LAPSE_DEFINES_THREAD, .parent = process, .number = i};
        thread.id = lp_encoder_define(encoder, &thread);
        first = i == 1 ? thread.id : first;
        encode_zone(encoder, i == LATE ? first : thread.id, site, i * second);
        thread.name = "renamed";
        lp_encoder_redefine(encoder, &thread);
        ADD_EVENT(builder, EXIT, thread.id, i * second + 8);
        lp_encoder_forget_threads(encoder, (i - 5) * second);
    }
    assert_null(lp_encoder_definition(encoder, first));
    assert_true(restated_bytes(encoder) < 300);
    trace_builder_close(builder, true);
    assert_true(last_checkpoint_bytes("short_lived.lapse") < 3000);

    for (int lazily = 0; lazily < 2; lazily++) {
        lapse_trace *trace = open_store("short_lived.lapse", lazily ? LP_OPEN_LAZILY : 0);
        assert_int_equal(check_answers_agree(trace), THREADS);
        assert_int_equal(lapse_trace_count_events(trace, 0, LAPSE_EVENT_EXIT), THREADS);
        assert_int_equal(lapse_trace_get_info(trace)->last_id, site + THREADS);
        for (lapse_id i = 0; i < THREADS; i++) {
            const lapse_definition *thread = lapse_trace_definition(trace, site + 1 + i);
            assert_true(thread->number == i && strcmp(thread->name, "renamed") == 0);
            assert_int_equal(lapse_trace_count_zones(trace, thread->id), i == 1 ? 2 : i != LATE);
        }
        assert_null(lapse_trace_warning(trace, 0));
        lapse_trace_close(trace);
    }

    /* Only a reader that really takes the retired-stream indexes, and skips the blocks, overlooks
     * this. */
    lp_buffer file = read_bytes("short_lived.lapse");
    found_block block = {0};
    while (next_block(&file, &block) && block.header.type != LP_TYPE_EVENTS)
        continue;
    file.bytes[block.offset + LP_BLOCK_HEADER_SIZE] ^= 1;
    write_bytes("short_lived.lapse", file.bytes, file.size);
    lp_buffer_free(&file);
    lapse_trace *trace = open_store("short_lived.lapse", LP_OPEN_LAZILY);
    assert_true(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
}

/* Each fiber has one zone, and a few come back for another long after. */
TEST(tracks_that_fall_silent_are_retired_and_may_go_on) {
    enum {
        FIBERS = 3000,
        BACK_AFTER = 1000
    };
    const int64_t second = 1000000000;
    trace_builder *builder = trace_builder_create("silent.lapse");
    lp_encoder *encoder = trace_builder_encoder(builder);
    lp_writer_set_intervals(trace_builder_writer(builder), 1 << 20, 1 << 16);
    lapse_id process = trace_builder_process(builder, "server", 1);
    lapse_id site = trace_builder_site(builder, "task");
    for (int64_t i = 0; i < FIBERS; i++) {
        lapse_id track = ADD_DEFINITION(builder, FIBER, .parent = process);
        encode_zone(encoder, track, site, i * second);
        if (i >= BACK_AFTER && i % 100 == 0)
            encode_zone(encoder, track - BACK_AFTER, site, i * second);
    }
    trace_builder_close(builder, true);
    assert_true(last_checkpoint_bytes("silent.lapse") < 3000);
    for (int lazily = 0; lazily < 2; lazily++) {
        lapse_trace *trace = open_store("silent.lapse", lazily ? LP_OPEN_LAZILY : 0);
        assert_int_equal(check_answers_agree(trace), FIBERS + (FIBERS - BACK_AFTER) / 100);
        assert_int_equal(lapse_trace_count_zones(trace, site + 1), 2);
        assert_null(lapse_trace_warning(trace, 0));
        lapse_trace_close(trace);
    }
}

enum {
    REQUESTS = 6000
};

/* A thread with a zone and a message, a hundred in a second. Now and then one that ended long ago
 * gets another zone. */
static void serve_request(trace_builder *builder, lapse_id process, lapse_id site, int64_t number) {
    lp_encoder *encoder = trace_builder_encoder(builder);
    int64_t time = number * 10000000;
    lapse_id thread = ADD_DEFINITION(builder, THREAD, .parent = process);
    encode_zone(encoder, thread, site, time);
    if (number >= REQUESTS / 2 && number % 100 == 0)
        encode_zone(encoder, site + 1 + (lapse_id)(number % 3), site, time);
    ADD_EVENT(builder, MESSAGE, thread, time);
    ADD_EVENT(builder, EXIT, thread, time + 8);
    lp_encoder_flush(encoder);
}

static uint64_t count_messages_from(lapse_trace *trace, int64_t from) {
    uint64_t count = 0;
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, from, INT64_MAX);
    while (lapse_events_next(cursor))
        count++;
    lapse_events_close(cursor);
    return count;
}

TEST(a_growing_trace_packs_the_threads_that_ended_and_loses_nothing) {
    trace_builder *builder = trace_builder_create("server.lapse");
    lapse_id process = trace_builder_process(builder, "server", 1);
    lapse_id site = trace_builder_site(builder, "request");
    lapse_trace *trace = NULL;
    for (int64_t served = 1; served <= REQUESTS; served++) {
        serve_request(builder, process, site, served - 1);
        if (served % 500)
            continue;
        assert_int_equal(lp_writer_flush(trace_builder_writer(builder)), 0);
        uint64_t taken = trace ? lp_store_bytes_taken(trace) : 0;
        trace = trace ? trace : open_store("server.lapse", 0);
        lapse_trace_refresh(trace);
        assert_int_equal(lapse_trace_get_info(trace)->end, (served - 1) * 10000000 + 8);
        assert_int_equal(lapse_trace_count_events(trace, 0, LAPSE_EVENT_EXIT), served);
        for (int64_t last = 1; last <= served; last *= 4)
            assert_int_equal(count_messages_from(trace, (served - last) * 10000000), last);
        bool *unsettled = lp_store_unsettled_tracks(trace, taken);
        int64_t count = 0;
        for (int64_t i = 0; i < served; i++) {
            count += unsettled[site + 1 + i];
            assert_true(unsettled[site + 1 + i] || i < served - 500);
        }
        assert_in_range(count, 500, 1000);
        free(unsettled);
    }
    assert_int_equal(check_answers_agree(trace), REQUESTS + REQUESTS / 200);
    for (lapse_id i = 0; i < REQUESTS; i++)
        assert_int_equal(lapse_trace_count_zones(trace, site + 1 + i), i < 3 ? 11 : 1);
    trace_builder_close(builder, true);
    lapse_trace_close(trace);
}

TEST(a_hundred_thousand_threads) {
    enum {
        THREADS = 100000 / SCALE
    };
    trace_builder *builder = trace_builder_create("threads.lapse");
    lp_encoder *encoder = trace_builder_encoder(builder);
    lapse_id site = trace_builder_site(builder, "task");
    for (int64_t i = 0; i < THREADS; i++) {
        lapse_id thread = trace_builder_thread(builder, "");
        encode_zone(encoder, thread, site, 10 * i);
        ADD_EVENT(builder, EXIT, thread, 10 * (THREADS - i));
    }
    /* Events have gone out for want of room, with no flush. */
    assert_true(SCALE > 1 ||
                lp_writer_get_totals(trace_builder_writer(builder)).events > THREADS / 2);
    trace_builder_close(builder, true);

    lapse_trace *trace = open_store("threads.lapse", LP_OPEN_LAZILY);
    assert_int_equal(check_answers_agree(trace), THREADS);
    lapse_event_cursor *cursor = lapse_events_open(trace, LAPSE_FAMILY_STATE, 0, 0, INT64_MAX);
    for (int64_t i = 1; i <= THREADS; i++)
        assert_int_equal(lapse_events_next(cursor)->time, 10 * i);
    assert_null(lapse_events_next(cursor));
    lapse_events_close(cursor);
    lapse_trace_close(trace);
    size_t all, index = index_bytes("threads.lapse", &all);
    assert_true(index < all / 4);
}

static void keep_last_span(void *last, const lp_span *span) {
    *(lp_span *)last = *span;
}

TEST(weeks_of_time_at_the_greatest_depth) {
    const int64_t hour = 3600000000000, hours = 10 * 7 * 24;
    trace_builder *builder = trace_builder_create("weeks.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "f");
    trace_builder_set_block_steps(builder, 64);
    for (int64_t depth = 0; depth < LAPSE_MAX_DEPTH - 1; depth++)
        trace_builder_begin(builder, thread, site, depth);
    for (int64_t i = 1; i <= hours; i++)
        trace_builder_zone(builder, thread, site, i * hour + 1, i * hour + 4);
    for (int64_t depth = 0; depth < LAPSE_MAX_DEPTH - 1; depth++)
        trace_builder_end(builder, thread, (hours + 1) * hour);
    lapse_trace *trace = trace_builder_finish(builder);
    assert_int_equal(lp_store_track_extent(trace, thread).rows, LAPSE_MAX_DEPTH);
    lp_span last;
    lp_store_tile(trace, thread, 1000 * hour, 1000 * hour + 2000, 1, LP_ALL_DEPTHS, keep_last_span,
                  &last);
    assert_true(last.begin == 1000 * hour + 1 && last.end == 1000 * hour + 4);
    lp_site_summary **sites = lp_store_summarise(trace, INT64_MIN, INT64_MAX);
    assert_int_equal(sites[site]->total_ns, (hours + 1) * hour);
    assert_int_equal(sites[site]->self_ns, (hours + 1) * hour);
    lp_store_free_summaries(trace, sites);
    check_answers_agree(trace);
    lapse_trace_close(trace);
}

static void keep_span(void *spans, const lp_span *span) {
    const int64_t numbers[] = {span->depth, span->begin, span->end, (int64_t)span->count,
                               span->site};
    lp_put_bytes(spans, numbers, sizeof numbers);
}

/* Few rows are sifted out of the blocks, and many are replayed. */
TEST(a_deep_track_looks_the_same_a_few_rows_at_a_time) {
    const unsigned deepest = 300, rows_at_once = 20;
    random_source random = {.seed = 1};
    trace_builder *builder = trace_builder_create("deep.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id sites[] = {trace_builder_site(builder, "a"), trace_builder_site(builder, "b")};
    trace_builder_set_block_steps(builder, 1000);
    int64_t now = 0;
    for (unsigned step = 0, depth = 0; step < 20000; step++) {
        bool descends = (step / 700 % 2 == 0) == (random_below(&random, 5) != 0);
        now += (int64_t)random_magnitude(&random, 10);
        if (depth == 0 || (descends && depth < deepest)) {
            trace_builder_begin(builder, thread, sites[random_below(&random, 2)], now);
            depth++;
        } else {
            trace_builder_end(builder, thread, now);
            depth--;
        }
    }
    lapse_trace *trace = trace_builder_finish(builder);
    for (int64_t resolution = 1; resolution < now; resolution *= 8) {
        lp_buffer all = {0}, pieced = {0};
        for (unsigned depth = 0; depth < deepest; depth += rows_at_once)
            lp_store_tile(trace, thread, now / 7, now, resolution,
                          (lp_depths){depth, depth + rows_at_once}, keep_span, &pieced);
        lp_store_tile(trace, thread, now / 7, now, resolution, LP_ALL_DEPTHS, keep_span, &all);
        assert_true(all.size > 0 && all.size == pieced.size);
        assert_memory_equal(all.bytes, pieced.bytes, all.size);
        lp_buffer_free(&all);
        lp_buffer_free(&pieced);
    }
    lapse_trace_close(trace);
}

typedef struct tile_sum {
    uint64_t zones, digest;
    lp_span last;
} tile_sum;

static void sum_span(void *context, const lp_span *span) {
    tile_sum *sum = context;
    assert_true(span->depth > sum->last.depth || span->begin >= sum->last.end);
    sum->last = *span;
    sum->zones += span->count;
    sum->digest += span->count == 1 ? (uint64_t)(span->begin * 31 + span->end) * span->depth : 0;
}

TEST(a_tile_that_cores_share_has_each_zone_once) {
    const unsigned descents = 1000, deepest = 300;
    const lp_depths shown = {100, 120};
    trace_builder *builder = trace_builder_create("shared.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "f");
    tile_sum expected = {0};
    int64_t now = 0;
    for (unsigned i = 0; i < descents; i++) {
        for (unsigned depth = 0; depth < deepest; depth++)
            trace_builder_begin(builder, thread, site, now++);
        for (int64_t depth = deepest - 1, inside = 1; depth >= 0; depth--, inside += 2, now++) {
            trace_builder_end(builder, thread, now);
            if (depth >= shown.first && depth < shown.end)
                expected.digest += (uint64_t)(((now - inside) * 31 + now) * depth);
        }
    }
    lapse_trace *trace = trace_builder_finish(builder);
    for (int64_t resolution = 100; resolution <= 1000; resolution *= 10) {
        tile_sum found = {0};
        lp_store_tile(trace, thread, 0, now, resolution, shown, sum_span, &found);
        assert_int_equal(found.zones, descents * (shown.end - shown.first));
        assert_true(resolution > 100 || found.digest == expected.digest);
    }
    lapse_trace_close(trace);
}

TEST(more_discarded_sites_than_one_block_holds) {
    enum {
        SITES = 70000
    };
    trace_builder *builder = trace_builder_create("discards.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "spin");
    lp_discards *rows = calloc(SITES, sizeof *rows);
    for (size_t i = 0; i < SITES; i++)
        rows[i] = (lp_discards){.site = site, .count = 2, .total_ns = 5};
    lp_encoder_zones(trace_builder_encoder(builder),
                     &(lp_steps){.track = thread, .discards = rows, .discard_count = SITES},
                     &(lp_open_zones){0}, NULL, NULL);
    free(rows);
    lapse_trace *trace = trace_builder_finish(builder);
    lp_site_summary **sites = lp_store_summarise(trace, 0, 0);
    assert_int_equal(sites[site]->discarded, 2 * SITES);
    lp_store_free_summaries(trace, sites);
    lapse_trace_close(trace);
}

static void add_zones(void *zones, const lp_span *span) {
    *(uint64_t *)zones += span->count;
}

static size_t count_warnings(const lapse_trace *trace) {
    size_t count = 0;
    while (lapse_trace_warning(trace, count))
        count++;
    return count;
}

/* With every zone block damaged, the warnings count the blocks that a query read. */
TEST(the_index_answers_without_the_zones) {
    enum {
        ZONES = 600000,
        ZONES_PER_BLOCK = 2000
    };
    trace_builder *builder = trace_builder_create("index.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "f");
    trace_builder_set_block_steps(builder, 2 * ZONES_PER_BLOCK);
    lp_writer_set_intervals(trace_builder_writer(builder), 2 * ZONES_PER_BLOCK, 1 << 16);
    random_source random = {.seed = 1};
    for (int64_t i = 0; i < ZONES; i++)
        trace_builder_zone(builder, thread, site, 100 * i,
                           100 * i + (int64_t)random_below(&random, 40));
    trace_builder_close(builder, true);
    lp_buffer file = read_bytes("index.lapse");
    size_t summaries = count_blocks(&file, LP_TYPE_SUMMARY), read_summaries = 0;
    assert_int_equal(summaries, 150 + 150 / 8 + 150 / 64);
    for (found_block at = {0}; next_block(&file, &at);) {
        /* The finer summaries below the first of the third level go too. */
        bool is_fine = at.header.type == LP_TYPE_SUMMARY && ++read_summaries <= 64 + 8;
        file.bytes[at.offset + at.header.size - 1] ^= at.header.type == LP_TYPE_ZONES || is_fine;
    }
    write_bytes("index.lapse", file.bytes, file.size);
    lp_buffer_free(&file);

    lapse_trace *trace = open_store("index.lapse", LP_OPEN_LAZILY);
    lp_site_summary **sites = lp_store_summarise(trace, INT64_MIN, INT64_MAX);
    assert_int_equal(sites[site]->durations.count, ZONES);
    lp_store_free_summaries(trace, sites);
    assert_int_equal(lp_store_count_ended(trace, thread, 0, INT64_MAX), ZONES);
    assert_int_equal(count_warnings(trace), 0);

    /* The last four blocks have no node above them yet. */
    uint64_t drawn = 0;
    lp_store_tile(trace, thread, 0, 100 * ZONES, 100 * ZONES / 2000, LP_ALL_DEPTHS, add_zones,
                  &drawn);
    assert_int_equal(drawn, ZONES - 4 * ZONES_PER_BLOCK);
    assert_int_equal(count_warnings(trace), 4);

    lp_store_free_summaries(trace, lp_store_summarise(trace, 55 * ZONES + 50, 90 * ZONES + 50));
    assert_in_range(count_warnings(trace), 4 + 1, 4 + 4);
    lapse_trace_close(trace);
}

/* Every block is a tower of named zones, whose level of detail is large however coarse it is. */
TEST(waiting_lods_past_the_budget_cost_no_answer) {
    enum {
        THREADS = 60 / SCALE,
        DEPTH = 1000,
        ROUNDS = 9
    };
    trace_builder *builder = trace_builder_create("towers.lapse");
    lapse_id site = trace_builder_site(builder, "f"), threads[THREADS];
    const char name[64] = "name";
    trace_builder_set_block_steps(builder, 2 * DEPTH);
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = trace_builder_thread(builder, "");
    for (int64_t round = 0; round < ROUNDS; round++) {
        for (const lapse_id *thread = threads; thread < threads + THREADS; thread++) {
            for (int depth = 0; depth < DEPTH; depth++)
                trace_builder_begin(builder, *thread, site, 1000 * round);
            for (int depth = 0; depth < DEPTH; depth++)
                trace_builder_end_with(builder, *thread, 1000 * round + 900, LP_STEP_END,
                                       &(lapse_zone_notes){.name = {name, sizeof name}});
        }
    }
    lapse_trace *trace = trace_builder_finish(builder);
    assert_int_equal(check_answers_agree(trace), THREADS * DEPTH * ROUNDS);
    lapse_trace_close(trace);
}
