#include "zone_packer.h"

#include "../base/cut_text.h"
#include "lod.h"
#include "short_deltas.h"

/* Fewer zones than this unpack about as fast as their level of detail would. */
#define PACKER_FEWEST_DRAWN 256

#define PACKER_NO_CODE 0xffffu

struct lp_zone_packer {
    lp_zone_block block;
    lp_lod lod;
    lp_buffer texts;
    /* By packer_key: the code, or PACKER_NO_CODE for a site that is not in the block yet. Their
     * number is a power of two, of which the first `allowed_keys` may get a code. */
    uint16_t *code_of;
    size_t key_count, code_of_capacity, allowed_keys;
    uint16_t open_codes[LAPSE_MAX_DEPTH];
    size_t long_delta_count; /* their steps are listed in replay.by_step */
    uint8_t step_bytes[2 * LP_MAX_STEPS + LP_STEP_RUN];
    uint8_t delta_bytes[LP_MAX_STEPS];
    lp_replay_state replay;
};

/* Gives sites the even keys and ends the odd ones, in one instruction. */
static inline size_t packer_key(uint32_t step) {
    return step << 1 | step >> 31;
}

lp_zone_packer *lp_zone_packer_create(void) {
    lp_zone_packer *zones = (lp_zone_packer *)lp_calloc(1, sizeof *zones);
    if (!zones)
        return NULL;
    if (!lp_zone_packer_allow(zones, LP_FIRST_SITE_CODE) ||
        !LP_RESERVE(zones->block.sites, zones->block.sites_capacity, LP_MAX_CODES) ||
        !lp_zone_block_reserve(&zones->block, LAPSE_MAX_DEPTH, LP_MAX_STEPS)) {
        lp_zone_packer_destroy(zones);
        return NULL;
    }
    for (uint16_t code = 0; code < LP_FIRST_SITE_CODE; code++) {
        zones->code_of[packer_key(LP_STEP_END + code)] = code;
        zones->block.sites[code] = 0;
    }
    return zones;
}

void lp_zone_packer_destroy(lp_zone_packer *zones) {
    if (!zones)
        return;
    lp_zone_block_free(&zones->block);
    lp_lod_free(&zones->lod);
    lp_buffer_free(&zones->texts);
    lp_free(zones->code_of);
    lp_free(zones);
}

bool lp_zone_packer_allow(lp_zone_packer *zones, lapse_id last_id) {
    size_t key_count = LP_MAX(zones->key_count, 1);
    while (key_count <= packer_key(last_id))
        key_count *= 2;
    if (!LP_RESERVE(zones->code_of, zones->code_of_capacity, key_count))
        return false;
    zones->allowed_keys = LP_MAX(zones->allowed_keys, packer_key(last_id) + 1);
    while (zones->key_count < key_count)
        zones->code_of[zones->key_count++] = PACKER_NO_CODE;
    return true;
}

static LP_OUT_OF_LINE unsigned packer_new_code(lp_zone_packer *zones, uint32_t step) {
    if (step == 0 || step >= LP_STEP_END || packer_key(step) >= zones->allowed_keys)
        return PACKER_NO_CODE;
    zones->block.sites[zones->block.code_count] = step;
    return zones->code_of[packer_key(step)] = (uint16_t)zones->block.code_count++;
}

/* False if a step is neither an end nor a site. */
static bool packer_take_codes(lp_zone_packer *zones, const uint32_t *steps, size_t count,
                              uint16_t *codes) {
    const uint16_t *const code_of = zones->code_of;
    const size_t key_count = zones->key_count;
    for (size_t i = 0; i < count; i++) {
        size_t key = packer_key(steps[i]);
        unsigned code = LP_RARELY(key >= key_count) ? PACKER_NO_CODE : code_of[key];
        if (LP_RARELY(code == PACKER_NO_CODE)) {
            code = packer_new_code(zones, steps[i]);
            if (code == PACKER_NO_CODE)
                return false;
        }
        codes[i] = (uint16_t)code;
    }
    return true;
}

/* The same for a run of steps, with one test in place of two for each. False if that run needs more
 * care, as when a site is new. */
static inline bool packer_take_known_codes(const lp_zone_packer *zones, const uint32_t *steps,
                                           uint16_t *codes) {
    const uint16_t *const code_of = zones->code_of;
    uint32_t any_step = 0;
    for (size_t i = 0; i < LP_STEP_RUN; i++)
        any_step |= steps[i];
    if (packer_key(any_step) >= zones->key_count)
        return false;
    unsigned any_code = 0;
    for (size_t at = 0; at < LP_STEP_RUN; at += 8) {
        LP_UNROLL
        for (size_t i = 0; i < 8; i++)
            any_code |= codes[at + i] = code_of[packer_key(steps[at + i])];
    }
    return any_code != PACKER_NO_CODE;
}

static bool packer_take_open_zones(lp_zone_packer *zones, const lp_open_zones *open,
                                   uint16_t *codes) {
    if (open->depth > LAPSE_MAX_DEPTH)
        return false;
    zones->replay.depth = open->depth;
    for (uint32_t i = 0; i < open->depth; i++) {
        lp_replay_frame *frame = &zones->replay.frames[i + 1];
        if (!packer_take_codes(zones, &open->zones[i].site, 1, &frame->code) ||
            frame->code < LP_FIRST_SITE_CODE)
            return false;
        codes[i] = frame->code;
        frame->begin = lp_clamp_time(open->zones[i].begin);
        frame->child_ns = open->zones[i].child_ns;
        frame->recursive_ns = open->zones[i].recursive_ns;
    }
    return true;
}

/* False if the times decrease or leave the range that the format has. */
static bool packer_take_deltas(lp_zone_packer *zones) {
    const int64_t *const times = zones->replay.times, first_time = zones->block.header.first_time;
    const size_t count = zones->replay.step_count;
    const uint8_t *const deltas = zones->delta_bytes;
    lp_quickest_delta_coder().take(times, count, first_time, zones->delta_bytes);
    zones->long_delta_count = 0;
    for (const uint8_t *at = deltas;
         (at = (const uint8_t *)memchr(at, LP_LONG_DELTA, (size_t)(deltas + count - at))); at++) {
        size_t step = (size_t)(at - deltas);
        if (times[step] < (step ? times[step - 1] : first_time) || times[step] > LP_MAX_TIME)
            return false;
        zones->replay.by_step[zones->long_delta_count++] = (uint16_t)step;
    }
    int64_t last_time = count ? times[count - 1] : first_time;
    if (last_time > LP_MAX_TIME)
        return false;
    zones->block.header.last_time = LP_MAX(zones->block.header.last_time, last_time);
    return true;
}

static bool packer_take_steps(lp_zone_packer *zones, const lp_steps *steps) {
    lp_replay_state *replay = &zones->replay;
    replay->step_count = steps->count;
    replay->times = steps->times;
    if (!packer_take_deltas(zones)) {
        int64_t time = zones->block.header.first_time;
        for (size_t i = 0; i < steps->count; i++)
            replay->own_times[i] = time = LP_MAX(time, lp_clamp_time(steps->times[i]));
        replay->times = replay->own_times;
        packer_take_deltas(zones);
    }
    for (size_t at = 0; at < steps->count; at += LP_STEP_RUN) {
        size_t count = LP_MIN(steps->count - at, LP_STEP_RUN);
        if (!(count == LP_STEP_RUN &&
              packer_take_known_codes(zones, steps->steps + at, replay->codes + at)) &&
            !packer_take_codes(zones, steps->steps + at, count, replay->codes + at))
            return false;
    }
    return true;
}

static void packer_start_header(lp_zone_block *block, const lp_steps *steps) {
    lp_block_header *header = &block->header;
    header->type = LP_TYPE_ZONES;
    header->family = LP_FAMILY_ZONES;
    header->track = steps->track;
    header->first_time = LP_MAX_TIME;
    header->last_time = -LP_MAX_TIME;
    if (steps->discard_count || steps->count == 0) {
        block->discards_from = lp_clamp_time(steps->discards_from);
        block->discards_to = LP_MAX(block->discards_from, lp_clamp_time(steps->discards_to));
        header->first_time = block->discards_from;
        header->last_time = block->discards_to;
    }
    if (steps->count)
        header->first_time = LP_MIN(header->first_time, lp_clamp_time(steps->times[0]));
}

/* False if memory runs out, and then the block has neither. */
static bool packer_take_notes_and_discards(lp_zone_block *block, const lp_steps *steps) {
    size_t note_count = LP_MIN(steps->note_count, LP_MAX_STEPS);
    block->note_count = block->discard_count = 0;
    if (!LP_RESERVE(block->notes, block->notes_capacity, note_count) ||
        !LP_RESERVE(block->note_of_zone, block->note_of_zone_capacity,
                    note_count ? block->zones_capacity : 0) ||
        !LP_RESERVE(block->discards, block->discards_capacity, steps->discard_count))
        return false;
    for (size_t i = 0; i < note_count; i++)
        block->notes[block->note_count++] = steps->notes[i];
    for (size_t i = 0; i < steps->discard_count; i++)
        block->discards[block->discard_count++] = steps->discards[i];
    return true;
}

static void packer_put_sites(const lp_zone_packer *zones, lp_packer *packer) {
    const lp_zone_block *block = &zones->block;
    for (size_t code = LP_FIRST_SITE_CODE; code < block->code_count; code++)
        lp_put_signed(&packer->column, (int64_t)block->sites[code] - block->sites[code - 1]);
    lp_pack_column(packer, LP_SECTION_SITES);
}

static void packer_put_open_zones(lp_packer *packer, const lp_open_zones *open,
                                  const uint16_t *codes, int64_t first_time) {
    int64_t previous = first_time;
    for (uint32_t i = 0; i < open->depth; i++) {
        const lp_open_zone *zone = &open->zones[i];
        lp_put_varint(&packer->column, codes[i]);
        lp_put_signed(&packer->column, lp_clamp_time(zone->begin) - previous);
        lp_put_varint(&packer->column, (uint64_t)zone->child_ns);
        lp_put_varint(&packer->column, (uint64_t)zone->recursive_ns);
        previous = lp_clamp_time(zone->begin);
    }
    lp_pack_column(packer, LP_SECTION_OPEN_ZONES);
}

/* Both arrays have room for whole runs. */
static inline void packer_take_code_bytes(const uint16_t *__restrict codes, size_t count,
                                          unsigned shift, uint8_t *__restrict bytes) {
    for (size_t run = 0; run < count; run += LP_STEP_RUN)
        for (size_t i = 0; i < LP_STEP_RUN; i++)
            bytes[run + i] = (uint8_t)(codes[run + i] >> shift);
}

static void packer_put_steps(lp_zone_packer *zones, lp_packer *packer) {
    const lp_replay_state *replay = &zones->replay;
    size_t count = replay->step_count;
    bool wide = zones->block.code_count > LP_MAX_NARROW_CODES;
    packer_take_code_bytes(replay->codes, count, 0, zones->step_bytes);
    if (wide)
        packer_take_code_bytes(replay->codes, count, 8, zones->step_bytes + count);
    lp_pack_bytes(packer, LP_SECTION_STEPS, zones->step_bytes, wide ? 2 * count : count);
    lp_pack_bytes(packer, LP_SECTION_DELTAS, zones->delta_bytes, count);

    for (size_t i = 0; i < zones->long_delta_count; i++) {
        size_t step = replay->by_step[i];
        int64_t previous = step ? replay->times[step - 1] : zones->block.header.first_time;
        lp_put_varint(&packer->column, (uint64_t)(replay->times[step] - previous - LP_LONG_DELTA));
    }
    lp_pack_column(packer, LP_SECTION_LONG_DELTAS);
}

static void packer_put_notes(lp_zone_packer *zones, lp_packer *packer) {
    lp_buffer *column = &packer->column;
    int64_t previous_step = 0, previous_value = 0;
    for (size_t i = 0; i < zones->block.note_count; i++) {
        const lapse_zone_notes *notes = &zones->block.notes[i].notes;
        bool has_cores = notes->begin_core || notes->end_core;
        unsigned fields =
            (notes->name.size ? LP_NOTE_NAME : 0) | (notes->text.size ? LP_NOTE_TEXT : 0) |
            (notes->has_value ? LP_NOTE_VALUE : 0) | (notes->color ? LP_NOTE_COLOR : 0) |
            (notes->stack ? LP_NOTE_STACK : 0) | (has_cores ? LP_NOTE_CORES : 0);
        if (!fields && zones->block.notes[i].discarded_ns)
            continue;
        lp_put_signed(column, zones->block.notes[i].step - previous_step);
        previous_step = zones->block.notes[i].step;
        lp_put_varint(column, fields);
        const lapse_text *texts[2] = {&notes->name, &notes->text};
        for (size_t t = 0; t < 2; t++)
            if (texts[t]->size)
                lp_put_varint(column, lp_put_text(&zones->texts, texts[t]->bytes, texts[t]->size,
                                                  LAPSE_MAX_TEXT));
        if (notes->has_value) {
            lp_put_signed(column, lp_wrapping_subtract(notes->value, previous_value));
            previous_value = notes->value;
        }
        if (notes->color)
            lp_put_varint(column, notes->color);
        if (notes->stack)
            lp_put_varint(column, notes->stack);
        if (has_cores) {
            lp_put_varint(column, notes->begin_core);
            lp_put_varint(column, notes->end_core);
        }
    }
    lp_pack_column(packer, LP_SECTION_NOTES);
    lp_pack_buffer(packer, LP_SECTION_TEXTS, &zones->texts);
}

/* False if memory runs out. */
static bool packer_put_discarded_children(lp_zone_block *block, lp_packer *packer) {
    bool had_memory = true;
    for (size_t i = 0, previous = 0; had_memory && block->note_count && i < block->zone_count;
         i++) {
        size_t note = block->note_of_zone[i];
        if (!note || block->notes[note - 1].discarded_ns <= 0)
            continue;
        had_memory = lp_zone_add_discarded(block, i, (uint64_t)block->notes[note - 1].discarded_ns);
        lp_put_varint(&packer->column, i - previous);
        lp_put_varint(&packer->column, (uint64_t)lp_zone_discarded_ns(block, i));
        previous = i;
    }
    lp_pack_column(packer, LP_SECTION_DISCARDED_CHILDREN);
    return had_memory;
}

static void packer_put_discard_row(lp_buffer *column, const lp_discards *row) {
    lp_put_varint(column, row->site);
    lp_put_varint(column, row->parent_site);
    lp_put_varint(column, row->count);
    lp_put_signed(column, row->total_ns);
}

/* The format has the time in discarded children by site too. */
static void packer_put_sums_of_discarded_children(lp_zone_packer *zones, lp_buffer *column) {
    const lp_zone_block *block = &zones->block;
    uint64_t *by_code = zones->replay.lengths;
    memset(by_code, 0, block->code_count * sizeof *by_code);
    for (size_t i = 0; i < block->zone_count; i++)
        if (!(block->zones[i].flags & LAPSE_ZONE_UNFINISHED))
            by_code[block->zones[i].code] += (uint64_t)block->discarded_ns[i];
    for (size_t code = LP_FIRST_SITE_CODE; code < block->code_count; code++) {
        lp_discards row = {block->sites[code], 0, 0, (int64_t)by_code[code]};
        if (row.total_ns)
            packer_put_discard_row(column, &row);
    }
}

static void packer_put_discards(lp_zone_packer *zones, lp_packer *packer) {
    lp_zone_block *block = &zones->block;
    lp_buffer *column = &packer->column;
    if (block->discard_count == 0 && !block->has_discarded_children)
        return;
    if (block->discard_count == 0) {
        block->discards_from = block->header.first_time;
        block->discards_to = block->header.last_time;
    }
    lp_put_varint(column, (uint64_t)(block->discards_from - block->header.first_time));
    lp_put_varint(column, (uint64_t)(block->header.last_time - block->discards_to));
    size_t rows_at = column->size;
    for (size_t i = 0; i < block->discard_count; i++)
        packer_put_discard_row(column, &block->discards[i]);
    if (block->has_discarded_children)
        packer_put_sums_of_discarded_children(zones, column);
    block->block_stats.has_discards = column->size > rows_at;
    lp_pack_column(packer, LP_SECTION_DISCARDS);
}

static void packer_put_lod(lp_zone_packer *zones, lp_packer *packer, lp_zone_block *block) {
    block->lod = NULL;
    if (packer->is_hasty || block->zone_count < PACKER_FEWEST_DRAWN ||
        !lp_lod_of_block(&zones->lod, block))
        return;
    block->lod = &zones->lod;
    if (lp_lod_is_worth_keeping(&zones->lod, block->zone_count, 1)) {
        lp_put_lod(&packer->column, &zones->lod);
        lp_pack_column(packer, LP_SECTION_LOD);
    }
}

/* Begins the block with its sites and steps. False if they break their contract. */
static bool packer_begin_block(lp_zone_packer *zones, lp_packer *packer, const lp_steps *steps,
                               const lp_open_zones *open, uint16_t *open_codes) {
    lp_zone_block *block = &zones->block;
    for (size_t code = LP_FIRST_SITE_CODE; code < block->code_count; code++)
        zones->code_of[packer_key(block->sites[code])] = PACKER_NO_CODE;
    block->code_count = LP_FIRST_SITE_CODE;
    packer_start_header(block, steps);
    if (steps->track == 0 || steps->count > LP_MAX_STEPS ||
        !packer_take_open_zones(zones, open, open_codes) || !packer_take_steps(zones, steps))
        return false;
    lp_pack_begin(packer);
    packer->block.failed |= !packer_take_notes_and_discards(block, steps);
    packer_put_sites(zones, packer);
    packer_put_steps(zones, packer);
    return true;
}

/* What needs the replay. If memory runs out, the packer's block fails. */
static void packer_end_block(lp_zone_packer *zones, lp_packer *packer, lp_open_zones *open) {
    lp_zone_block *block = &zones->block;
    packer->block.failed |= !lp_replay_open_zones(&zones->replay, block, open);
    packer_put_notes(zones, packer);
    if (!packer_put_discarded_children(block, packer))
        packer->block.failed = true;
    packer_put_discards(zones, packer);
    packer_put_lod(zones, packer, block);
    lp_pack_block_stats(packer, &block->header, &block->block_stats);
}

const lp_zone_block *lp_pack_zones(lp_zone_packer *zones, lp_packer *packer, const lp_steps *steps,
                                   lp_open_zones *open) {
    lp_zone_block *block = &zones->block;
    if (!packer_begin_block(zones, packer, steps, open, zones->open_codes) ||
        !lp_replay(&zones->replay, block)) {
        open->depth = 0;
        return NULL;
    }
    packer_put_open_zones(packer, open, zones->open_codes, block->header.first_time);
    packer_end_block(zones, packer, open);
    return lp_pack_finish(packer, &block->header) ? block : NULL;
}

static void packer_swap_blocks(lp_packer *packer, lp_early_block *early) {
    lp_buffer bytes = early->bytes;
    early->bytes = packer->block;
    packer->block = bytes;
}

const lp_zone_block *lp_pack_zones_early(lp_zone_packer *zones, lp_packer *packer,
                                         const lp_steps *steps, lp_early_block *early) {
    lp_zone_block *block = &zones->block;
    lp_open_zones *before = &early->before;
    for (uint32_t i = 0; i < before->depth; i++)
        before->zones[i].child_ns = before->zones[i].recursive_ns = 0;
    if (!packer_begin_block(zones, packer, steps, before, early->codes) ||
        !lp_replay(&zones->replay, block))
        return NULL;
    packer_end_block(zones, packer, &early->after);
    early->still_open = lp_replay_still_open(&zones->replay, before->depth);
    early->header = block->header;
    early->header.codec = packer->codec;
    packer_swap_blocks(packer, early);
    return early->bytes.failed ? NULL : block;
}

bool lp_complete_early_block(lp_early_block *early, lp_packer *packer, lp_open_zones *open) {
    /* They differ only if the block before was lost. */
    for (uint32_t i = 0; open->depth == early->before.depth && i < open->depth; i++) {
        early->before.zones[i] = open->zones[i];
        if (i < early->still_open) {
            lp_open_zone *zone = &early->after.zones[i];
            zone->child_ns = lp_wrapping_add(zone->child_ns, open->zones[i].child_ns);
            zone->recursive_ns = lp_wrapping_add(zone->recursive_ns, open->zones[i].recursive_ns);
        }
    }
    lp_open_zones spare = *open;
    *open = early->after;
    early->after = spare;
    packer_swap_blocks(packer, early);
    packer->codec = early->header.codec;
    packer_put_open_zones(packer, &early->before, early->codes, early->header.first_time);
    return lp_pack_finish(packer, &early->header);
}

void lp_early_block_free(lp_early_block *early) {
    lp_free(early->before.zones);
    lp_free(early->after.zones);
    lp_buffer_free(&early->bytes);
}

bool lp_repack_zones(lp_zone_packer *zones, lp_packer *packer, const uint8_t *bytes,
                     lp_zone_block *block) {
    block->lod = NULL;
    lp_pack_begin(packer);
    if (block->header.codec != LP_CODEC_RAW || lp_has_section(bytes, LP_SECTION_LOD) ||
        !lp_pack_raw_sections(packer, bytes))
        return false;
    packer_put_lod(zones, packer, block);
    return lp_pack_finish(packer, &block->header);
}
