#include "bombs.h"
#include "support/test.h"

#include "convert/prof/layout.h"
#include "format/catalog.h"
#include "format/sections.h"
#include "support/trace_builder.h"
#include "text/text.h"

#include <zlib.h>

enum {
    MILLION = 1000 * 1000
};

static void write_events(const char *path, lapse_event event, lapse_definition_kind subject,
                         unsigned count) {
    trace_builder *builder = trace_builder_create(path);
    event.track = trace_builder_thread(builder, "main");
    event.subject = subject ? trace_builder_define(builder, subject, "") : 0;
    trace_builder_zone(builder, event.track, trace_builder_site(builder, "work"), 0, 1);
    for (unsigned i = 0; i < count; i++) {
        event.time += 10;
        event.number += event.type != LAPSE_EVENT_GAP;
        trace_builder_event(builder, &event);
    }
    trace_builder_close(builder, true);
}

void write_frames_bomb(const char *path) {
    write_events(path, (lapse_event){.type = LAPSE_EVENT_FRAME, .duration = 10},
                 LAPSE_DEFINES_FRAME_SET, 10 * MILLION);
}

void write_allocations_bomb(const char *path) {
    write_events(path, (lapse_event){.type = LAPSE_EVENT_ALLOCATE, .size = 1},
                 LAPSE_DEFINES_MEMORY_POOL, 6 * MILLION);
}

void write_locks_bomb(const char *path) {
    write_events(path, (lapse_event){.type = LAPSE_EVENT_LOCK_OBTAIN}, LAPSE_DEFINES_LOCK, MILLION);
}

void write_gaps_bomb(const char *path) {
    write_events(path, (lapse_event){.type = LAPSE_EVENT_GAP, .duration = 5}, 0, 3 * MILLION);
}

void write_flows_bomb(const char *path) {
    write_events(path, (lapse_event){.type = LAPSE_EVENT_FLOW_BEGIN}, 0, 3 * MILLION);
}

static lapse_text long_text(unsigned number, size_t size) {
    static char text[LAPSE_MAX_TEXT];
    memset(text, 'a', size);
    text[snprintf(text, size, "%u", number)] = ' ';
    text[size - 1] = '\0';
    return (lapse_text){text, size - 1};
}

void write_texts_bomb(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id site = trace_builder_site(builder, "work");
    for (unsigned i = 0; i < 3000; i++) {
        lapse_zone_notes notes = {.text = long_text(i, LAPSE_MAX_TEXT)};
        trace_builder_begin(builder, thread, site, i);
        trace_builder_end_with(builder, thread, i, LP_STEP_END, &notes);
    }
    trace_builder_close(builder, true);
}

/* Each outermost zone has a site of its own, and the same thousand zones inside. */
void write_call_paths_bomb(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lapse_id thread = trace_builder_thread(builder, "main");
    lapse_id inner = trace_builder_site(builder, "work");
    for (unsigned i = 0; i < 2000; i++) {
        trace_builder_begin(builder, thread, trace_builder_site(builder, long_text(i, 8).bytes), i);
        for (int depth = 1; depth < 1000; depth++)
            trace_builder_begin(builder, thread, inner, i);
        for (int depth = 0; depth < 1000; depth++)
            trace_builder_end(builder, thread, i + 1);
    }
    trace_builder_close(builder, true);
}

void write_open_zones_bomb(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lapse_id site = trace_builder_site(builder, "work");
    for (int i = 0; i < 2000; i++) {
        lapse_id thread = trace_builder_thread(builder, "");
        for (int depth = 0; depth < LAPSE_MAX_DEPTH; depth++)
            trace_builder_begin(builder, thread, site, 0);
    }
    trace_builder_close(builder, true);
}

static void append_packed(trace_builder *builder, lp_packer *packer, lp_block_header header) {
    assert_true(lp_pack_finish(packer, &header));
    lp_writer_append(trace_builder_writer(builder),
                     &(lp_block){.bytes = packer->block.bytes, .size = packer->block.size});
}

void write_names_bomb(const char *path) {
    trace_builder *builder = trace_builder_create(path);
    lp_packer packer = {0};
    for (lapse_id id = 1; id <= 50000;) {
        lp_pack_begin(&packer);
        for (int i = 0; i < 500; i++, id++) {
            const char *name = long_text(0, LAPSE_MAX_NAME).bytes;
            lp_put_definition(&packer.column, &(lapse_definition){.id = id,
                                                                  .kind = LAPSE_DEFINES_THREAD,
                                                                  .name = name,
                                                                  .detail = name,
                                                                  .file = name});
        }
        lp_pack_column(&packer, LP_SECTION_RECORDS);
        append_packed(builder, &packer, (lp_block_header){.type = LP_TYPE_DEFINITIONS});
    }
    lp_packer_free(&packer);
    trace_builder_close(builder, true);
}

/* A section that says it is packed, and has one byte. */
static void put_false_section(lp_buffer *block, unsigned tag, uint64_t unpacked_size) {
    const uint64_t fields[] = {tag, LP_CODEC_ZSTD, unpacked_size, 1, 0};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        lp_put_varint(block, fields[i]);
}

void write_false_trace(const char *path) {
    static const uint64_t claims[] = {1 << 10, 1 << 20, LP_MAX_BLOCK_SIZE, UINT32_MAX, INT64_MAX};
    trace_builder *builder = trace_builder_create(path);
    lapse_id thread = trace_builder_thread(builder, "main");
    trace_builder_zone(builder, thread, trace_builder_site(builder, "work"), 0, LP_MAX_TIME);
    trace_builder_flush(builder);
    lp_packer packer = {0};
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++) {
        for (unsigned family = 0; family < 16; family++) {
            lp_pack_begin(&packer);
            for (int field = 0; field < (family ? 4 : 1); field++)
                lp_put_varint(&packer.column, claims[i]);
            lp_pack_column(&packer, LP_SECTION_BLOCK_STATS);
            for (unsigned tag = LP_SECTION_SITES; tag <= LP_SECTION_RECORDS; tag++)
                put_false_section(&packer.block, tag, claims[i]);
            lp_block_header header = {.type = family ? LP_TYPE_EVENTS : LP_TYPE_ZONES,
                                      .family = (uint16_t)family,
                                      .track = INT32_MAX - (lapse_id)i,
                                      .last_time = LP_MAX_TIME};
            append_packed(builder, &packer, header);
        }
        append_packed(builder, &packer, (lp_block_header){.type = LP_TYPE_DEFINITIONS});
    }
    lp_packer_free(&packer);
    trace_builder_close(builder, true);
}

void write_false_prof(const char *path) {
    enum {
        CLOCK_RATE_AT = 16,
        DESCRIPTOR_COUNT_AT = 60
    };
    uint8_t bytes[200];
    memset(bytes, 0xff, sizeof bytes);
    memcpy(bytes, LP_PROF_SIGNATURE, 4);
    lp_write_fixed(bytes + 4, LP_PROF_VERSION(2, 1, 0), 4);
    lp_write_fixed(bytes + CLOCK_RATE_AT, 1, 8);
    lp_write_fixed(bytes + DESCRIPTOR_COUNT_AT, 0, 4);
    FILE *file = fopen(path, "w");
    assert_true(file && fwrite(bytes, sizeof bytes, 1, file) == 1 && fclose(file) == 0);
}

static lp_buffer packed(lapse_text text) {
    lp_buffer member = {0};
    z_stream stream = {.next_in = (Bytef *)text.bytes, .avail_in = (uInt)text.size};
    const int gzip_window = 16 + MAX_WBITS;
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.size);
    stream.next_out = lp_buffer_room(&member, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    member.size = stream.total_out;
    deflateEnd(&stream);
    return member;
}

/* A gzip file may be several in a row, so one megabyte is packed only once. */
void write_gzip_bomb(const char *path, const char *head, const char *piece, unsigned megabytes) {
    lp_buffer megabyte = {0};
    while (megabyte.size < 1 << 20)
        lp_put_chars(&megabyte, piece);
    lp_buffer first = packed(lp_text_of(head)), next = packed(lp_buffer_text(&megabyte));
    FILE *file = fopen(path, "w");
    assert_true(file && fwrite(first.bytes, first.size, 1, file) == 1);
    for (unsigned i = 0; i < megabytes; i++)
        assert_int_equal(fwrite(next.bytes, next.size, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    lp_buffer_free(&megabyte);
    lp_buffer_free(&first);
    lp_buffer_free(&next);
}
