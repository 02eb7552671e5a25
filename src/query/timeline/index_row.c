#include "query/timeline/index_row.h"

#include "common/containers.h"

#include <math.h>
#include <stdlib.h>

#define CHUNK_ITEMS 128
#define FAN_OUT 16
#define ITEM_WORDS 8
#define MAX_PACKED_ITEM (1 + ITEM_WORDS * LP_MAX_VARINT)

_Static_assert(sizeof(lp_item) == ITEM_WORDS * sizeof(uint64_t), "an item is packed as words");

/* What a node sums up lies in the spill: a chunk of items, or above those FAN_OUT nodes. */
typedef struct node {
    lp_run run;
    uint64_t offset, size;
} node;

/* The nodes of one height that have no parent yet. */
typedef struct lp_index_row_level {
    node *nodes;
    size_t count, capacity;
} level;

double lp_point_value(const lp_item *item) {
    double last = item->high;
    if (item->flags & LAPSE_VALUE_IS_ARRAY)
        memcpy(&last, &item->detail, sizeof last);
    return last;
}

void lp_run_merge(lp_run *into, const lp_run *later) {
    if (!into->count) {
        *into = *later;
        return;
    }
    into->count += later->count;
    into->begin = LP_MIN(into->begin, later->begin);
    into->end = LP_MAX(into->end, later->end);
    into->min_key = LP_MIN(into->min_key, later->min_key);
    into->max_key = LP_MAX(into->max_key, later->max_key);
    if (later->low < into->low || isnan(into->low))
        into->low = later->low;
    if (later->peak.high > into->peak.high || isnan(into->peak.high))
        into->peak = later->peak;
    into->last = later->last;
}

/* A byte that says which words differ from those of the item before, and then the differences. */
static void pack_item(lp_buffer *out, const lp_item *item, uint64_t *previous) {
    uint8_t *start = lp_buffer_room(out, MAX_PACKED_ITEM);
    if (!start)
        return;
    uint64_t words[ITEM_WORDS];
    memcpy(words, item, sizeof words);
    uint8_t *at = start + 1;
    *start = 0;
    for (unsigned i = 0; i < ITEM_WORDS; i++) {
        if (words[i] == previous[i])
            continue;
        *start |= (uint8_t)(1u << i);
        at = lp_write_varint(at, lp_zigzag((int64_t)(words[i] - previous[i])));
        previous[i] = words[i];
    }
    out->size += (size_t)(at - start);
}

static lp_item unpack_item(lp_input *input, uint64_t *words) {
    lp_input changed = lp_get_bytes(input, 1);
    for (unsigned i = 0; i < ITEM_WORDS && changed.left; i++)
        if (*changed.at >> i & 1)
            words[i] += (uint64_t)lp_get_signed(input);
    lp_item item;
    memcpy(&item, words, sizeof item);
    return item;
}

static bool add_node(lp_index_row *index_row, lp_spill *spill, node added) {
    for (size_t height = 0;; height++) {
        if (height == index_row->level_count &&
            !LP_APPEND(index_row->levels, index_row->level_count, index_row->level_capacity))
            return false;
        level *at = &index_row->levels[height];
        if (!LP_RESERVE(at->nodes, at->capacity, at->count + 1))
            return false;
        at->nodes[at->count++] = added;
        if (at->count < FAN_OUT)
            return true;
        added = (node){.offset = lp_spill_size(spill), .size = FAN_OUT * sizeof(node)};
        for (size_t i = 0; i < FAN_OUT; i++)
            lp_run_merge(&added.run, &at->nodes[i].run);
        at->count = 0;
        lp_put_bytes(&spill->recent, at->nodes, added.size);
        if (!lp_spill_settle(spill))
            return false;
    }
}

static bool seal_chunk(lp_index_row *index_row, lp_spill *spill) {
    node chunk = {.offset = lp_spill_size(spill)};
    uint64_t previous[ITEM_WORDS] = {0};
    for (size_t i = 0; i < CHUNK_ITEMS; i++) {
        lp_run single = lp_run_of(&index_row->recent[i]);
        lp_run_merge(&chunk.run, &single);
        pack_item(&spill->recent, &index_row->recent[i], previous);
    }
    chunk.size = lp_spill_size(spill) - chunk.offset;
    index_row->recent_count = 0;
    return lp_spill_settle(spill) && add_node(index_row, spill, chunk);
}

bool lp_index_row_append(lp_index_row *index_row, lp_spill *spill, const lp_item *item) {
    if (!LP_RESERVE(index_row->recent, index_row->recent_capacity, index_row->recent_count + 1))
        return false;
    index_row->recent[index_row->recent_count++] = *item;
    return index_row->recent_count < CHUNK_ITEMS || seal_chunk(index_row, spill);
}

void lp_index_row_free(lp_index_row *index_row) {
    for (size_t i = 0; i < index_row->level_count; i++)
        free(index_row->levels[i].nodes);
    free(index_row->levels);
    free(index_row->recent);
    *index_row = (lp_index_row){0};
}

typedef struct row_walk {
    const lp_spill *spill;
    lp_run_visitor *visit;
    void *context;
} row_walk;

static void visit_item(const row_walk *walking, const lp_item *item) {
    lp_run single = lp_run_of(item);
    walking->visit(walking->context, &single);
}

static bool walk_chunk(const row_walk *walking, const node *chunk) {
    uint8_t bytes[CHUNK_ITEMS * MAX_PACKED_ITEM];
    if (!lp_spill_read(walking->spill, chunk->offset, bytes, chunk->size))
        return false;
    lp_input input = lp_input_of(bytes, chunk->size);
    uint64_t words[ITEM_WORDS] = {0};
    while (input.left) {
        lp_item item = unpack_item(&input, words);
        visit_item(walking, &item);
    }
    return true;
}

static bool walk_nodes(const row_walk *walking, size_t height, const node *nodes, size_t count) {
    node children[FAN_OUT];
    for (const node *at = nodes; at < nodes + count; at++) {
        if (!walking->visit(walking->context, &at->run))
            continue;
        if (height ? !lp_spill_read(walking->spill, at->offset, children, sizeof children) ||
                         !walk_nodes(walking, height - 1, children, FAN_OUT)
                   : !walk_chunk(walking, at))
            return false;
    }
    return true;
}

bool lp_index_row_walk(const lp_index_row *index_row, const lp_spill *spill, lp_run_visitor *visit,
                       void *context) {
    row_walk walking = {spill, visit, context};
    for (size_t height = index_row->level_count; height-- > 0;)
        if (!walk_nodes(&walking, height, index_row->levels[height].nodes,
                        index_row->levels[height].count))
            return false;
    for (size_t i = 0; i < index_row->recent_count; i++)
        visit_item(&walking, &index_row->recent[i]);
    return true;
}
