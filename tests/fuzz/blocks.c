/* A .lapse file: its blocks and its index, and all that is worked out from them. */
#include "requests.h"

#include "base/map.h"
#include "convert/copy.h"
#include "convert/support.h"
#include "export/export.h"
#include "kinds/ranks/imbalance.h"
#include "kinds/zones/stats/stats.h"
#include "profiles/profiled.h"

#include <sys/stat.h>

/* Each input gets one in so many of the requests and exports, so that the search is not slow. */
enum {
    SHARE = 12
};

static int cut(lapse_trace *trace, FILE *stream) {
    int64_t end = lapse_trace_get_info(trace)->end;
    return lp_cut_trace(trace, (lp_part){end / 4, end / 2, NULL}, stream);
}

static int fold_samples(lapse_trace *trace, FILE *stream) {
    return lp_export_folded_stacks(trace, LAPSE_FAMILY_SAMPLES, stream);
}

static void export_some(lapse_trace *trace, unsigned choice) {
    static int (*const exports[])(lapse_trace *, FILE *) = {
        lp_export_chrome, lp_export_perfetto, lp_export_folded, fold_samples, lp_export_prof, cut};
    if (choice % SHARE >= sizeof exports / sizeof *exports)
        return;
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere);
    (void)exports[choice % SHARE](trace, nowhere);
    (void)fclose(nowhere);
}

/* What only the command line asks. */
static void analyse(lapse_trace *trace, unsigned choice) {
    lp_stats_request request = {.filter = LP_FILTER_ALL,
                                .groups = choice % 2 ? choice / 2 % (2 * LP_BY_PROCESS) : 0,
                                .fractions = {0.5, 0.99},
                                .fraction_count = 2,
                                .exact = true,
                                .run_times = true};
    lp_stats stats;
    if (lp_stats_compute(trace, &request, &stats)) {
        for (size_t i = 0; i < stats.count; i++)
            (void)lp_deviation_ns(&stats.rows[i].summary.durations);
        lp_stats_sort(trace, &stats, LP_ORDER_MEAN);
        lp_stats_free(&stats);
    }
    lp_imbalance imbalance;
    if (lp_imbalance_compute(trace, &request.filter, &imbalance))
        lp_imbalance_free(&imbalance);
}

static void check_span(void *depths, const lp_span *span) {
    const lp_depths *asked = depths;
    REQUIRE(span->begin <= span->end && span->depth >= asked->first && span->depth < asked->end);
}

/* A few rows of a deep track are sifted out of its blocks. */
static void draw_few_rows(lapse_trace *trace, unsigned choice) {
    const lapse_id most_ids = 16;
    for (lapse_id id = 1; id <= LP_MIN(lapse_trace_get_info(trace)->last_id, most_ids); id++) {
        lp_track_extent extent = lp_store_track_extent(trace, id);
        if (extent.rows == 0)
            continue;
        lp_depths depths = {choice % extent.rows, choice % extent.rows + 3};
        lp_store_tile(trace, id, extent.begin, extent.end,
                      (extent.end / 2 - extent.begin / 2) / 1000 + 1, depths, check_span, &depths);
    }
}

/* An input with a second file header stands for a folder of two files. */
static const char *path_of(lapse_text input) {
    const char *second =
        input.size ? memmem(input.bytes + 1, input.size - 1, LP_FILE_MAGIC, LP_FILE_MAGIC_SIZE)
                   : NULL;
    if (!second)
        return fuzz_file_of(input);
    size_t first_size = (size_t)(second - input.bytes);
    (void)mkdir("folder", 0700);
    write_bytes("folder/a.lapse", input.bytes, first_size);
    write_bytes("folder/b.lapse", second, input.size - first_size);
    return "folder";
}

static void use_trace(lapse_text input) {
    unsigned choice = (unsigned)lp_hash_bytes(0, input.bytes, input.size) / 2;
    lapse_error error = {""};
    lapse_trace *trace = lp_store_open(
        path_of(input), choice / SHARE % 2 ? LP_OPEN_LAZILY : LAPSE_OPEN_VERIFY, &error);
    if (!trace) {
        REQUIRE(*error.text);
        return;
    }
    fuzz_read_trace(trace);
    draw_few_rows(trace, choice >> 8);
    export_some(trace, choice);
    if (choice % SHARE >= SHARE - 2)
        analyse(trace, choice >> 8);
    lp_service *service = fuzz_serve(trace);
    lp_buffer request = {0};
    for (size_t i = 0; fuzz_example_request(trace, i, choice >> 8, &request); i++)
        if ((i + choice) % SHARE == 0)
            fuzz_ask(service, lp_buffer_text(&request));
    lp_buffer_free(&request);
    lp_service_destroy(service);
}

static void add_trace(lapse_trace *trace, const char *path) {
    lapse_trace_close(trace);
    fuzz_take_seed(read_bytes(path));
}

/* Small, but with nodes, levels of detail, summaries and checkpoints, and a zone that is left open.
 */
static lapse_trace *build_indexed(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lp_writer_set_intervals(trace_builder_writer(builder), 200, 1000);
    trace_builder_set_block_steps(builder, 100);
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id frames = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
    lapse_id outer = trace_builder_site(builder, "outer"),
             inner = trace_builder_site(builder, "inner");
    trace_builder_begin(builder, thread, outer, 0);
    for (int64_t frame = 0, time = 0; frame < 9; frame++) {
        trace_builder_begin(builder, thread, outer, time);
        for (int i = 0; i < 45; i++, time += 20)
            trace_builder_zone(builder, thread, inner, time, time + 5 + frame);
        trace_builder_discard(builder, thread, inner, time, time + 1);
        trace_builder_end(builder, thread, time += 3000);
        ADD_EVENT(builder, FRAME, thread, time, .duration = 3900, .number = (uint64_t)frame,
                  .subject = frames);
        trace_builder_flush(builder);
    }
    return trace_builder_finish(builder);
}

/* Blocks that are sifted: no notes, many rows, and lengths that an exact percentile must look for.
 */
static lapse_trace *build_deep(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    trace_builder_set_block_steps(builder, 300);
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id level = trace_builder_site(builder, "level"),
             leaf = trace_builder_site(builder, "leaf");
    int64_t time = 0;
    for (int descent = 0; descent < 2; descent++) {
        for (int depth = 0; depth < 200; depth++, time += 300) {
            trace_builder_begin(builder, thread, level, time);
            if (depth % 5 == 0)
                trace_builder_zone(builder, thread, leaf, time, time + 90 + depth);
        }
        for (int depth = 0; depth < 200; depth++)
            trace_builder_end(builder, thread, time += 7);
    }
    return trace_builder_finish(builder);
}

/* As --heap and --locks record: dense blocks, with a sampled pool and ranges, and locks of which
 * only the contended holds are known. */
static lapse_trace *build_preloaded(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    const lapse_id owner = trace_builder_process(builder, "plain", 1);
    const lapse_id threads[] = {trace_builder_thread(builder, ""),
                                trace_builder_thread(builder, "")};
    lapse_definition defined[] = {
        {.kind = LAPSE_DEFINES_MEMORY_POOL, .line = 64},
        {.kind = LAPSE_DEFINES_MEMORY_POOL, .flags = LAPSE_POOL_HAS_RANGES},
        {.kind = LAPSE_DEFINES_LOCK, .flags = LAPSE_LOCK_IS_AUTOMATIC}};
    for (size_t i = 0; i < 3; i++) {
        defined[i].parent = owner;
        defined[i].id = lp_encoder_define(trace_builder_encoder(builder), &defined[i]);
    }
    const lapse_stack_id stack = trace_builder_stack(builder, "main;load;operator new");
    uint64_t seed = 1;
    for (int64_t i = 0; i < 200; i++) {
        lapse_event event = {.time = i / 3,
                             .track = threads[random_below(&seed, 2)],
                             .type = i % 3 ? LAPSE_EVENT_ALLOCATE : LAPSE_EVENT_FREE,
                             .subject = defined[i % 2].id,
                             .flags = LAPSE_MEMORY_IS_AUTOMATIC | random_below(&seed, 8),
                             .stack = stack,
                             .number = (uint64_t)random_below(&seed, 60) * 8,
                             .size = (uint64_t)random_below(&seed, 3) * 24};
        trace_builder_event(builder, &event);
        event.type = (i % 4 ? LAPSE_EVENT_LOCK_RELEASE : LAPSE_EVENT_CONDITION_WAIT) +
                     random_below(&seed, 3);
        event.subject = defined[2].id;
        event.flags &= LAPSE_LOCK_UNANNOUNCED;
        event.number = 8;
        event.size = event.type == LAPSE_EVENT_LOCK_WAIT ? 1000 + threads[i % 2] : 2;
        trace_builder_event(builder, &event);
    }
    return trace_builder_finish(builder);
}

/* With retired-stream indexes. */
static lapse_trace *build_short_lived_threads(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lp_writer_set_intervals(trace_builder_writer(builder), 200, 1000);
    for (int64_t time = 0; time < 20 * INT64_C(1000000000); time += 4 * INT64_C(1000000000)) {
        lapse_id thread = trace_builder_thread(builder, "");
        trace_builder_zone(builder, thread, trace_builder_site(builder, "task"), time, time + 9);
        ADD_EVENT(builder, EXIT, thread, time + 9);
        trace_builder_flush(builder);
    }
    return trace_builder_finish(builder);
}

/* Each is on a host of its own, with a clock that is offset and drifts. */
static void put_rank(lp_buffer *out, const char *rank, const char *first_reading,
                     const char *last_reading) {
    const char *const properties[][2] = {{"host", rank},
                                         {LP_CLOCK_ZERO_PROPERTY, "1000"},
                                         {LP_CLOCK_READING_PROPERTY, first_reading},
                                         {LP_CLOCK_READING_PROPERTY, last_reading}};
    trace_builder *builder = trace_builder_create("rank.lapse");
    lapse_id solver = trace_builder_process(builder, "solver", 1);
    lapse_definition ranked = *lp_encoder_definition(trace_builder_encoder(builder), solver);
    ranked.flags = LAPSE_PROCESS_HAS_RANK;
    ranked.line = *rank - '0';
    lp_encoder_redefine(trace_builder_encoder(builder), &ranked);
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)
        ADD_DEFINITION(builder, PROPERTY, .parent = solver, .name = properties[i][0],
                       .detail = properties[i][1]);
    lapse_id thread = trace_builder_thread(builder, "main");
    trace_builder_zone(builder, thread, trace_builder_site(builder, "step"), 10, 9000000000);
    ADD_EVENT(builder, MESSAGE, thread, 20);
    trace_builder_close(builder, true);
    lp_buffer file = read_bytes("rank.lapse");
    lp_put_bytes(out, file.bytes, file.size);
    lp_buffer_free(&file);
}

static void make_seeds(void) {
    lp_buffer ranks = {0};
    put_rank(&ranks, "0", "0 5000 0", "10000000000 10000005000 0");
    put_rank(&ranks, "1", "0 7000 9", "10000000000 10000107000 9");
    fuzz_take_seed(ranks);
    write_profiled_trace("profiled.lapse");
    add_trace(NULL, "profiled.lapse");
    add_trace(build_short_lived_threads("short_lived.lapse"), "short_lived.lapse");
    add_trace(build_preloaded("preloaded.lapse"), "preloaded.lapse");
    add_trace(build_everything(), "everything.lapse");
    add_trace(build_random("random.lapse", 1, 80), "random.lapse");
    add_trace(build_deep("deep.lapse"), "deep.lapse");
    add_trace(build_indexed("indexed.lapse"), "indexed.lapse");
}

const fuzz_target fuzz_blocks = {.name = "blocks",
                                 .run = use_trace,
                                 .make_seeds = make_seeds,
                                 .words = "_ZN1a1bEv 4611686018427387903 -4611686018427387903",
                                 .mutate = fuzz_mutate_blocks};
