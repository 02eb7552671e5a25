/* What encoder.h and writer.h promise beyond a round trip. */
#include "checks.h"
#include "files.h"
#include "format/catalog.h"
#include "format/sections.h"

#include <errno.h>

static lapse_event first_event(lapse_event_cursor *cursor) {
    const lapse_event *event = lapse_events_next(cursor);
    assert_non_null(event);
    return *event;
}

TEST(sites_are_one_by_content_and_other_definitions_can_change) {
    trace_builder *builder = trace_builder_create("names.lapse");
    lp_encoder *encoder = trace_builder_encoder(builder);
    lapse_id thread = trace_builder_thread(builder, "old");
    lapse_definition site = {
        .kind = LAPSE_DEFINES_SITE, .name = "f", .line = -3, .color = 0xffeedd};
    lapse_id first = lp_encoder_define(encoder, &site);
    site.detail = "";
    assert_int_equal(lp_encoder_define(encoder, &site), first);
    site.line = 4;
    assert_int_equal(lp_encoder_define(encoder, &site), first + 1);
    trace_builder_flush(builder);
    lapse_definition renamed = *lp_encoder_definition(encoder, thread);
    renamed.name = "new";
    lp_encoder_redefine(encoder, &renamed);
    trace_builder_close(builder, true);

    lapse_trace *trace = open_store("names.lapse", LP_OPEN_LAZILY);
    const lapse_definition *read = lapse_trace_definition(trace, first);
    assert_true(read->id == first && read->line == -3 && read->color == 0xffeedd && !read->file[0]);
    assert_string_equal(lapse_trace_definition(trace, thread)->name, "new");
    assert_null(lapse_trace_definition(trace, 0));
    assert_null(lapse_trace_definition(trace, first + 2));
    lapse_trace_close(trace);
}

static lapse_id automatic_site(trace_builder *builder, const char *name) {
    return ADD_DEFINITION(builder, SITE, .flags = LAPSE_SITE_IS_AUTOMATIC, .name = name,
                          .detail = name);
}

TEST(automatic_sites_are_demangled_and_then_may_be_one) {
    trace_builder *builder = trace_builder_create("mangled.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id plain = automatic_site(builder, "f"), marked = trace_builder_site(builder, "_Z1gv");
    lapse_id constructors[] = {automatic_site(builder, "_ZN1AC1Ei"),
                               automatic_site(builder, "_ZN1AC2Ei")};
    for (int64_t i = 0, time = 0; i < 400; i++, time += i * i)
        trace_builder_zone(builder, thread, constructors[i % 2], time, time + (i % 3 ? i * i : 9));
    lapse_trace *trace = trace_builder_finish(builder);
    assert_string_equal(lapse_trace_definition(trace, plain)->name, "f");
    assert_string_equal(lapse_trace_definition(trace, marked)->name, "_Z1gv");
    assert_string_equal(lapse_trace_definition(trace, constructors[0])->name, "A::A(int)");
    assert_string_equal(lapse_trace_definition(trace, constructors[0])->detail, "A::A(int)");
    assert_int_equal(lapse_trace_get_info(trace)->last_id, constructors[0]);
    assert_int_equal(check_answers_agree(trace), 400);
    lapse_trace_close(trace);
}

TEST(a_name_that_would_demangle_to_gigabytes_is_cut) {
    /* Each parameter is a template of the one before it, twice. */
    char name[1024] = "_Z1f1AIiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        snprintf(name + strlen(name), 16, "S_IS%c_S%c_E", *digit, *digit);
    trace_builder *builder = trace_builder_create("mangled.lapse");
    lapse_id site = automatic_site(builder, name);
    lapse_trace *trace = trace_builder_finish(builder);
    assert_memory_equal(lapse_trace_definition(trace, site)->name, "f(A<int, int>, A<A<", 19);
    assert_string_equal(lapse_trace_definition(trace, site)->name + LAPSE_MAX_NAME, "[cut]");
    lapse_trace_close(trace);
}

TEST(a_pack_with_billions_of_parts_stays_mangled) {
    char name[1024] = "_Z1fDp1AI";
    for (int i = 0; i < 36; i++)
        snprintf(name + strlen(name), 16, i < 35 ? "S_I" : "S_IiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        snprintf(name + strlen(name), 16, "S%c_E", *digit);
    trace_builder *builder = trace_builder_create("mangled.lapse");
    lapse_id hostile = automatic_site(builder, name),
             usual = automatic_site(builder, "_Z1fIJicEEvDpT_");
    lapse_trace *trace = trace_builder_finish(builder);
    assert_string_equal(lapse_trace_definition(trace, hostile)->name, name);
    assert_string_equal(lapse_trace_definition(trace, usual)->name, "void f<int, char>(int, char)");
    lapse_trace_close(trace);
}

TEST(long_text_is_visibly_cut_once) {
    enum {
        LONG = 3 * LAPSE_MAX_TEXT
    };
    char *text = memset(calloc(1, LONG + 1), 'x', LONG);
    trace_builder *builder = trace_builder_create("long.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, text);
    trace_builder_begin(builder, thread, site, 0);
    trace_builder_end_with(builder, thread, 1, LP_STEP_END,
                           &(lapse_zone_notes){.text = {text, LONG}});
    lapse_event message = {.type = LAPSE_EVENT_MESSAGE, .track = thread, .text = {text, LONG}};
    trace_builder_event(builder, &message);
    strcpy(text + LAPSE_MAX_TEXT - 2, "[cut]");
    message.text.size = strlen(text);
    trace_builder_event(builder, &message);
    lapse_trace *trace = trace_builder_finish(builder);

    assert_string_equal(lapse_trace_definition(trace, site)->name + LAPSE_MAX_NAME - 1, "x[cut]");
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, 0, 1);
    assert_int_equal(lapse_zones_next(zones)->notes->text.size, LAPSE_MAX_TEXT + 5);
    lapse_zones_close(zones);
    lapse_event_cursor *events = lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, 0, 0);
    assert_memory_equal(first_event(events).text.bytes + LAPSE_MAX_TEXT - 1, "x[cut]", 6);
    assert_int_equal(first_event(events).text.size, message.text.size);
    lapse_events_close(events);
    lapse_trace_close(trace);
    free(text);
}

TEST(warnings_add_up_and_restating_them_counts_nothing_twice) {
    trace_builder *builder = trace_builder_create("warnings.lapse");
    lp_encoder *encoder = trace_builder_encoder(builder);
    for (int i = 0; i < 1000; i++) {
        char text[32];
        snprintf(text, sizeof text, "text %d", i);
        lp_encoder_warn(encoder, "misnested", "A and B", 2);
        lp_encoder_warn(encoder, "many", text, 1);
        if (i % 100 == 0)
            trace_builder_flush(builder);
        if (i % 300 == 0)
            lp_encoder_restate(encoder, lp_writer_append, trace_builder_writer(builder));
    }
    trace_builder_close(builder, true);
    for (int lazily = 0; lazily < 2; lazily++) {
        lapse_trace *trace = open_store("warnings.lapse", lazily ? LP_OPEN_LAZILY : 0);
        assert_int_equal(find_warning(trace, "misnested")->count, 2000);
        uint64_t total = 0, texts = 0;
        for (; lapse_trace_warning(trace, texts); texts++)
            total += lapse_trace_warning(trace, texts)->count;
        assert_int_equal(total, 3000);
        assert_in_range(texts, 200, 300);
        assert_true(lapse_trace_get_info(trace)->complete);
        lapse_trace_close(trace);
    }
}

TEST(times_never_go_back_within_a_stream) {
    trace_builder *builder = trace_builder_create("times.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "a");
    lapse_event event = {.type = LAPSE_EVENT_MESSAGE, .track = thread, .time = 100};
    trace_builder_event(builder, &event);
    trace_builder_flush(builder);
    event.time = 50;
    trace_builder_event(builder, &event);
    lp_open_zones open = {0};
    lp_steps steps = {.track = thread,
                      .steps = (const uint32_t[]){site, LP_STEP_END, site, LP_STEP_END},
                      .times = (const int64_t[]){20, 10, 30, INT64_MAX},
                      .count = 4};
    lp_encoder_zones(trace_builder_encoder(builder), &steps, &open, NULL, NULL);
    free(open.zones);
    lapse_trace *trace = trace_builder_finish(builder);
    lapse_event_cursor *events = lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, 100, 100);
    assert_int_equal(first_event(events).time + first_event(events).time, 200);
    lapse_events_close(events);
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, 0, 100);
    assert_int_equal(lapse_zones_next(zones)->end, 20);
    assert_int_equal(lapse_zones_next(zones)->end, LP_MAX_TIME);
    lapse_zones_close(zones);
    assert_int_equal(check_answers_agree(trace), 2);
    lapse_trace_close(trace);
}

TEST(steps_that_break_the_contract_are_counted_as_lost) {
    trace_builder *builder = trace_builder_create("steps.lapse");
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "a");
    const uint32_t blocks[][2] = {{LP_STEP_END, site},
                                  {site + 99, LP_STEP_END},
                                  {0, LP_STEP_END},
                                  {site, LP_STEP_RETRACT + 1},
                                  {site, LP_STEP_END}};
    lp_open_zones open = {0};
    for (int64_t i = 0; i < 5; i++)
        lp_encoder_zones(
            trace_builder_encoder(builder),
            &(lp_steps){
                .track = thread, .steps = blocks[i], .times = (const int64_t[]){i, i}, .count = 2},
            &open, NULL, NULL);
    free(open.zones);
    lapse_trace *trace = trace_builder_finish(builder);
    assert_int_equal(check_answers_agree(trace), 1);
    assert_int_equal(lapse_trace_get_info(trace)->lost_zones, 4);
    lapse_trace_close(trace);
}

TEST(an_output_that_starts_late_shows_the_zones_already_open) {
    lp_buffer earlier = {0}, file = {0};
    lp_encoder *encoder = lp_encoder_create(append_to_buffer, &earlier);
    lapse_id thread = lp_encoder_define(encoder, &(lapse_definition){.kind = LAPSE_DEFINES_THREAD});
    lapse_id site =
        lp_encoder_define(encoder, &(lapse_definition){.kind = LAPSE_DEFINES_SITE, .name = "main"});
    lp_open_zones open = {0};
    lp_encoder_zones(
        encoder, &(lp_steps){.track = thread, .steps = &site, .times = &(int64_t){400}, .count = 1},
        &open, NULL, NULL);
    lp_writer *writer = lp_writer_create(&(lp_file_identity){1000, 0}, write_to_buffer, &file);
    lp_encoder_restate(encoder, lp_writer_append, writer);
    lp_encoder_zones(encoder,
                     &(lp_steps){.track = thread, .discards_from = 1050, .discards_to = 1050},
                     &open, lp_writer_append, writer);
    lp_writer_close(writer, false);
    lp_encoder_destroy(encoder);
    free(open.zones);

    write_bytes("late.lapse", file.bytes, file.size);
    lapse_trace *trace = open_store("late.lapse", 0);
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, 0, 0);
    const lapse_zone *zone = lapse_zones_next(cursor);
    assert_true(zone->begin == -600 && zone->end == 50 && zone->flags == LAPSE_ZONE_UNFINISHED);
    assert_string_equal(lapse_trace_definition(trace, zone->site)->name, "main");
    assert_contains(find_warning(trace, "incomplete")->text, "closed before its recording was");
    lapse_zones_close(cursor);
    lapse_trace_close(trace);
    lp_buffer_free(&earlier);
    lp_buffer_free(&file);
}

static void append_packed(lp_writer *writer, lp_packer *packer, lp_block_type type) {
    assert_true(lp_pack_finish(packer, &(lp_block_header){.type = (uint8_t)type}));
    lp_writer_append(writer, &(lp_block){.bytes = packer->block.bytes, .size = packer->block.size});
}

TEST(what_a_later_release_adds_is_passed_over) {
    trace_builder *builder = trace_builder_create("later.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    const unsigned types[] = {0x3f, LAPSE_EVENT_MESSAGE, 0x32, 0xf0, 0xfff0};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        trace_builder_event(builder, &(lapse_event){.type = (lapse_event_type)types[i],
                                                    .track = thread,
                                                    .number = i,
                                                    .text = {"text", i}});
    trace_builder_flush(builder);

    lp_packer packer = {0};
    lp_pack_begin(&packer);
    lp_pack_bytes(&packer, (lp_section)900, (const uint8_t *)"new", 3);
    lp_put_definition(&packer.column,
                      &(lapse_definition){.id = 3, .kind = (lapse_definition_kind)77});
    lp_put_definition(&packer.column,
                      &(lapse_definition){.id = 4, .kind = LAPSE_DEFINES_SITE, .name = "known"});
    lp_pack_column(&packer, LP_SECTION_RECORDS);
    append_packed(trace_builder_writer(builder), &packer, (lp_block_type)60);
    append_packed(trace_builder_writer(builder), &packer, LP_TYPE_DEFINITIONS);
    lp_packer_free(&packer);

    lapse_trace *trace = trace_builder_finish(builder);
    lapse_event_cursor *cursor = lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, 0, 0);
    lapse_event message = first_event(cursor);
    assert_true(message.number == 1 && message.text.size == 1 && !lapse_events_next(cursor));
    lapse_events_close(cursor);
    cursor = lapse_events_open(trace, (lapse_event_family)15, 0, 0, 0);
    assert_null(lapse_events_next(cursor));
    lapse_events_close(cursor);
    assert_int_equal(lapse_trace_count_events(trace, 0, (lapse_event_type)0x32), 0);
    assert_string_equal(lapse_trace_definition(trace, 3)->name, "known");
    assert_true(lapse_trace_get_info(trace)->complete && !lapse_trace_warning(trace, 0));
    lapse_trace_close(trace);
}

static int fill_the_disk(void *calls, const void *bytes, size_t size) {
    (void)bytes, (void)size;
    return ++*(int *)calls == 2 ? ENOSPC : 0;
}

TEST(after_a_failed_write_nothing_more_is_written) {
    int calls = 0;
    lp_writer *writer = lp_writer_create(&(lp_file_identity){0}, fill_the_disk, &calls);
    lp_encoder *encoder = lp_encoder_create(lp_writer_append, writer);
    assert_int_equal(lp_writer_flush(writer), 0);
    for (int i = 0; i < 3; i++) {
        lp_encoder_warn(encoder, "kind", "text", 1);
        lp_encoder_flush(encoder);
        assert_int_equal(lp_writer_flush(writer), ENOSPC);
    }
    lp_encoder_destroy(encoder);
    assert_int_equal(lp_writer_close(writer, true), ENOSPC);
    assert_int_equal(calls, 2);
}
