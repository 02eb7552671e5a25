#include "dense_block.h"

#include "../base/allocation.h"
#include "../base/map.h"

enum {
    DENSE_MOST_EVENTS = 1 << 17,
    DENSE_MOST_BYTES = 4 << 20, /* of a section; an event adds fewer than 32 to each */
    DENSE_CLASSES = 256,
    DENSE_ENDS = 8,
    DENSE_FIELDS = 5,
    /* The ways to give an address. Those below DENSE_NEAR are places in a list. */
    DENSE_NEAR = 32,
    DENSE_AS_EARLIER = DENSE_NEAR,
    DENSE_IN_STEPS,
    DENSE_IN_BYTES,
    DENSE_AT_END,
    DENSE_WAYS = DENSE_AT_END + DENSE_ENDS
};

typedef enum dense_column {
    DENSE_CODES,
    DENSE_SHAPES,
    DENSE_SIZES,
    DENSE_WAY_LIST,
    DENSE_DISTANCES,
    DENSE_ADDRESSES,
    DENSE_TIMES,
    DENSE_COLUMNS
} dense_column;

/* An entry of the dictionary. An allocation's way varies too much to be part of it. */
typedef struct dense_shape {
    uint64_t size;
    uint32_t fields[DENSE_FIELDS]; /* type, way, subject, flags, zone */
    uint32_t stack;
} dense_shape;

/* Events are numbered from 1. Each is on one list at most: that of the allocations, or that of the
 * freed blocks of a size class. */
typedef struct dense_event {
    uint64_t address;
    uint32_t below;
    uint8_t size_class;
    bool allocates;
} dense_event;

struct lp_dense_block {
    lp_buffer columns[DENSE_COLUMNS];
    lp_input inputs[DENSE_COLUMNS];
    bool failed;
    dense_event *events;
    uint32_t count, capacity;
    uint32_t allocated, freed[DENSE_CLASSES], last_far;
    uint64_t ends[DENSE_ENDS], last_stated[2];
    int64_t time;
    uint64_t still_events, next_step; /* at that time: so far, or when unpacking still to come */
    dense_shape last_shape;
    uint32_t last_stack;
    lp_records shapes;    /* when packing */
    lp_buffer shape_list; /* when unpacking */
    uint32_t *latest;     /* when packing: an event for each hash of an address; `capacity` long */
};

lp_dense_block *lp_dense_block_create(int64_t first_time) {
    lp_dense_block *block = (lp_dense_block *)lp_calloc(1, sizeof *block);
    if (block) {
        block->time = first_time;
        block->shapes = LP_RECORDS_OF(dense_shape, dense_shape);
    }
    return block;
}

size_t lp_dense_block_memory(const lp_dense_block *block) {
    if (!block)
        return 0;
    size_t memory = sizeof *block + block->capacity * (sizeof(dense_event) + sizeof(uint32_t)) +
                    2 * block->shapes.count * sizeof(dense_shape);
    for (unsigned i = 0; i < DENSE_COLUMNS; i++)
        memory += block->columns[i].capacity;
    return memory;
}

void lp_dense_block_destroy(lp_dense_block *block) {
    if (!block)
        return;
    for (unsigned i = 0; i < DENSE_COLUMNS; i++)
        lp_buffer_free(&block->columns[i]);
    lp_buffer_free(&block->shape_list);
    lp_records_free(&block->shapes);
    lp_free(block->events);
    lp_free(block->latest);
    lp_free(block);
}

static bool dense_make_room(lp_dense_block *block, uint32_t capacity) {
    dense_event *events = (dense_event *)lp_realloc(block->events, capacity * sizeof *events);
    block->failed |= !events;
    if (!events)
        return false;
    memset(events, 0, sizeof *events);
    block->events = events;
    block->capacity = capacity;
    return true;
}

/* In the C library's steps of 16 bytes, with its head of 8. Other allocators differ little. */
static uint64_t dense_steps_of(uint64_t size) {
    return LP_MAX((size + 23) / 16, (uint64_t)2);
}

static uint32_t *dense_list_for(lp_dense_block *block, const lapse_event *event) {
    return event->type == LAPSE_EVENT_ALLOCATE
               ? &block->freed[dense_steps_of(event->size) % DENSE_CLASSES]
               : &block->allocated;
}

/* `earlier` is the event whose address it was given by, or 0. */
static void dense_remember(lp_dense_block *block, const lapse_event *event, uint32_t way,
                           uint32_t earlier) {
    const bool allocates = event->type == LAPSE_EVENT_ALLOCATE;
    const dense_event *origin = &block->events[earlier];
    uint32_t *list = allocates           ? &block->allocated
                     : origin->allocates ? &block->freed[origin->size_class]
                                         : NULL;
    const dense_event now = {event->number, list ? *list : 0,
                             (uint8_t)(dense_steps_of(event->size) % DENSE_CLASSES), allocates};
    block->events[++block->count] = now;
    if (list)
        *list = block->count;
    if (way == DENSE_AS_EARLIER && !allocates)
        block->last_far = earlier;
    if (way == DENSE_IN_STEPS || way == DENSE_IN_BYTES)
        block->last_stated[allocates] = event->number;
    if (way >= DENSE_NEAR && allocates) {
        uint32_t used = LP_MIN(way - DENSE_AT_END, DENSE_ENDS - 1u);
        memmove(block->ends + 1, block->ends, used * sizeof *block->ends);
        block->ends[0] = event->number + 16 * dense_steps_of(event->size);
    }
}

static uint32_t *dense_latest_at(const lp_dense_block *block, uint64_t address) {
    return &block->latest[(address * 0x9e3779b97f4a7c15u >> 40) & (block->capacity - 1)];
}

static bool dense_grow(lp_dense_block *block) {
    if (block->failed || !dense_make_room(block, block->capacity ? 4 * block->capacity : 128))
        return false;
    lp_free(block->latest);
    block->latest = (uint32_t *)lp_calloc(block->capacity, sizeof *block->latest);
    block->failed |= !block->latest;
    for (uint32_t i = 1; block->latest && i <= block->count; i++)
        *dense_latest_at(block, block->events[i].address) = i;
    return !block->failed;
}

/* Returns the way. */
static uint32_t dense_put_address(lp_dense_block *block, const lapse_event *event,
                                  uint32_t *earlier) {
    const bool allocates = event->type == LAPSE_EVENT_ALLOCATE;
    uint32_t *link = dense_list_for(block, event);
    for (uint32_t depth = 0; *link && depth < DENSE_NEAR; depth++) {
        dense_event *other = &block->events[*link];
        if (other->address == event->number) {
            *earlier = *link;
            *link = other->below;
            return depth;
        }
        link = &other->below;
    }
    for (uint32_t i = 0; allocates && i < DENSE_ENDS; i++)
        if (block->ends[i] == event->number)
            return DENSE_AT_END + i;
    uint32_t latest = *dense_latest_at(block, event->number);
    if (latest && block->events[latest].address == event->number) {
        lp_put_signed(&block->columns[DENSE_DISTANCES],
                      (int64_t)(allocates ? block->count : block->last_far) - latest);
        *earlier = latest;
        return DENSE_AS_EARLIER;
    }
    int64_t step = (int64_t)(event->number - block->last_stated[allocates]);
    lp_put_signed(&block->columns[DENSE_ADDRESSES], step % 16 ? step : step / 16);
    return step % 16 ? DENSE_IN_BYTES : DENSE_IN_STEPS;
}

static void dense_put_shape(lp_dense_block *block, const dense_shape *shape) {
    lp_buffer *column = &block->columns[DENSE_SHAPES];
    unsigned changed = shape->stack ? 1u << DENSE_FIELDS : 0;
    for (unsigned i = 0; i < DENSE_FIELDS; i++)
        changed |= (unsigned)(shape->fields[i] != block->last_shape.fields[i]) << i;
    lp_put_varint(column, changed);
    for (unsigned i = 0; i < DENSE_FIELDS; i++)
        if (changed >> i & 1)
            lp_put_varint(column, shape->fields[i]);
    if (shape->stack)
        lp_put_signed(column, (int64_t)shape->stack - block->last_stack);
    lp_put_varint(&block->columns[DENSE_SIZES], shape->size);
    block->last_shape = *shape;
    block->last_stack = shape->stack ? shape->stack : block->last_stack;
}

static void dense_put_time(lp_dense_block *block, int64_t time) {
    if (time != block->time) {
        lp_put_varint(&block->columns[DENSE_TIMES],
                      2 * (uint64_t)(time - block->time) + (block->still_events != 0));
        if (block->still_events)
            lp_put_varint(&block->columns[DENSE_TIMES], block->still_events);
    }
    block->still_events = time == block->time ? block->still_events + 1 : 0;
    block->time = time;
}

bool lp_dense_block_add(lp_dense_block *block, const lapse_event *event, int64_t time) {
    if (block->failed || (block->count + 1 >= block->capacity && !dense_grow(block)))
        return false;
    dense_put_time(block, time);
    const bool allocates = event->type == LAPSE_EVENT_ALLOCATE;
    uint32_t earlier = 0, way = dense_put_address(block, event, &earlier);
    const dense_shape shape = {event->size,
                               {(uint32_t)event->type % 16, allocates ? 0 : way, event->subject,
                                event->flags, event->zone_site},
                               event->stack};
    const size_t known = block->shapes.count;
    const uint32_t number = lp_records_number(&block->shapes, &shape);
    block->failed |= !number;
    if (number > known)
        dense_put_shape(block, &shape);
    lp_put_varint(&block->columns[DENSE_CODES], number > known ? 0 : number);
    if (allocates)
        lp_put_varint(&block->columns[DENSE_WAY_LIST], way);
    dense_remember(block, event, way, earlier);
    *dense_latest_at(block, event->number) = block->count;
    return block->count + 1 < DENSE_MOST_EVENTS;
}

void lp_dense_block_pack(lp_dense_block *block, lp_packer *packer) {
    block->columns[DENSE_CODES].failed |= block->failed;
    for (unsigned i = 0; i < DENSE_COLUMNS; i++)
        lp_pack_buffer(packer, (lp_section)(LP_SECTION_DENSE_CODES + i), &block->columns[i]);
}

static void dense_get_time_step(lp_dense_block *block) {
    lp_input *times = &block->inputs[DENSE_TIMES];
    uint64_t step = times->left ? lp_get_varint(times) : 0;
    block->still_events = !step ? UINT64_MAX : step % 2 ? lp_get_varint(times) : 0;
    block->next_step = step / 2;
}

void lp_dense_block_unpack(lp_dense_block *block, lp_unpacker *unpacker, const uint8_t *bytes) {
    for (unsigned i = 0; i < DENSE_COLUMNS; i++) {
        block->inputs[i] =
            lp_unpack_section(unpacker, bytes, (lp_section)(LP_SECTION_DENSE_CODES + i),
                              DENSE_MOST_BYTES, &block->columns[i]);
        block->failed |= block->inputs[i].failed;
    }
    dense_make_room(
        block, (uint32_t)LP_MIN(block->inputs[DENSE_CODES].left + 1, (size_t)DENSE_MOST_EVENTS));
    dense_get_time_step(block);
}

/* Null on failure. */
static const dense_shape *dense_get_shape(lp_dense_block *block) {
    uint64_t number = lp_get_varint(&block->inputs[DENSE_CODES]);
    if (!number) {
        lp_input *input = &block->inputs[DENSE_SHAPES];
        dense_shape *shape = &block->last_shape;
        const uint64_t changed = lp_get_varint(input);
        for (unsigned i = 0; i < DENSE_FIELDS; i++)
            shape->fields[i] = changed >> i & 1 ? lp_get_u32(input) : shape->fields[i];
        shape->stack =
            changed >> DENSE_FIELDS & 1 ? block->last_stack += (uint32_t)lp_get_signed(input) : 0;
        shape->size = lp_get_varint(&block->inputs[DENSE_SIZES]);
        lp_put_bytes(&block->shape_list, shape, sizeof *shape);
        return block->shape_list.failed ? NULL : shape;
    }
    return number <= block->shape_list.size / sizeof(dense_shape)
               ? (const dense_shape *)(const void *)block->shape_list.bytes + (number - 1)
               : NULL;
}

/* Returns the event that gives it, or 0. */
static uint32_t dense_get_address(lp_dense_block *block, lapse_event *event, uint32_t way) {
    const bool allocates = event->type == LAPSE_EVENT_ALLOCATE;
    uint64_t earlier;
    if (way < DENSE_NEAR) {
        uint32_t *link = dense_list_for(block, event);
        for (; *link && way > 0; way--)
            link = &block->events[*link].below;
        earlier = *link;
        *link = block->events[earlier].below;
    } else if (way == DENSE_AS_EARLIER) {
        earlier = (allocates ? block->count : block->last_far) -
                  (uint64_t)lp_get_signed(&block->inputs[DENSE_DISTANCES]);
    } else {
        block->failed |= way >= DENSE_WAYS;
        event->number = way >= DENSE_AT_END
                            ? block->ends[(way - DENSE_AT_END) % DENSE_ENDS]
                            : block->last_stated[allocates] +
                                  (uint64_t)lp_get_signed(&block->inputs[DENSE_ADDRESSES]) *
                                      (way == DENSE_IN_STEPS ? 16 : 1);
        return 0;
    }
    block->failed |= earlier - 1 >= block->count;
    earlier = block->failed ? 0 : earlier;
    event->number = block->events[earlier].address;
    return (uint32_t)earlier;
}

bool lp_dense_block_next(lp_dense_block *block, int64_t last_time, lapse_event *event) {
    if (block->failed || !block->inputs[DENSE_CODES].left)
        return false;
    const dense_shape *shape = dense_get_shape(block);
    block->failed =
        !shape || block->count + 1 >= block->capacity ||
        (!block->still_events && block->next_step > (uint64_t)(last_time - block->time));
    if (block->failed)
        return false;
    if (block->still_events-- == 0) {
        block->time += (int64_t)block->next_step;
        dense_get_time_step(block);
    }
    event->time = block->time;
    event->type = (lapse_event_type)(LAPSE_FAMILY_MEMORY * 16 + shape->fields[0] % 16);
    event->subject = shape->fields[2];
    event->flags = shape->fields[3];
    event->zone_site = shape->fields[4];
    event->stack = shape->stack;
    event->size = shape->size;
    const uint32_t way = event->type == LAPSE_EVENT_ALLOCATE
                             ? lp_get_u32(&block->inputs[DENSE_WAY_LIST])
                             : shape->fields[1];
    dense_remember(block, event, way, dense_get_address(block, event, way));
    for (unsigned i = 0; i < DENSE_COLUMNS; i++)
        block->failed |= block->inputs[i].failed;
    return !block->failed;
}

bool lp_dense_block_has_failed(const lp_dense_block *block) {
    return block->failed;
}
