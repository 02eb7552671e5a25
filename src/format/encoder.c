#include "encoder.h"

#include "catalog.h"
#include "event_block.h"
#include "short_lived.h"
#include "stack_table.h"
#include "warnings.h"
#include "zone_packer.h"

#define ENCODER_RECORDS_PER_BLOCK (256u << 10) /* in bytes, of definitions or warnings */
#define ENCODER_EVENT_MEMORY (8u << 20)        /* for the unfinished event blocks together */
#define ENCODER_LARGE_BLOCK_STEPS 1024

struct lp_encoder {
    lp_block_sink *sink;
    void *context;
    lp_packer packer;
    lp_zone_packer *zones;
    lp_short_zones *short_zones; /* or null */
    bool has_many_sites;         /* in the last large block, so that counting would not pay */

    lp_catalog catalog;
    lapse_id last_sent_id;
    lp_short_lived short_lived;
    uint32_t sent_short_lived_ids;
    uint32_t lasting_threads_left;
    lp_map redefined; /* the ids that were told and have changed since */
    lp_stack_table stacks;
    lp_stack_progress sent_stacks;
    lp_warning_table warnings;
    uint64_t *sent_counts; /* of each warning */
    size_t sent_counts_capacity;
    bool has_unsent_warnings;

    /* A stream is a track's events of one family. It has a packer only between two flushes. */
    lp_event_packer **streams;
    size_t stream_count, streams_capacity, stream_memory;
    lp_map stream_places; /* encoder_stream_key to one more than the index */
    lp_map last_times;    /* of the streams that had a packer before */
    lp_event_packer *recent_stream;

    /* What was lost for want of memory, until a gap event has said so. */
    lapse_event loss;
};

lp_encoder *lp_encoder_create(lp_block_sink *sink, void *context) {
    lp_encoder *encoder = (lp_encoder *)lp_calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->sink = sink;
    encoder->context = context;
    encoder->lasting_threads_left = UINT32_MAX;
    lp_stack_table_init(&encoder->stacks);
    encoder->zones = lp_zone_packer_create();
    if (!encoder->zones) {
        lp_free(encoder);
        return NULL;
    }
    return encoder;
}

static void encoder_free_streams(lp_encoder *encoder) {
    for (size_t i = 0; i < encoder->stream_count; i++) {
        lp_event_packer_free(encoder->streams[i]);
        lp_free(encoder->streams[i]);
    }
    encoder->stream_count = encoder->stream_memory = 0;
    encoder->recent_stream = NULL;
    lp_map_free(&encoder->stream_places);
}

void lp_encoder_destroy(lp_encoder *encoder) {
    if (!encoder)
        return;
    encoder_free_streams(encoder);
    lp_free((void *)encoder->streams);
    lp_map_free(&encoder->last_times);
    lp_warning_table_free(&encoder->warnings);
    lp_free(encoder->sent_counts);
    lp_map_free(&encoder->redefined);
    lp_stack_table_free(&encoder->stacks);
    lp_catalog_free(&encoder->catalog);
    lp_short_lived_free(&encoder->short_lived);
    lp_zone_packer_destroy(encoder->zones);
    lp_packer_free(&encoder->packer);
    lp_free(encoder);
}

/* Describes the block that the packer holds. */
static lp_block encoder_block(const lp_encoder *encoder, const lp_block_header *header,
                              lp_block_role role) {
    lp_block block;
    memset(&block, 0, sizeof block);
    block.bytes = encoder->packer.block.bytes;
    block.size = encoder->packer.block.size;
    block.role = role;
    block.first_time = header->first_time;
    block.last_time = header->last_time;
    return block;
}

static void encoder_count_loss(lp_encoder *encoder, lapse_id track, int64_t time, uint64_t zones,
                               uint64_t events) {
    encoder->loss.type = LAPSE_EVENT_GAP;
    encoder->loss.track = track;
    encoder->loss.time = time;
    encoder->loss.number += zones;
    encoder->loss.size += events;
}

/* Definitions and warnings, on their way into as many blocks as they take. */
typedef struct encoder_records {
    lp_encoder *encoder;
    lp_block_type type;
    lp_block_sink *sink;
    void *context;
    bool failed;
} encoder_records;

static encoder_records encoder_begin_records(lp_encoder *encoder, lp_block_type type,
                                             lp_block_sink *sink, void *context) {
    encoder_records records = {encoder, type, sink, context, false};
    lp_pack_begin(&encoder->packer);
    return records;
}

static void encoder_send_metadata(encoder_records *records) {
    lp_packer *packer = &records->encoder->packer;
    lp_block_header header;
    memset(&header, 0, sizeof header);
    header.type = (uint8_t)records->type;
    if (lp_pack_finish(packer, &header)) {
        lp_block block = encoder_block(records->encoder, &header, LP_BLOCK_METADATA);
        records->sink(records->context, &block);
    } else {
        records->failed = true;
    }
    lp_pack_begin(packer);
}

/* Sends the records gathered if there are more than `bytes` of them. False if any were lost. */
static bool encoder_send_records(encoder_records *records, size_t bytes) {
    lp_packer *packer = &records->encoder->packer;
    if (packer->column.size > bytes || packer->column.failed) {
        lp_pack_column(packer, LP_SECTION_RECORDS);
        encoder_send_metadata(records);
    }
    return !records->failed;
}

/* Moves `*told` on as far as they went out. False if any were lost. */
static bool encoder_send_stacks(encoder_records *records, lp_stack_progress *told) {
    lp_encoder *encoder = records->encoder;
    while (!records->failed && lp_stack_table_has_more(&encoder->stacks, told)) {
        lp_stack_progress progress = *told;
        lp_stack_table_pack(&encoder->stacks, &progress, &encoder->packer);
        encoder_send_metadata(records);
        if (!records->failed)
            *told = progress;
    }
    return !records->failed;
}

static void encoder_put_definition(encoder_records *records, lapse_id id) {
    lp_encoder *encoder = records->encoder;
    const lapse_definition *definition = lp_encoder_definition(encoder, id);
    if (definition)
        lp_put_definition(&encoder->packer.column, definition);
    encoder_send_records(records, ENCODER_RECORDS_PER_BLOCK);
}

static void encoder_put_short_lived(encoder_records *records, uint32_t skipped_ids) {
    const lp_short_lived *short_lived = &records->encoder->short_lived;
    for (size_t i = lp_short_lived_place(short_lived, LP_FIRST_SHORT_LIVED_ID + skipped_ids);
         i < short_lived->count; i++)
        encoder_put_definition(records, short_lived->tracks[i].definition.id);
}

static void encoder_put_warning(encoder_records *records, size_t index) {
    lp_put_warning(&records->encoder->packer.column, records->encoder->warnings.items[index]);
    encoder_send_records(records, ENCODER_RECORDS_PER_BLOCK);
}

/* False if memory ran out; they are then still pending, and nothing that needs them may go. */
static bool encoder_emit_definitions(lp_encoder *encoder) {
    if (encoder->last_sent_id == encoder->catalog.last_id && encoder->redefined.count == 0 &&
        encoder->sent_short_lived_ids == encoder->short_lived.ids_given &&
        !lp_stack_table_has_more(&encoder->stacks, &encoder->sent_stacks))
        return true;
    encoder_records records =
        encoder_begin_records(encoder, LP_TYPE_DEFINITIONS, encoder->sink, encoder->context);
    for (lapse_id id = encoder->last_sent_id + 1; id <= encoder->catalog.last_id; id++)
        encoder_put_definition(&records, id);
    encoder_put_short_lived(&records, encoder->sent_short_lived_ids);
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&encoder->redefined, &position));)
        encoder_put_definition(&records, (lapse_id)entry->key);
    if (!encoder_send_records(&records, 0))
        return false;
    encoder->last_sent_id = encoder->catalog.last_id;
    encoder->sent_short_lived_ids = encoder->short_lived.ids_given;
    lp_map_free(&encoder->redefined);
    return encoder_send_stacks(&records, &encoder->sent_stacks);
}

static void encoder_emit_warnings(lp_encoder *encoder) {
    if (!encoder->has_unsent_warnings)
        return;
    encoder_records records =
        encoder_begin_records(encoder, LP_TYPE_WARNINGS, encoder->sink, encoder->context);
    for (size_t i = 0; i < encoder->warnings.count; i++)
        if (encoder->warnings.items[i]->count != encoder->sent_counts[i])
            encoder_put_warning(&records, i);
    if (!encoder_send_records(&records, 0))
        return;
    for (size_t i = 0; i < encoder->warnings.count; i++)
        encoder->sent_counts[i] = encoder->warnings.items[i]->count;
    encoder->has_unsent_warnings = false;
}

void lp_encoder_restate(lp_encoder *encoder, lp_block_sink *sink, void *context) {
    encoder_records records = encoder_begin_records(encoder, LP_TYPE_DEFINITIONS, sink, context);
    for (lapse_id id = 1; id <= encoder->catalog.last_id; id++)
        encoder_put_definition(&records, id);
    encoder_put_short_lived(&records, 0);
    encoder_send_records(&records, 0);
    lp_stack_progress told = {0, 0, 0};
    encoder_send_stacks(&records, &told);
    records.type = LP_TYPE_WARNINGS;
    for (size_t i = 0; i < encoder->warnings.count; i++)
        encoder_put_warning(&records, i);
    encoder_send_records(&records, 0);
}

lapse_id lp_encoder_define(lp_encoder *encoder, const lapse_definition *definition) {
    bool is_thread = definition->kind == LAPSE_DEFINES_THREAD;
    if (is_thread ? !encoder->lasting_threads_left
                  : definition->kind == LAPSE_DEFINES_LANE &&
                        definition->parent >= LP_FIRST_SHORT_LIVED_ID)
        return lp_short_lived_add(&encoder->short_lived, definition);
    if (encoder->catalog.last_id + 1 == LP_FIRST_SHORT_LIVED_ID ||
        !lp_zone_packer_allow(encoder->zones, encoder->catalog.last_id + 1))
        return 0;
    encoder->lasting_threads_left -= is_thread;
    return lp_catalog_add(&encoder->catalog, definition);
}

void lp_encoder_redefine(lp_encoder *encoder, const lapse_definition *definition) {
    lapse_id id = definition->id;
    if (id < LP_FIRST_SHORT_LIVED_ID
            ? lp_catalog_replace(&encoder->catalog, definition) && id <= encoder->last_sent_id
            : lp_short_lived_replace(&encoder->short_lived, definition) &&
                  id - LP_FIRST_SHORT_LIVED_ID < encoder->sent_short_lived_ids)
        lp_map_insert(&encoder->redefined, id);
}

const lapse_definition *lp_encoder_definition(const lp_encoder *encoder, lapse_id id) {
    if (id < LP_FIRST_SHORT_LIVED_ID)
        return lp_catalog_get(&encoder->catalog, id);
    const lp_short_lived_track *track = lp_short_lived_find(&encoder->short_lived, id);
    return track ? &track->definition : NULL;
}

const lapse_definition *lp_encoder_definition_after(const lp_encoder *encoder, lapse_id id) {
    if (id < encoder->catalog.last_id)
        return lp_catalog_get(&encoder->catalog, id + 1);
    size_t place = lp_short_lived_place(&encoder->short_lived, id + 1);
    return place < encoder->short_lived.count ? &encoder->short_lived.tracks[place].definition
                                              : NULL;
}

void lp_encoder_let_threads_pass(lp_encoder *encoder, uint32_t lasting) {
    encoder->lasting_threads_left = lasting;
}

lapse_location_id lp_encoder_location(lp_encoder *encoder, lapse_id module, uint64_t address) {
    return lp_stack_table_location(&encoder->stacks, module, address);
}

lapse_stack_id lp_encoder_stack(lp_encoder *encoder, const lapse_location_id *locations,
                                size_t count) {
    if (lp_stack_table_is_full(&encoder->stacks)) {
        if (encoder->stacks.stacks_before > INT32_MAX || !encoder_emit_definitions(encoder))
            return 0;
        lp_stack_table_start_generation(&encoder->stacks);
    }
    return lp_stack_table_stack(&encoder->stacks, locations, count);
}

bool lp_encoder_stack_is_fresh(const lp_encoder *encoder, lapse_stack_id stack) {
    return stack > encoder->stacks.stacks_before;
}

void lp_encoder_symbols(lp_encoder *encoder, lapse_location_id location,
                        const lp_symbol_list *list) {
    lp_stack_table_symbols(&encoder->stacks, location, list);
}

lapse_location_id lp_encoder_named_location(lp_encoder *encoder, lapse_id module,
                                            const lp_symbol_record *symbol) {
    const uint64_t lines = (uint64_t)(uint32_t)symbol->function_line << 32 | (uint32_t)symbol->line,
                   hash = lp_hash_string(lp_hash_string(lines, symbol->file), symbol->function);
    const lapse_location_id location =
        lp_encoder_location(encoder, module, hash >> 3 | (uint64_t)1 << 62);
    lp_symbol_list list;
    list.count = 1;
    list.symbols[0] = *symbol;
    if (location && *symbol->function)
        lp_encoder_symbols(encoder, location, &list);
    return location;
}

void lp_encoder_warn(lp_encoder *encoder, const char *kind, const char *text, uint64_t count) {
    size_t next = encoder->warnings.count;
    if (count == 0 || !LP_RESERVE(encoder->sent_counts, encoder->sent_counts_capacity, next + 1))
        return;
    encoder->sent_counts[next] = 0;
    lapse_warning *warning = lp_warnings_entry(&encoder->warnings, kind, text);
    if (warning) {
        warning->count += count;
        encoder->has_unsent_warnings = true;
    }
}

static uint64_t encoder_stream_key(lapse_id track, unsigned family) {
    return (uint64_t)track << 16 | family;
}

static void encoder_send_events(lp_encoder *encoder, lp_event_packer *stream) {
    if (stream->size == 0)
        return;
    uint64_t count = lp_block_stats_total(&stream->block_stats);
    bool told = encoder_emit_definitions(encoder);
    if (lp_pack_events(stream, &encoder->packer) && told) {
        lp_block block = encoder_block(encoder, &stream->header, LP_BLOCK_DATA);
        block.event_count = count;
        encoder->sink(encoder->context, &block);
    } else {
        if (stream->header.family == LAPSE_FAMILY_STATE)
            count -= stream->block_stats.counts[LAPSE_EVENT_GAP % LP_TYPES_IN_FAMILY];
        encoder_count_loss(encoder, stream->header.track, stream->header.last_time,
                           stream->block_stats.lost_zones, stream->block_stats.lost_events + count);
    }
    lp_event_packer_clear(stream);
}

static void encoder_flush_events(lp_encoder *encoder) {
    for (size_t i = 0; i < encoder->stream_count; i++) {
        lp_event_packer *stream = encoder->streams[i];
        encoder_send_events(encoder, stream);
        uint64_t *last_time = lp_map_find(
            &encoder->last_times, encoder_stream_key(stream->header.track, stream->header.family));
        if (last_time)
            *last_time = (uint64_t)stream->header.last_time;
    }
    encoder_free_streams(encoder);
}

static lp_event_packer *encoder_open_stream(lp_encoder *encoder, lapse_id track, uint16_t family) {
    uint64_t key = encoder_stream_key(track, family);
    uint64_t *place = lp_map_insert(&encoder->stream_places, key);
    if (!place || *place)
        return place ? encoder->streams[*place - 1] : NULL;
    bool is_first = !lp_map_find(&encoder->last_times, key);
    uint64_t *last_time = lp_map_insert(&encoder->last_times, key);
    if (last_time && is_first)
        *last_time = (uint64_t)-LP_MAX_TIME;
    if (!last_time ||
        !LP_RESERVE(encoder->streams, encoder->streams_capacity, encoder->stream_count + 1))
        return NULL;
    lp_event_packer *stream = (lp_event_packer *)lp_calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    stream->header.track = track;
    stream->header.family = family;
    stream->header.last_time = (int64_t)*last_time;
    encoder->streams[encoder->stream_count++] = stream;
    encoder->stream_memory += lp_event_packer_memory(stream);
    *place = encoder->stream_count;
    return stream;
}

void lp_encoder_event(lp_encoder *encoder, const lapse_event *event) {
    uint16_t family = (uint16_t)((unsigned)event->type / LP_TYPES_IN_FAMILY);
    if (event->track == 0 || family == LP_FAMILY_ZONES)
        return;
    if (LP_RARELY(event->type == LAPSE_EVENT_EXIT))
        lp_short_lived_note_end(&encoder->short_lived, event->track, event->time);
    lp_event_packer *stream = encoder->recent_stream;
    if (!stream || stream->header.track != event->track || stream->header.family != family)
        stream = encoder->recent_stream = encoder_open_stream(encoder, event->track, family);
    if (!stream) {
        bool is_gap = event->type == LAPSE_EVENT_GAP;
        encoder_count_loss(encoder, event->track, event->time, is_gap ? event->number : 0,
                           is_gap ? event->size : 1);
        return;
    }
    int64_t time = LP_MIN(event->time, LP_MAX_TIME);
    encoder->stream_memory -= lp_event_packer_memory(stream);
    lp_event_packer_add(stream, event, LP_MAX(time, stream->header.last_time));
    if (stream->size >= LP_EVENT_BLOCK_TARGET)
        encoder_send_events(encoder, stream);
    encoder->stream_memory += lp_event_packer_memory(stream);
    if (encoder->stream_memory > ENCODER_EVENT_MEMORY)
        encoder_flush_events(encoder);
}

void lp_encoder_mark_time(lp_encoder *encoder, int64_t time, lp_block_sink *sink, void *context) {
    uint8_t bytes[LP_BLOCK_HEADER_SIZE];
    lp_write_time_mark(bytes, time);
    lp_block block = {bytes, sizeof bytes, LP_BLOCK_TIME_MARK, time, time, 0, 0,
                      NULL,  false,        {NULL, 0, false}};
    (sink ? sink : encoder->sink)(sink ? context : encoder->context, &block);
}

void lp_encoder_flush(lp_encoder *encoder) {
    encoder_emit_definitions(encoder);
    encoder_flush_events(encoder);
    if (encoder->loss.number || encoder->loss.size) {
        lapse_event gap = encoder->loss;
        memset(&encoder->loss, 0, sizeof encoder->loss);
        lp_encoder_event(encoder, &gap);
        encoder_flush_events(encoder);
    }
    encoder_emit_warnings(encoder);
}

void lp_encoder_forget_order(lp_encoder *encoder, lapse_id track) {
    for (unsigned family = LAPSE_FAMILY_STATE; family <= LP_LAST_FAMILY; family++)
        lp_map_remove(&encoder->last_times, encoder_stream_key(track, family));
}

static void encoder_forget_times(void *encoder, lapse_id track) {
    lp_encoder_forget_order((lp_encoder *)encoder, track);
}

void lp_encoder_forget_threads(lp_encoder *encoder, int64_t time) {
    if (!encoder->short_lived.ended_count || encoder->short_lived.first_end >= time)
        return;
    lp_encoder_flush(encoder);
    lp_short_lived_forget(&encoder->short_lived, time, encoder_forget_times, encoder);
}

void lp_encoder_count_short_zones(lp_encoder *encoder, lp_short_zones *short_zones) {
    encoder->short_zones = short_zones;
}

bool lp_encoder_send_definitions(lp_encoder *encoder, lapse_id *last_site) {
    *last_site = encoder->catalog.last_id;
    return encoder_emit_definitions(encoder);
}

void lp_encoder_lose_zones(lp_encoder *encoder, const lp_steps *steps) {
    uint64_t lost = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        lost += steps->steps[i] >= LP_STEP_END && steps->steps[i] != LP_STEP_RETRACT;
    if (lost)
        encoder_count_loss(encoder, steps->track, steps->times[steps->count - 1], lost, 0);
}

static void encoder_send_zones(lp_encoder *encoder, const lp_steps *steps, lp_open_zones *open,
                               lp_block_sink *sink, void *context) {
    bool told = encoder_emit_definitions(encoder);
    const bool is_large = steps->count >= ENCODER_LARGE_BLOCK_STEPS;
    lp_short_zones *counted =
        is_large && !sink && !encoder->has_many_sites ? encoder->short_zones : NULL;
    const lp_zone_block *decoded =
        lp_pack_zones(encoder->zones, &encoder->packer, steps, open, counted);
    if (decoded && told) {
        lp_block block = encoder_block(encoder, &decoded->header, LP_BLOCK_DATA);
        block.zone_count = decoded->block_stats.counts[LP_COUNT_FINISHED];
        block.decoded = decoded;
        block.is_summed_apart = counted != NULL;
        if (is_large)
            encoder->has_many_sites = decoded->code_count > LP_MOST_COUNTED_SITES;
        (sink ? sink : encoder->sink)(sink ? context : encoder->context, &block);
    } else {
        if (counted)
            counted->failed = true;
        lp_encoder_lose_zones(encoder, steps);
    }
}

void lp_encoder_zones(lp_encoder *encoder, const lp_steps *steps, lp_open_zones *open,
                      lp_block_sink *sink, void *context) {
    if (steps->count == 0 && steps->discard_count == 0 && open->depth == 0)
        return;
    lp_steps part = *steps;
    for (uint32_t left = steps->discard_count;; part.discards += part.discard_count) {
        part.discard_count =
            LP_MIN(left, LP_MAX_DISCARD_ROWS - LP_MAX_STEPS); /* the packer adds some */
        encoder_send_zones(encoder, &part, open, sink, context);
        left -= part.discard_count;
        if (left == 0)
            return;
        part.count = part.note_count = 0;
    }
}
