/* A change of plain bytes only ever reaches the check of a checksum. So this takes one block apart,
 * changes a field of its header or the unpacked content of a section, and packs and seals it again.
 * The result is a real trace, which `lapse` opens as it is.
 *
 * The index refers to blocks by offset. A block that shrinks is padded to keep it valid; after one
 * that grows, the rest of the file is read without it. */
#include "fuzz.h"

#include "convert/support.h"
#include "format/sections.h"

enum {
    MAX_TAG = 40,
    PADDING_TAG = 127, /* which no reader knows */
    PADDING_FRAME = 3,
    MAX_GROWTH = 64
};

typedef struct mutation {
    uint64_t seed;
    lp_packer packer;
    lp_unpacker unpacker;
    lp_buffer section;
} mutation;

static bool one_in(mutation *state, unsigned chances) {
    return random_below(&state->seed, chances) == 0;
}

/* Near the old number, small, or at an edge. */
static uint64_t other_number(mutation *state, uint64_t old) {
    static const unsigned edges[] = {8, 10, 15, 16, 23, 31, 32, 40, 61, 62, 62, 63, 63};
    uint64_t near = (uint64_t)random_below(&state->seed, 5) - 2;
    switch (random_below(&state->seed, 5)) {
    case 0:
        return old + near;
    case 1:
        return random_below(&state->seed, 40);
    case 2:
        return near;
    default:
        return near +
               ((uint64_t)1 << edges[random_below(&state->seed, sizeof edges / sizeof *edges)]);
    }
}

static int64_t other_time(mutation *state, int64_t old) {
    uint64_t time = other_number(state, (uint64_t)old);
    return lp_clamp_time((int64_t)(one_in(state, 4) ? 0 - time : time));
}

static void change_header(mutation *state, lp_block_header *header) {
    switch (random_below(&state->seed, 6)) {
    case 0:
        header->type =
            (uint8_t)(random_below(&state->seed, 8) + (one_in(state, 2) ? LP_TYPE_NODE : 0));
        break;
    case 1:
        header->family = (uint16_t)other_number(state, header->family);
        break;
    case 2:
        header->track = (lapse_id)other_number(state, header->track);
        break;
    case 3:
        header->first_time = other_time(state, header->first_time);
        header->last_time = LP_MAX(header->first_time, header->last_time);
        break;
    default:
        header->last_time = other_time(state, header->last_time);
        header->first_time = LP_MIN(header->first_time, header->last_time);
    }
}

/* Most sections are lists of varints. */
static void change_section(mutation *state) {
    lp_buffer *section = &state->section;
    REQUIRE(lp_buffer_room(section, MAX_GROWTH));
    if (!section->size || one_in(state, 2)) {
        section->size = LLVMFuzzerMutate(section->bytes, section->size, section->size + MAX_GROWTH);
        return;
    }
    size_t at = random_below(&state->seed, (unsigned)section->size);
    while (at && section->bytes[at - 1] >= 0x80)
        at--;
    lp_input rest = lp_input_of(section->bytes + at, section->size - at);
    uint8_t varint[LP_MAX_VARINT];
    size_t size =
        (size_t)(lp_write_varint(varint, other_number(state, lp_get_varint(&rest))) - varint);
    memmove(section->bytes + at + size, rest.at, rest.left);
    memcpy(section->bytes + at, varint, size);
    section->size = at + size + rest.left;
}

static size_t unpack(mutation *state, const uint8_t *block, unsigned tag) {
    return lp_unpack_section(&state->unpacker, block, (lp_section)tag, 1 << 20, &state->section)
        .left;
}

static unsigned choose_section(mutation *state, const uint8_t *block) {
    unsigned chosen = 1 + random_below(&state->seed, MAX_TAG), seen = 0;
    if (one_in(state, 20))
        return chosen;
    for (unsigned tag = 1; tag <= MAX_TAG; tag++)
        if (unpack(state, block, tag) && one_in(state, ++seen))
            chosen = tag;
    return chosen;
}

static void pad(lp_buffer *block, size_t size) {
    while (block->size + PADDING_FRAME <= size) {
        uint8_t padding[PADDING_FRAME + 100] = {PADDING_TAG, LP_CODEC_RAW};
        padding[2] = (uint8_t)LP_MIN(size - block->size - PADDING_FRAME, 100);
        lp_put_bytes(block, padding, PADDING_FRAME + padding[2]);
    }
}

/* Leaves the new block in the packer. */
static void change_block(mutation *state, const uint8_t *block) {
    lp_block_header header = lp_block_read_header(block);
    unsigned changed = one_in(state, 6) ? 0 : choose_section(state, block);
    if (!changed)
        change_header(state, &header);
    lp_pack_begin(&state->packer);
    for (unsigned tag = 1; tag <= MAX_TAG; tag++) {
        unpack(state, block, tag);
        if (tag == changed)
            change_section(state);
        lp_pack_bytes(&state->packer, (lp_section)tag, state->section.bytes, state->section.size);
    }
    pad(&state->packer.block, header.size);
    REQUIRE(lp_pack_finish(&state->packer, &header));
}

/* Its size is 0 if there is no intact block. */
static lp_input choose_block(mutation *state, const uint8_t *bytes, size_t size) {
    lp_input chosen = {0};
    unsigned seen = 0;
    for (size_t at = 0; at + LP_BLOCK_HEADER_SIZE <= size; at++) {
        size_t found = bytes[at] == (uint8_t)*LP_BLOCK_MAGIC ? lp_block_size(bytes + at) : 0;
        if (!found || found > size - at || !lp_block_is_intact(bytes + at, found))
            continue;
        if (one_in(state, ++seen))
            chosen = lp_input_of(bytes + at, found);
        at += found - 1;
    }
    return chosen;
}

/* Replaces a block with a changed one, with nothing, or with another and itself. */
static lp_buffer *replacement_for(mutation *state, lp_input block, lp_input other) {
    lp_buffer *replacement = &state->packer.block;
    lp_buffer_clear(replacement);
    if (!one_in(state, 10)) {
        change_block(state, block.at);
    } else if (one_in(state, 2)) {
        lp_put_bytes(replacement, other.at, other.left);
        lp_put_bytes(replacement, block.at, block.left);
    }
    return replacement;
}

size_t fuzz_mutate_blocks(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed) {
    static mutation state;
    state.seed = seed;
    lp_input block = choose_block(&state, bytes, size);
    if (!block.left || one_in(&state, 20))
        return LLVMFuzzerMutate(bytes, size, capacity);
    const lp_buffer *replacement =
        replacement_for(&state, block, choose_block(&state, bytes, size));
    size_t at = (size_t)(block.at - bytes), rest = size - at - block.left;
    if (at + replacement->size + rest > capacity)
        return size;
    memmove(bytes + at + replacement->size, block.at + block.left, rest);
    if (replacement->size)
        memcpy(bytes + at, replacement->bytes, replacement->size);
    return at + replacement->size + rest;
}
