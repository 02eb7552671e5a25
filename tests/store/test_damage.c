/* Cut, damaged and lying files: everything intact is read, and the rest is named. */
#include "checks.h"
#include "files.h"
#include "format/block_stats.h"
#include "format/catalog.h"

static lp_buffer model_file(model_plan plan) {
    model truth = write_model("model.lapse", plan);
    free_model(&truth);
    return read_bytes("model.lapse");
}

/* The finished zones of the blocks that have no byte in [from, to). */
static uint64_t zones_outside(const lp_buffer *file, size_t from, size_t to) {
    uint64_t zones = 0;
    lp_block_stats block_stats;
    for (found_block at = {0}; next_block(file, &at);)
        if (at.header.type == LP_TYPE_ZONES &&
            (at.offset + at.header.size <= from || at.offset >= to) &&
            lp_read_block_stats(file->bytes + at.offset, &block_stats))
            zones += block_stats.counts[LP_COUNT_FINISHED];
    return zones;
}

static lapse_trace *open_bytes(const lp_buffer *file, size_t size, unsigned flags) {
    write_bytes("broken.lapse", file->bytes, size);
    return open_store("broken.lapse", flags);
}

TEST(a_file_cut_at_any_byte_opens_with_what_is_intact) {
    lp_buffer file = model_file((model_plan){1, 220, 3, 8, 100});
    assert_true(count_blocks(&file, LP_TYPE_NODE) && count_blocks(&file, LP_TYPE_CHECKPOINT) > 1);
    for (size_t size = 1; size < LP_FILE_HEADER_SIZE; size++) {
        write_bytes("broken.lapse", file.bytes, size);
        assert_contains(refusal_of("broken.lapse").text, "cut short inside its header");
    }
    for (size_t size = LP_FILE_HEADER_SIZE; size<file.size; size += SCALE> 1 ? 7 : 1) {
        lapse_trace *trace = open_bytes(&file, size, size % 2 ? LP_OPEN_LAZILY : 0);
        assert_int_equal(lapse_trace_get_info(trace)->zones, zones_outside(&file, size, SIZE_MAX));
        if (size % 15 == 0)
            check_answers_agree(trace);
        assert_false(lapse_trace_get_info(trace)->complete);
        assert_contains(find_warning(trace, "incomplete")->text, "broken.lapse was cut short");
        assert_null(find_warning(trace, "damaged"));
        lapse_trace_close(trace);
    }
    lp_buffer_free(&file);
}

TEST(a_damaged_block_costs_only_itself) {
    lp_buffer file = model_file((model_plan){2, 5000, 3, 120, 100});
    assert_true(count_blocks(&file, LP_TYPE_SUMMARY) > 0);
    random_source random = {.seed = 2};
    for (found_block at = {0}; next_block(&file, &at);) {
        size_t place =
            at.offset +
            random_below(&random, random_below(&random, 2) ? at.header.size : LP_BLOCK_HEADER_SIZE);
        uint64_t intact = zones_outside(&file, place, place + 1);
        file.bytes[place] ^= 0x10;
        lapse_trace *trace = open_bytes(&file, file.size, 0);
        file.bytes[place] ^= 0x10;
        assert_false(lapse_trace_get_info(trace)->complete);
        assert_non_null(find_warning(trace, at.header.type == LP_TYPE_END &&
                                                    place < at.offset + LP_BLOCK_HEADER_SIZE
                                                ? "incomplete"
                                                : "damaged"));
        assert_int_equal(check_answers_agree(trace), intact);
        lapse_trace_close(trace);
    }
    lp_buffer_free(&file);
}

TEST(bytes_that_are_zeroed_removed_or_inserted_cost_only_their_blocks) {
    lp_buffer file = model_file((model_plan){3, 5000, 3, 120, 100}), changed = {0};
    random_source random = {.seed = 3};
    for (unsigned round = 0; round < 60; round++) {
        size_t from = 400 + random_below(&random, file.size - 5000);
        size_t size = 8 + random_magnitude(&random, 12);
        size_t to = round % 3 == 2 ? from : from + size;
        lp_buffer_clear(&changed);
        lp_put_bytes(&changed, file.bytes, from);
        for (size_t i = 0; round % 3 && i < size; i++)
            lp_put_varint(&changed, round % 3 == 1 ? 0 : 0x55);
        lp_put_bytes(&changed, file.bytes + to, file.size - to);
        lapse_trace *trace =
            open_bytes(&changed, changed.size, round % 3 == 1 ? 0 : LP_OPEN_LAZILY);
        assert_int_equal(check_answers_agree(trace), zones_outside(&file, from, to));
        assert_non_null(find_warning(trace, "damaged"));
        lapse_trace_close(trace);
    }
    lp_buffer_free(&changed);
    lp_buffer_free(&file);
}

static void damage_blocks(lp_buffer *file, lp_block_type type, size_t only_number) {
    size_t number = 0;
    for (found_block at = {0}; next_block(file, &at);)
        if (at.header.type == type && (++number == only_number || only_number == 0))
            file->bytes[at.offset + at.header.size - 1] ^= 1;
}

TEST(a_damaged_index_loses_nothing_also_when_it_is_found_late) {
    const lp_block_type types[] = {LP_TYPE_NODE, LP_TYPE_SUMMARY, LP_TYPE_CHECKPOINT_PART,
                                   LP_TYPE_CHECKPOINT};
    model truth = write_model("model.lapse", (model_plan){4, 12000, 3, 40, 100});
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        lp_buffer file = read_bytes("model.lapse");
        damage_blocks(&file, types[i], 0);
        lapse_trace *trace = open_bytes(&file, file.size, LP_OPEN_LAZILY);
        check_against_model(trace, &truth, 4);
        assert_contains(find_warning(trace, "damaged")->text, "only part of the index");
        lapse_trace_close(trace);
        lp_buffer_free(&file);
    }
    free_model(&truth);
}

static lp_buffer three_seconds(void) {
    trace_builder *builder = trace_builder_create("seconds.lapse");
    lapse_id thread = trace_builder_thread(builder, "render");
    lapse_id site = trace_builder_site(builder, "draw");
    lapse_id plot = trace_builder_define(builder, LAPSE_DEFINES_PLOT, "load");
    trace_builder_set_block_steps(builder, 2);
    for (int64_t second = 0; second < 3; second++)
        trace_builder_zone(builder, thread, site, second * 1000000000,
                           second * 1000000000 + 500000000);
    ADD_EVENT(builder, VALUE, thread, 0, .subject = plot);
    trace_builder_close(builder, true);
    return read_bytes("seconds.lapse");
}

TEST(the_warning_says_whose_data_is_missing_and_when) {
    lp_buffer file = three_seconds();
    damage_blocks(&file, LP_TYPE_ZONES, 2);
    for (int lazily = 0; lazily < 2; lazily++) {
        lapse_trace *trace = open_bytes(&file, file.size, lazily ? LP_OPEN_LAZILY : 0);
        assert_int_equal(lapse_trace_get_info(trace)->complete, lazily);
        read_everything(trace, INT64_MIN, INT64_MAX);
        assert_false(lapse_trace_get_info(trace)->complete);
        assert_contains(lapse_trace_warning(trace, 0)->text,
                        "zones of \"render\" from 1.000000 s to 1.500000 s are missing.");
        assert_null(lapse_trace_warning(trace, 1));
        lapse_trace_close(trace);
    }
    lp_buffer_free(&file);
}

TEST(lost_definitions_get_placeholders_of_the_right_kind) {
    lp_buffer file = three_seconds();
    damage_blocks(&file, LP_TYPE_DEFINITIONS, 0);
    lapse_trace *trace = open_bytes(&file, file.size, LP_OPEN_LAZILY);
    assert_int_equal(check_answers_agree(trace), 3);
    lapse_event_cursor *cursor = lapse_events_open(trace, LAPSE_FAMILY_PLOTS, 0, 0, 0);
    const lapse_event *event = lapse_events_next(cursor);
    const lapse_definition *thread = lapse_trace_definition(trace, event->track);
    assert_string_equal(lapse_trace_definition(trace, event->subject)->name, "(lost plot 4)");
    assert_int_equal(thread->kind, LAPSE_DEFINES_THREAD);
    assert_int_equal(lapse_trace_definition(trace, thread->parent)->kind, LAPSE_DEFINES_PROCESS);
    lapse_events_close(cursor);
    lapse_trace_close(trace);
    lp_buffer_free(&file);
}

TEST(a_damaged_file_header_and_bytes_after_the_end_are_survived) {
    lp_buffer file = three_seconds();
    memset(file.bytes, 0xaa, LP_FILE_HEADER_SIZE);
    lp_put_bytes(&file, "trailing", 8);
    lapse_trace *trace = open_bytes(&file, file.size, 0);
    assert_int_equal(check_answers_agree(trace), 3);
    assert_int_equal(lapse_trace_get_info(trace)->end, 2500000000);
    assert_contains(lapse_trace_warning(trace, 0)->text, "The header of broken.lapse is damaged");
    assert_contains(lapse_trace_warning(trace, 1)->text, "goes on past the end");
    lapse_trace_close(trace);
    lp_buffer_free(&file);
}

/* Changes a block and gives it the right checksums again, so that only the parsers stand guard. */
static void tell_a_lie(lp_buffer *file, random_source *random) {
    found_block chosen = {0};
    size_t seen = 0;
    for (found_block at = {0}; next_block(file, &at);)
        if (at.header.size > LP_BLOCK_HEADER_SIZE && random_below(random, ++seen) == 0)
            chosen = at;
    uint8_t *body = file->bytes + chosen.offset + LP_BLOCK_HEADER_SIZE;
    size_t size = chosen.header.size - LP_BLOCK_HEADER_SIZE, place = random_below(random, size);
    switch (random_below(random, 12)) {
    case 0:
        chosen.header.track = (lapse_id)random_magnitude(random, 32);
        break;
    case 1:
        chosen.header.type ^= (uint8_t)(1 + random_below(random, 7));
        break;
    case 2:
        chosen.header.first_time = -LP_MAX_TIME;
        chosen.header.last_time = LP_MAX_TIME;
        break;
    case 3:
    case 4:
        memset(body + place, 0xff, LP_MIN(size - place, 8));
        break;
    default:
        body[place] ^= (uint8_t)(1 << random_below(random, 8));
    }
    lp_block_write_header(file->bytes + chosen.offset, &chosen.header);
}

/* LAPSE_TEST_ROUNDS makes it run for longer. */
TEST(blocks_that_lie_harm_neither_a_reader_nor_a_writer) {
    const char *setting = getenv("LAPSE_TEST_ROUNDS");
    unsigned long rounds = setting ? strtoul(setting, NULL, 10) : 1500 / SCALE;
    lp_buffer file = model_file((model_plan){5, 900, 3, 30, 100}), lying = {0}, copy = {0};
    unsigned noticed = 0;
    for (unsigned round = 0; round < rounds; round++) {
        random_source random = {.seed = round};
        lp_buffer_clear(&lying);
        lp_put_bytes(&lying, file.bytes, file.size);
        for (unsigned lies = 0; lies <= round % 8; lies++)
            tell_a_lie(&lying, &random);
        if (round % 3 == 0) {
            lp_buffer_clear(&copy);
            lp_writer *writer = lp_writer_create(&(lp_file_identity){0}, write_to_buffer, &copy);
            for (found_block at = {0}; next_block(&lying, &at);)
                lp_writer_append(
                    writer, &(lp_block){.bytes = lying.bytes + at.offset, .size = at.header.size});
            assert_int_equal(lp_writer_close(writer, true), 0);
        }
        const lp_buffer *chosen = round % 3 ? &lying : &copy;
        lapse_trace *trace = open_bytes(chosen, chosen->size, round % 2 ? LP_OPEN_LAZILY : 0);
        read_everything(trace, INT64_MIN, INT64_MAX);
        read_everything(trace, 1000, 3000);
        noticed += !lapse_trace_get_info(trace)->complete;
        lapse_trace_close(trace);
    }
    assert_true(noticed > rounds / 4);
    lp_buffer_free(&copy);
    lp_buffer_free(&lying);
    lp_buffer_free(&file);
}

TEST(headers_that_all_claim_megabytes_are_given_up_on) {
    enum {
        SIZE = 3 << 20,
        CLAIM = 1 << 20
    };
    lp_buffer file = three_seconds();
    file.size = LP_FILE_HEADER_SIZE;
    uint8_t *block = calloc(1, CLAIM + 1);
    lp_block_write_header(block, &(lp_block_header){.type = LP_TYPE_ZONES, .size = CLAIM + 1});
    while (file.size < SIZE)
        lp_put_bytes(&file, block, LP_BLOCK_HEADER_SIZE);
    lapse_trace *trace = open_bytes(&file, file.size, 0);
    assert_int_equal(check_answers_agree(trace), 0);
    assert_non_null(find_warning(trace, "damaged"));
    lapse_trace_close(trace);
    free(block);
    lp_buffer_free(&file);
}

TEST(names_that_unpack_to_a_thousand_times_the_file_are_cut_off) {
    lp_buffer file = three_seconds();
    file.size = LP_FILE_HEADER_SIZE;
    char name[LAPSE_MAX_NAME] = "";
    memset(name, 'x', sizeof name - 1);
    lp_packer packer = {0};
    lapse_definition plot = {
        .kind = LAPSE_DEFINES_PLOT, .name = name, .detail = name, .file = name};
    for (int block = 0; block < 20; block++) {
        lp_pack_begin(&packer);
        for (int i = 0; i < 600; i++) {
            plot.id++;
            lp_put_definition(&packer.column, &plot);
        }
        lp_pack_column(&packer, LP_SECTION_RECORDS);
        assert_true(lp_pack_finish(&packer, &(lp_block_header){.type = LP_TYPE_DEFINITIONS}));
        lp_put_bytes(&file, packer.block.bytes, packer.block.size);
    }
    lapse_trace *trace = open_bytes(&file, file.size, 0);
    bool is_compressed = lp_codec_is_known(LP_CODEC_ZSTD);
    assert_int_equal(lapse_trace_get_info(trace)->last_id < plot.id, is_compressed);
    assert_int_equal(find_warning(trace, "reader_limit") != NULL, is_compressed);
    lapse_trace_close(trace);
    lp_packer_free(&packer);
    lp_buffer_free(&file);
}
