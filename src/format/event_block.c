#include "event_block.h"

#include "../base/cut_text.h"
#include "families.h"

/* An event starts with a varint of its type within the family and these bits. */
#define EVENT_NUMBER_IS_STEP 0x10u
#define EVENT_NUMBER_IS_FLIP 0x20u
#define EVENT_HAS_SUBJECT 0x40u
#define EVENT_HAS_FLAGS 0x80u
#define EVENT_HAS_ZONE_SITE 0x100u
#define EVENT_HAS_DURATION 0x200u
#define EVENT_HAS_SIZE 0x400u
#define EVENT_HAS_TEXT 0x800u
#define EVENT_HAS_CORE 0x1000u
#define EVENT_HAS_STACK 0x2000u

static const lp_section event_sections[LP_EVENT_COLUMNS] = {
    LP_SECTION_EVENTS, LP_SECTION_EVENT_TIMES, LP_SECTION_EVENT_NUMBERS, LP_SECTION_TEXTS,
    LP_SECTION_EVENT_STACKS};

bool lp_event_type_is_known(uint32_t type) {
    const lp_family_format *family = lp_family_numbered(type / LP_TYPES_IN_FAMILY);
    return family && type <= family->last_type;
}

/* Round doubles differ in their highest bytes, which this brings to where a varint is short. */
static uint64_t event_reverse_bytes(uint64_t value) {
    value = (value & 0x00ff00ff00ff00ffu) << 8 | (value >> 8 & 0x00ff00ff00ff00ffu);
    value = (value & 0x0000ffff0000ffffu) << 16 | (value >> 16 & 0x0000ffff0000ffffu);
    return value << 32 | value >> 32;
}

static unsigned event_put_number(lp_event_packer *events, const lapse_event *event) {
    uint64_t *expected = &events->expected.numbers[event->subject % LP_NUMBER_SLOTS];
    if (event->number == *expected)
        return 0;
    uint64_t step = lp_zigzag((int64_t)(event->number - *expected));
    uint64_t flip = event_reverse_bytes(event->number ^ *expected);
    *expected = event->number;
    lp_put_varint(&events->columns[LP_COLUMN_NUMBERS], LP_MIN(step, flip));
    return step <= flip ? EVENT_NUMBER_IS_STEP : EVENT_NUMBER_IS_FLIP;
}

static size_t event_put_text(lp_buffer *texts, const lapse_event *event) {
    /* A mark after the elements of an array would read as more of them. */
    bool is_array = event->type == LAPSE_EVENT_VALUE && (event->flags & LAPSE_VALUE_IS_ARRAY);
    size_t size = is_array ? LP_MIN(event->text.size, LAPSE_MAX_TEXT) : event->text.size;
    return lp_put_text(texts, event->text.bytes, size, LAPSE_MAX_TEXT);
}

void lp_event_packer_add(lp_event_packer *events, const lapse_event *event, int64_t time) {
    const bool wants_dense = LAPSE_FAMILY_OF(event->type) == LAPSE_FAMILY_MEMORY &&
                             (event->flags & LAPSE_MEMORY_IS_AUTOMATIC);
    if (events->size == 0) {
        events->header.first_time = events->expected.time = time;
        events->dense = wants_dense ? lp_dense_block_create(time) : NULL;
    }
    if (events->dense) {
        events->header.last_time = time;
        events->block_stats.counts[event->type % LP_TYPES_IN_FAMILY]++;
        events->size = lp_dense_block_add(events->dense, event, time) ? 1 : LP_EVENT_BLOCK_TARGET;
        return;
    }
    lp_put_varint(&events->columns[LP_COLUMN_TIMES], (uint64_t)(time - events->expected.time));
    events->header.last_time = events->expected.time = time;

    unsigned type = (unsigned)event->type % LP_TYPES_IN_FAMILY;
    unsigned bits = type | event_put_number(events, event);
    bits |= event->subject != events->expected.by_type[type].subject ? EVENT_HAS_SUBJECT : 0;
    bits |= event->flags != events->expected.by_type[type].flags ? EVENT_HAS_FLAGS : 0;
    bits |= event->zone_site != events->expected.by_type[type].zone_site ? EVENT_HAS_ZONE_SITE : 0;
    bits |= event->duration ? EVENT_HAS_DURATION : 0;
    bits |= event->size ? EVENT_HAS_SIZE : 0;
    bits |= event->text.size ? EVENT_HAS_TEXT : 0;
    bits |= event->core != events->expected.core ? EVENT_HAS_CORE : 0;
    bits |= event->stack != events->expected.by_type[type].stack ? EVENT_HAS_STACK : 0;

    lp_buffer *column = &events->columns[LP_COLUMN_EVENTS];
    lp_put_varint(column, bits);
    if (bits & EVENT_HAS_SUBJECT)
        lp_put_varint(column, events->expected.by_type[type].subject = event->subject);
    if (bits & EVENT_HAS_FLAGS)
        lp_put_varint(column, events->expected.by_type[type].flags = event->flags);
    if (bits & EVENT_HAS_ZONE_SITE)
        lp_put_varint(column, events->expected.by_type[type].zone_site = event->zone_site);
    if (bits & EVENT_HAS_DURATION)
        lp_put_signed(column, event->duration);
    if (bits & EVENT_HAS_SIZE)
        lp_put_varint(column, event->size);
    if (bits & EVENT_HAS_TEXT)
        lp_put_varint(column, event_put_text(&events->columns[LP_COLUMN_TEXTS], event));
    if (bits & EVENT_HAS_CORE)
        lp_put_varint(column, events->expected.core = event->core);
    if (bits & EVENT_HAS_STACK)
        lp_put_varint(&events->columns[LP_COLUMN_STACKS],
                      events->expected.by_type[type].stack = event->stack);

    events->block_stats.counts[type]++;
    if (event->type == LAPSE_EVENT_GAP) {
        events->block_stats.lost_zones += event->number;
        events->block_stats.lost_events += event->size;
    }
    events->size = wants_dense ? LP_EVENT_BLOCK_TARGET : 1;
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        events->size += events->columns[i].size;
}

bool lp_pack_events(lp_event_packer *events, lp_packer *packer) {
    events->header.type = LP_TYPE_EVENTS;
    lp_pack_begin(packer);
    lp_pack_block_stats(packer, &events->header, &events->block_stats);
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        lp_pack_buffer(packer, event_sections[i], &events->columns[i]);
    if (events->dense)
        lp_dense_block_pack(events->dense, packer);
    return lp_pack_finish(packer, &events->header);
}

void lp_event_packer_clear(lp_event_packer *events) {
    events->size = 0;
    lp_dense_block_destroy(events->dense);
    events->dense = NULL;
    memset(&events->block_stats, 0, sizeof events->block_stats);
    memset(&events->expected, 0, sizeof events->expected);
}

size_t lp_event_packer_memory(const lp_event_packer *events) {
    size_t memory = sizeof *events + lp_dense_block_memory(events->dense);
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        memory += events->columns[i].capacity;
    return memory;
}

void lp_event_packer_free(lp_event_packer *events) {
    lp_event_packer_clear(events);
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        lp_buffer_free(&events->columns[i]);
}

void lp_event_unpacker_start(lp_event_unpacker *events, lp_unpacker *unpacker,
                             const uint8_t *bytes) {
    events->header = lp_block_read_header(bytes);
    events->failed = false;
    memset(&events->expected, 0, sizeof events->expected);
    events->expected.time = events->header.first_time;
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++) {
        events->inputs[i] = lp_unpack_section(unpacker, bytes, event_sections[i],
                                              LP_MAX_EVENT_SECTION, &events->columns[i]);
        events->failed |= events->inputs[i].failed;
    }
    lp_dense_block_destroy(events->dense);
    events->dense = NULL;
    if (events->header.family != LAPSE_FAMILY_MEMORY ||
        !lp_has_section(bytes, LP_SECTION_DENSE_CODES))
        return;
    events->dense = lp_dense_block_create(events->header.first_time);
    if (events->dense)
        lp_dense_block_unpack(events->dense, unpacker, bytes);
    events->failed |= !events->dense || lp_dense_block_has_failed(events->dense);
}

static bool event_get_dense(lp_event_unpacker *events, lapse_event *event) {
    memset(event, 0, sizeof *event);
    event->track = events->header.track;
    event->text.bytes = "";
    while (lp_dense_block_next(events->dense, events->header.last_time, event))
        if (lp_event_type_is_known(event->type))
            return true;
    events->failed |= lp_dense_block_has_failed(events->dense);
    return false;
}

/* Reads everything but the type, which it returns. */
static uint32_t event_get(lp_event_unpacker *events, lapse_event *event) {
    lp_event_expectation *expected = &events->expected;
    lp_input *input = &events->inputs[LP_COLUMN_EVENTS];
    uint64_t bits = lp_get_varint(input);
    uint32_t type = (uint32_t)(bits % LP_TYPES_IN_FAMILY);
    if (bits & EVENT_HAS_SUBJECT)
        expected->by_type[type].subject = lp_get_u32(input);
    if (bits & EVENT_HAS_FLAGS)
        expected->by_type[type].flags = lp_get_u32(input);
    if (bits & EVENT_HAS_ZONE_SITE)
        expected->by_type[type].zone_site = lp_get_u32(input);
    event->subject = expected->by_type[type].subject;
    event->flags = expected->by_type[type].flags;
    event->zone_site = expected->by_type[type].zone_site;
    event->duration = bits & EVENT_HAS_DURATION ? lp_get_signed(input) : 0;
    event->size = bits & EVENT_HAS_SIZE ? lp_get_varint(input) : 0;
    event->text.bytes = "";
    event->text.size = 0;
    if (bits & EVENT_HAS_TEXT) {
        lp_input text = lp_get_bytes(&events->inputs[LP_COLUMN_TEXTS], lp_get_varint(input));
        event->text.bytes = text.left ? (const char *)text.at : "";
        event->text.size = text.left;
    }
    if (bits & EVENT_HAS_CORE)
        expected->core = lp_get_u32(input);
    if (bits & EVENT_HAS_STACK)
        expected->by_type[type].stack = lp_get_u32(&events->inputs[LP_COLUMN_STACKS]);
    event->core = expected->core;
    event->stack = expected->by_type[type].stack;

    uint64_t *number = &expected->numbers[event->subject % LP_NUMBER_SLOTS];
    if (bits & EVENT_NUMBER_IS_STEP)
        *number += (uint64_t)lp_get_signed(&events->inputs[LP_COLUMN_NUMBERS]);
    else if (bits & EVENT_NUMBER_IS_FLIP)
        *number ^= event_reverse_bytes(lp_get_varint(&events->inputs[LP_COLUMN_NUMBERS]));
    event->number = *number;

    expected->time += (int64_t)lp_get_at_most(
        &events->inputs[LP_COLUMN_TIMES], (uint64_t)(events->header.last_time - expected->time));
    event->time = expected->time;
    event->track = events->header.track;
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        events->failed |= events->inputs[i].failed;
    return (uint32_t)events->header.family * LP_TYPES_IN_FAMILY + type;
}

bool lp_event_unpacker_next(lp_event_unpacker *events, lapse_event *event) {
    if (events->dense)
        return event_get_dense(events, event);
    while (!events->failed && events->inputs[LP_COLUMN_EVENTS].left) {
        uint32_t type = event_get(events, event);
        if (!events->failed && lp_event_type_is_known(type)) {
            event->type = (lapse_event_type)type;
            return true;
        }
    }
    return false;
}

size_t lp_event_unpacker_memory(const lp_event_unpacker *events) {
    size_t memory = lp_dense_block_memory(events->dense);
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        memory += events->columns[i].capacity;
    return memory;
}

void lp_event_unpacker_free(lp_event_unpacker *events) {
    lp_dense_block_destroy(events->dense);
    events->dense = NULL;
    for (unsigned i = 0; i < LP_EVENT_COLUMNS; i++)
        lp_buffer_free(&events->columns[i]);
}
