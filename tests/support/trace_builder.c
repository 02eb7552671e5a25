#include "trace_builder.h"

#include "base/bytes.h"
#include "base/map.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "trace builder: failed: %s\n", #condition), abort()))

/* The arrays of a block in the making are kept as buffers of their elements. */
typedef struct pending_track {
    lapse_id id;
    lp_buffer steps, times, notes, discards;
    size_t note_bytes;
    int64_t last_time, discards_from, discards_to;
    lp_buffer stack; /* of open_zone */
    lp_open_zones open;
} pending_track;

typedef struct open_zone {
    lapse_id site;
    int64_t discarded_ns;
} open_zone;

struct trace_builder {
    char *path;
    FILE *file;
    lp_writer *writer;
    lp_encoder *encoder;
    lapse_id process;
    bool has_main_thread;
    uint32_t block_steps;
    lp_records tracks;
};

static int write_to_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size && fflush(file) == 0 ? 0 : EIO;
}

trace_builder *trace_builder_create_as(const char *path, const lp_file_identity *identity) {
    trace_builder *builder = calloc(1, sizeof *builder);
    REQUIRE(builder);
    builder->path = strdup(path);
    builder->file = fopen(path, "wbe");
    builder->writer = lp_writer_create(identity, write_to_file, builder->file);
    builder->encoder = lp_encoder_create(lp_writer_append, builder->writer);
    REQUIRE(builder->path && builder->file && builder->writer && builder->encoder);
    builder->block_steps = LP_MAX_STEPS;
    builder->tracks = LP_RECORDS_OF(lapse_id, pending_track);
    return builder;
}

trace_builder *trace_builder_create(const char *path) {
    return trace_builder_create_as(path, &(lp_file_identity){0});
}

lp_encoder *trace_builder_encoder(trace_builder *builder) {
    return builder->encoder;
}

lp_writer *trace_builder_writer(trace_builder *builder) {
    return builder->writer;
}

static lapse_id define(trace_builder *builder, lapse_definition definition) {
    lapse_id id = lp_encoder_define(builder->encoder, &definition);
    REQUIRE(id);
    return id;
}

lapse_id trace_builder_process(trace_builder *builder, const char *name, int64_t pid) {
    builder->has_main_thread = false;
    builder->process = define(
        builder, (lapse_definition){.kind = LAPSE_DEFINES_PROCESS, .name = name, .number = pid});
    return builder->process;
}

lapse_id trace_builder_define(trace_builder *builder, lapse_definition_kind kind,
                              const char *name) {
    if (!builder->process)
        trace_builder_process(builder, "test", 1000);
    return define(builder,
                  (lapse_definition){.kind = kind, .parent = builder->process, .name = name});
}

lapse_id trace_builder_thread(trace_builder *builder, const char *name) {
    lapse_id id = trace_builder_define(builder, LAPSE_DEFINES_THREAD, name);
    lapse_definition thread = *lp_encoder_definition(builder->encoder, id);
    thread.number = 1000 + id;
    thread.flags = builder->has_main_thread ? 0 : LAPSE_THREAD_IS_MAIN;
    builder->has_main_thread = true;
    lp_encoder_redefine(builder->encoder, &thread);
    return id;
}

lapse_id trace_builder_site(trace_builder *builder, const char *name) {
    return define(
        builder,
        (lapse_definition){.kind = LAPSE_DEFINES_SITE, .name = name, .file = "test.c", .line = 1});
}

/* Takes one function, and those inlined into it, off the front of `*functions`. */
static lapse_location_id take_location(trace_builder *builder, char **functions) {
    lapse_id module = define(
        builder, (lapse_definition){.kind = LAPSE_DEFINES_MODULE, .name = "test", .file = "/test"});
    if (strncmp(*functions, "0x", 2) == 0)
        return lp_encoder_location(builder->encoder, module,
                                   strtoull(strsep(functions, ";"), NULL, 16));
    lp_symbol_list list = {0};
    uint64_t hash = 0;
    do {
        char *name = strsep(functions, ";"), *colon = strrchr(name, ':');
        bool has_line = colon && colon[1] >= '0' && colon[1] <= '9';
        int32_t line = has_line ? (int32_t)strtol(colon + 1, NULL, 10) : 1;
        if (has_line)
            *colon = '\0';
        REQUIRE(list.count < LAPSE_MAX_INLINE_DEPTH);
        memmove(list.symbols + 1, list.symbols, list.count++ * sizeof *list.symbols);
        list.symbols[0] = (lp_symbol_record){name + (*name == '+'), "test.c", "test.c", 1, line};
        hash = lp_hash_number(lp_hash_string(hash, name), (uint64_t)line);
    } while (*functions && **functions == '+');
    lapse_location_id location = lp_encoder_location(builder->encoder, module, hash >> 16);
    lp_encoder_symbols(builder->encoder, location, &list);
    return location;
}

lapse_stack_id trace_builder_stack(trace_builder *builder, const char *functions) {
    lapse_location_id locations[LAPSE_MAX_STACK_DEPTH];
    size_t first = LAPSE_MAX_STACK_DEPTH;
    char *copy = strdup(functions);
    for (char *rest = copy; rest;) {
        REQUIRE(first > 0);
        locations[--first] = take_location(builder, &rest);
    }
    free(copy);
    lapse_stack_id stack =
        lp_encoder_stack(builder->encoder, locations + first, LAPSE_MAX_STACK_DEPTH - first);
    REQUIRE(stack);
    return stack;
}

static pending_track *track_of(trace_builder *builder, lapse_id id) {
    pending_track *track = lp_records_get(&builder->tracks, &id);
    REQUIRE(track);
    return track;
}

static void append(lp_buffer *array, const void *element, size_t size) {
    lp_put_bytes(array, element, size);
    REQUIRE(!array->failed);
}

static void end_block(trace_builder *builder, pending_track *track) {
    lp_steps steps = {.track = track->id,
                      .steps = (void *)track->steps.bytes,
                      .times = (void *)track->times.bytes,
                      .count = (uint32_t)(track->steps.size / sizeof *steps.steps),
                      .notes = (void *)track->notes.bytes,
                      .note_count = (uint32_t)(track->notes.size / sizeof *steps.notes),
                      .discards = (void *)track->discards.bytes,
                      .discard_count = (uint32_t)(track->discards.size / sizeof *steps.discards),
                      .discards_from = track->discards_from,
                      .discards_to = track->discards_to};
    if (steps.count || steps.discard_count)
        lp_encoder_zones(builder->encoder, &steps, &track->open, NULL, NULL);
    for (uint32_t i = 0; i < steps.note_count; i++) {
        free((void *)steps.notes[i].notes.name.bytes);
        free((void *)steps.notes[i].notes.text.bytes);
    }
    track->steps.size = track->times.size = track->notes.size = track->discards.size = 0;
    track->note_bytes = 0;
}

static void add_step(trace_builder *builder, pending_track *track, uint32_t step, int64_t time) {
    append(&track->steps, &step, sizeof step);
    append(&track->times, &time, sizeof time);
    track->last_time = time;
    if (track->steps.size / sizeof step >= builder->block_steps ||
        track->note_bytes >= LP_MAX_NOTE_BYTES)
        end_block(builder, track);
}

static open_zone *innermost(const pending_track *track) {
    return track->stack.size ? (open_zone *)(void *)(track->stack.bytes + track->stack.size) - 1
                             : NULL;
}

static void add_discards(pending_track *track, lp_discards more, int64_t time) {
    if (track->discards.size == 0)
        track->discards_from = time;
    track->discards_to = time;
    lp_discards *rows = (void *)track->discards.bytes;
    for (size_t i = 0; i < track->discards.size / sizeof *rows; i++) {
        if (rows[i].site == more.site && rows[i].parent_site == more.parent_site) {
            rows[i].count += more.count;
            rows[i].total_ns += more.total_ns;
            return;
        }
    }
    append(&track->discards, &more, sizeof more);
}

void trace_builder_begin(trace_builder *builder, lapse_id track, lapse_id site, int64_t time) {
    pending_track *pending = track_of(builder, track);
    if (time < pending->last_time && !innermost(pending))
        end_block(builder, pending);
    append(&pending->stack, &(open_zone){.site = site}, sizeof(open_zone));
    add_step(builder, pending, site, time);
}

static void own_text(lapse_text *text) {
    char *copy = malloc(text->size + 1);
    REQUIRE(copy);
    if (text->size)
        memcpy(copy, text->bytes, text->size);
    text->bytes = copy;
}

void trace_builder_end_with(trace_builder *builder, lapse_id track, int64_t time, uint32_t step,
                            const lapse_zone_notes *notes) {
    pending_track *pending = track_of(builder, track);
    static const lapse_zone_notes no_notes;
    const open_zone *zone = innermost(pending);
    REQUIRE(zone && time >= pending->last_time);
    pending->stack.size -= sizeof *zone;
    if (notes || zone->discarded_ns) {
        lp_step_notes copy = {(uint32_t)(pending->steps.size / sizeof step),
                              notes ? *notes : no_notes, zone->discarded_ns};
        own_text(&copy.notes.name);
        own_text(&copy.notes.text);
        append(&pending->notes, &copy, sizeof copy);
        pending->note_bytes += copy.notes.name.size + copy.notes.text.size;
    }
    add_step(builder, pending, step, time);
}

void trace_builder_end(trace_builder *builder, lapse_id track, int64_t time) {
    trace_builder_end_with(builder, track, time, LP_STEP_END, NULL);
}

void trace_builder_zone(trace_builder *builder, lapse_id track, lapse_id site, int64_t begin,
                        int64_t end) {
    trace_builder_begin(builder, track, site, begin);
    trace_builder_end(builder, track, end);
}

void trace_builder_discard(trace_builder *builder, lapse_id track, lapse_id site, int64_t begin,
                           int64_t end) {
    pending_track *pending = track_of(builder, track);
    open_zone *parent = innermost(pending);
    if (parent)
        parent->discarded_ns += end - begin;
    add_discards(pending, (lp_discards){site, parent ? parent->site : 0, 1, end - begin}, end);
}

void trace_builder_event(trace_builder *builder, const lapse_event *event) {
    lp_encoder_event(builder->encoder, event);
}

void trace_builder_set_block_steps(trace_builder *builder, uint32_t steps) {
    builder->block_steps = LP_MIN(steps, LP_MAX_STEPS);
}

void trace_builder_flush(trace_builder *builder) {
    for (size_t i = 0; i < builder->tracks.count; i++)
        end_block(builder, (pending_track *)builder->tracks.all + i);
    lp_encoder_flush(builder->encoder);
    REQUIRE(lp_writer_flush(builder->writer) == 0);
}

void trace_builder_close(trace_builder *builder, bool complete) {
    trace_builder_flush(builder);
    lp_encoder_destroy(builder->encoder);
    REQUIRE(lp_writer_close(builder->writer, complete) == 0);
    REQUIRE(fclose(builder->file) == 0);
    for (size_t i = 0; i < builder->tracks.count; i++) {
        pending_track *track = (pending_track *)builder->tracks.all + i;
        lp_buffer_free(&track->steps);
        lp_buffer_free(&track->times);
        lp_buffer_free(&track->notes);
        lp_buffer_free(&track->discards);
        lp_buffer_free(&track->stack);
        free(track->open.zones);
    }
    lp_records_free(&builder->tracks);
    free(builder->path);
    free(builder);
}

lapse_trace *trace_builder_finish(trace_builder *builder) {
    char *path = builder->path;
    builder->path = NULL;
    trace_builder_close(builder, true);
    lapse_error error;
    lapse_trace *trace = lp_store_open(path, 0, &error);
    if (!trace)
        fprintf(stderr, "%s\n", error.text);
    REQUIRE(trace);
    free(path);
    return trace;
}
