/* A .lapse file: its blocks and its index, and all that is worked out from them. */
#include "requests.h"

#include "convert/copy.h"
#include "convert/export.h"
#include "convert/support.h"
#include "format/map.h"
#include "profiles/profiled.h"

/* Each input gets one in so many of the requests and exports, so that the search is not slow. */
enum {
    SHARE = 12
};

static int cut(lapse_trace *trace, FILE *stream) {
    int64_t end = lapse_trace_get_info(trace)->end;
    return lp_cut_trace(trace, (lp_part){end / 4, end / 2, NULL}, stream);
}

static void export_some(lapse_trace *trace, unsigned choice) {
    static int (*const exports[])(lapse_trace *, FILE *) = {
        lp_export_chrome,         lp_export_perfetto, lp_export_folded,
        lp_export_folded_samples, lp_export_prof,     cut};
    if (choice % SHARE >= sizeof exports / sizeof *exports)
        return;
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere);
    (void)exports[choice % SHARE](trace, nowhere);
    (void)fclose(nowhere);
}

static void use_trace(lapse_text input) {
    unsigned choice = (unsigned)lp_hash_bytes(0, input.bytes, input.size) / 2;
    lapse_error error = {""};
    lapse_trace *trace = lp_store_open(
        fuzz_file_of(input), choice / SHARE % 2 ? LP_OPEN_LAZILY : LAPSE_OPEN_VERIFY, &error);
    if (!trace) {
        REQUIRE(*error.text);
        return;
    }
    fuzz_read_trace(trace);
    export_some(trace, choice);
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
    lp_buffer file = fuzz_read_file(path);
    fuzz_add_seed(lp_buffer_text(&file));
    lp_buffer_free(&file);
}

/* Small, but with nodes, pictures, summaries and checkpoints, and a zone that is left open. */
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
        trace_builder_event(builder, &(lapse_event){.type = LAPSE_EVENT_FRAME,
                                                    .time = time,
                                                    .duration = 3900,
                                                    .number = (uint64_t)frame,
                                                    .track = thread,
                                                    .subject = frames});
        trace_builder_flush(builder);
    }
    return trace_builder_finish(builder);
}

/* With shelves. */
static lapse_trace *build_passing_threads(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lp_writer_set_intervals(trace_builder_writer(builder), 200, 1000);
    for (int64_t time = 0; time < 20 * INT64_C(1000000000); time += 4 * INT64_C(1000000000)) {
        lapse_id thread = trace_builder_thread(builder, "");
        trace_builder_zone(builder, thread, trace_builder_site(builder, "task"), time, time + 9);
        trace_builder_event(
            builder, &(lapse_event){.type = LAPSE_EVENT_EXIT, .time = time + 9, .track = thread});
        trace_builder_flush(builder);
    }
    return trace_builder_finish(builder);
}

static void make_seeds(void) {
    write_profiled_trace("profiled.lapse");
    add_trace(NULL, "profiled.lapse");
    add_trace(build_passing_threads("passing.lapse"), "passing.lapse");
    add_trace(build_everything(), "everything.lapse");
    add_trace(build_random("random.lapse", 1, 80), "random.lapse");
    add_trace(build_indexed("indexed.lapse"), "indexed.lapse");
}

const fuzz_target fuzz_blocks = {.name = "blocks",
                                 .run = use_trace,
                                 .make_seeds = make_seeds,
                                 .words = "_ZN1a1bEv",
                                 .mutate = fuzz_mutate_blocks};
