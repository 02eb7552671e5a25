/* Stacks, samples and switches through the format, the store and a copy. */
#include "support.h"

#include "convert/copy.h"
#include "format/stack_table.h"

static const lapse_event events[] = {
    {.time = 1, .type = LAPSE_EVENT_SAMPLE, .number = 1000000, .core = 1},
    {.time = 2, .type = LAPSE_EVENT_SAMPLE, .number = 1000000, .core = 300},
    {.time = 3, .type = LAPSE_EVENT_SAMPLES_LOST, .number = 7},
    {.time = 4, .type = LAPSE_EVENT_SWITCH_OUT, .flags = LAPSE_SWITCH_BLOCKED, .core = 2},
    {.time = 5, .type = LAPSE_EVENT_SWITCH_IN, .core = 2},
    {.time = 6, .type = LAPSE_EVENT_SWITCHES_END}};
static const char *const stacks[] = {"main:7;update:31;+clamp:5", "main:8;0x1234"};
static const char *const described[] = {"+clamp:5 < update:31 < main:7", "test+0x1234:0 < main:8"};

static void write_trace(const char *path, bool is_reversed) {
    trace_builder *builder = trace_builder_create(path);
    lapse_id thread = trace_builder_thread(builder, "main");
    trace_builder_stack(builder, stacks[is_reversed]);
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        lapse_event event = events[i];
        event.track = thread;
        event.stack = i < 2 ? trace_builder_stack(builder, stacks[i]) : 0;
        trace_builder_event(builder, &event);
    }
    trace_builder_begin(builder, thread, trace_builder_site(builder, "zone"), 1);
    trace_builder_end_with(builder, thread, 9, LP_STEP_END,
                           &(lapse_zone_notes){.stack = trace_builder_stack(builder, stacks[0]),
                                               .begin_core = 3,
                                               .end_core = 4});
    trace_builder_close(builder, true);
}

static void check_trace(lapse_trace *trace) {
    assert_int_equal(lapse_trace_get_info(trace)->last_stack, 4);
    assert_int_equal(lapse_trace_get_info(trace)->last_location, 4);
    size_t count = 0;
    for (int family = LAPSE_FAMILY_SAMPLES; family <= LAPSE_FAMILY_SWITCHES; family++) {
        lapse_event_cursor *cursor = lapse_events_open(trace, family, 0, INT64_MIN, INT64_MAX);
        for (const lapse_event *event; (event = lapse_events_next(cursor)); count++) {
            const lapse_event *expected = &events[event->time - 1];
            assert_int_equal(event->type, expected->type);
            assert_int_equal(event->number, expected->number);
            assert_int_equal(event->flags, expected->flags);
            assert_int_equal(event->core, expected->core);
            assert_string_equal(describe_stack(trace, event->stack),
                                event->time <= 2 ? described[event->time - 1] : "");
        }
        lapse_events_close(cursor);
    }
    assert_int_equal(count, 2 * sizeof events / sizeof *events);
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (int i = 0; i < 2; i++) {
        const lapse_zone_notes *notes = lapse_zones_next(zones)->notes;
        assert_string_equal(describe_stack(trace, notes->stack), described[0]);
        assert_int_equal(notes->begin_core, 3);
        assert_int_equal(notes->end_core, 4);
    }
    lapse_zones_close(zones);
    lapse_trace_close(trace);
}

TEST(equal_stacks_of_two_files_are_one_and_survive_a_copy) {
    RUN("mkdir two");
    write_trace("two/a.lapse", false);
    write_trace("two/b.lapse", true);
    lapse_trace *trace = open_store("two", 0);
    FILE *stream = fopen("copy.lapse", "wbe");
    assert_int_equal(lp_cut_trace(trace, (lp_part){INT64_MIN, INT64_MAX, NULL}, stream), 0);
    assert_int_equal(fclose(stream), 0);
    check_trace(trace);
    check_trace(open_store("copy.lapse", 0));
}

/* Each is 256 new stacks, of one location but for the outermost. */
static lapse_stack_id add_chain(lp_encoder *encoder, uint64_t outermost) {
    lapse_location_id locations[LAPSE_MAX_STACK_DEPTH], same = lp_encoder_location(encoder, 0, 1);
    for (size_t i = 0; i < LAPSE_MAX_STACK_DEPTH - 1; i++)
        locations[i] = same;
    locations[LAPSE_MAX_STACK_DEPTH - 1] = lp_encoder_location(encoder, 0, outermost);
    return lp_encoder_stack(encoder, locations, LAPSE_MAX_STACK_DEPTH);
}

static void discard_block(void *context, const lp_block *block) {
    (void)context, (void)block;
}

TEST(the_encoder_keeps_two_generations_of_stacks) {
    lp_encoder *encoder = lp_encoder_create(discard_block, NULL);
    lapse_stack_id ids[3];
    uint64_t chains = LP_STACKS_PER_GENERATION / LAPSE_MAX_STACK_DEPTH;
    for (uint64_t i = 0; i <= 2 * chains; i++) {
        lapse_stack_id id = add_chain(encoder, 0x10000 + i);
        assert_int_equal(id, (i + 1) * LAPSE_MAX_STACK_DEPTH);
        if (i % chains == 0)
            ids[i / chains] = id;
    }
    assert_int_equal(add_chain(encoder, 0x10000 + 2 * chains), ids[2]);
    assert_true(lp_encoder_stack_is_fresh(encoder, ids[2]));
    assert_false(lp_encoder_stack_is_fresh(encoder, ids[1]));

    trace_builder *late = trace_builder_create("late.lapse");
    lp_encoder_restate(encoder, lp_writer_append, trace_builder_writer(late));
    lp_encoder_destroy(encoder);
    lapse_id thread = trace_builder_thread(late, "main");
    for (uint64_t i = 0; i < 3; i++)
        ADD_EVENT(late, ALLOCATE, thread, 0, .size = i, .stack = ids[i]);
    lapse_trace *trace = trace_builder_finish(late);
    lapse_event_cursor *cursor = lapse_events_open(trace, LAPSE_FAMILY_MEMORY, 0, 0, 0);
    assert_int_equal(lapse_events_next(cursor)->stack, 0);
    assert_like(describe_stack(trace, lapse_events_next(cursor)->stack), "0x1:0 < * < 0x11000:0");
    assert_like(describe_stack(trace, lapse_events_next(cursor)->stack), "0x1:0 < * < 0x12000:0");
    lapse_events_close(cursor);
    lapse_trace_close(trace);
}

TEST(a_file_cannot_make_a_stack_too_deep_or_one_without_a_location) {
    enum {
        COUNT = 3 * LAPSE_MAX_STACK_DEPTH
    };
    lapse_stack chain[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        chain[i] = (lapse_stack){i, 1 + i};
    lp_location_record places[COUNT / 2];
    for (uint32_t i = 0; i < COUNT / 2; i++)
        places[i] = (lp_location_record){i, 99};
    lp_packer packer = {0};
    lp_pack_begin(&packer);
    lp_put_locations(&packer.column, 1, places, COUNT / 2);
    lp_pack_column(&packer, LP_SECTION_LOCATIONS);
    lp_put_stacks(&packer.column, 1, chain, COUNT);
    lp_pack_column(&packer, LP_SECTION_STACKS);
    assert_true(lp_pack_finish(&packer, &(lp_block_header){.type = LP_TYPE_DEFINITIONS}));
    trace_builder *builder = trace_builder_create("t.lapse");
    lp_writer_append(trace_builder_writer(builder),
                     &(lp_block){.bytes = packer.block.bytes, .size = packer.block.size});
    lp_packer_free(&packer);
    lapse_trace *trace = trace_builder_finish(builder);
    assert_int_equal(lapse_trace_get_info(trace)->last_stack, COUNT);
    assert_string_equal(describe_stack(trace, LAPSE_MAX_STACK_DEPTH + 1),
                        "(lost module 99)+0x100:0");
    assert_string_equal(describe_stack(trace, 2 * LAPSE_MAX_STACK_DEPTH + 1), "(unknown):0");
    lapse_trace_close(trace);
}
