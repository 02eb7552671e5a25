#include "zone_packer.h"

#include "../base/cut_text.h"
#include "pairing.h"
#include "short_deltas.h"

/* Fewer zones than this unpack about as fast as their level of detail would. */
#define PACKER_FEWEST_DRAWN 256

struct lp_zone_packer {
    lp_zone_block block;
    lp_steps steps; /* the caller's, with times that are in order */
    lp_buffer texts;
    size_t long_delta_count;
    uint16_t long_delta_steps[LP_MAX_STEPS];
    uint8_t step_bytes[2 * LP_MAX_STEPS + LP_STEP_RUN];
    uint8_t delta_bytes[LP_MAX_STEPS];
    lp_pairing pairing;
    int64_t ordered_times[LP_MAX_STEPS];
    uint64_t sums_by_code[LP_MAX_CODES];
};

lp_zone_packer *lp_zone_packer_create(void) {
    lp_zone_packer *zones = (lp_zone_packer *)lp_calloc(1, sizeof *zones);
    if (!zones)
        return NULL;
    lp_zone_block *block = &zones->block;
    if (!LP_RESERVE(block->sites, block->sites_capacity, LP_MAX_CODES) ||
        !LP_RESERVE(block->zones, block->zones_capacity, (LAPSE_MAX_DEPTH + LP_MAX_STEPS) / 2)) {
        lp_zone_packer_destroy(zones);
        return NULL;
    }
    memset(block->sites, 0, LP_FIRST_SITE_CODE * sizeof *block->sites);
    block->lod = &zones->pairing.lod;
    return zones;
}

void lp_zone_packer_destroy(lp_zone_packer *zones) {
    if (!zones)
        return;
    lp_zone_block_free(&zones->block);
    lp_pairing_free(&zones->pairing);
    lp_buffer_free(&zones->texts);
    lp_free(zones);
}

bool lp_zone_packer_allow(lp_zone_packer *zones, lapse_id last_id) {
    return lp_pairing_allow(&zones->pairing, last_id);
}

/* False if the times decrease or leave the range that the format has. */
static bool packer_take_deltas(lp_zone_packer *zones) {
    const int64_t *const times = zones->steps.times, first_time = zones->block.header.first_time;
    const size_t count = zones->steps.count;
    const uint8_t *const deltas = zones->delta_bytes;
    lp_quickest_delta_coder().take(times, count, first_time, zones->delta_bytes);
    zones->long_delta_count = 0;
    for (const uint8_t *at = deltas;
         (at = (const uint8_t *)memchr(at, LP_LONG_DELTA, (size_t)(deltas + count - at))); at++) {
        size_t step = (size_t)(at - deltas);
        if (times[step] < (step ? times[step - 1] : first_time) || times[step] > LP_MAX_TIME)
            return false;
        zones->long_delta_steps[zones->long_delta_count++] = (uint16_t)step;
    }
    int64_t last_time = count ? times[count - 1] : first_time;
    if (last_time > LP_MAX_TIME)
        return false;
    zones->block.header.last_time = LP_MAX(zones->block.header.last_time, last_time);
    return true;
}

static void packer_take_times(lp_zone_packer *zones) {
    if (packer_take_deltas(zones))
        return;
    int64_t time = zones->block.header.first_time;
    for (size_t i = 0; i < zones->steps.count; i++)
        zones->ordered_times[i] = time = LP_MAX(time, lp_clamp_time(zones->steps.times[i]));
    zones->steps.times = zones->ordered_times;
    packer_take_deltas(zones);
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

/* False if memory runs out, and then the block has none. */
static bool packer_take_discards(lp_zone_block *block, const lp_steps *steps) {
    block->discard_count = 0;
    if (!LP_RESERVE(block->discards, block->discards_capacity, steps->discard_count))
        return false;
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
    const int64_t *times = zones->steps.times;
    size_t count = zones->steps.count;
    bool wide = zones->block.code_count > LP_MAX_NARROW_CODES;
    packer_take_code_bytes(zones->pairing.codes, count, 0, zones->step_bytes);
    if (wide)
        packer_take_code_bytes(zones->pairing.codes, count, 8, zones->step_bytes + count);
    lp_pack_bytes(packer, LP_SECTION_STEPS, zones->step_bytes, wide ? 2 * count : count);
    lp_pack_bytes(packer, LP_SECTION_DELTAS, zones->delta_bytes, count);

    for (size_t i = 0; i < zones->long_delta_count; i++) {
        size_t step = zones->long_delta_steps[i];
        int64_t previous = step ? times[step - 1] : zones->block.header.first_time;
        lp_put_varint(&packer->column, (uint64_t)(times[step] - previous - LP_LONG_DELTA));
    }
    lp_pack_column(packer, LP_SECTION_LONG_DELTAS);
}

static void packer_put_notes(lp_zone_packer *zones, lp_packer *packer) {
    lp_buffer *column = &packer->column;
    int64_t previous_step = 0, previous_value = 0;
    for (size_t i = 0; i < zones->steps.note_count; i++) {
        const lapse_zone_notes *notes = &zones->steps.notes[i].notes;
        bool has_cores = notes->begin_core || notes->end_core;
        unsigned fields =
            (notes->name.size ? LP_NOTE_NAME : 0) | (notes->text.size ? LP_NOTE_TEXT : 0) |
            (notes->has_value ? LP_NOTE_VALUE : 0) | (notes->color ? LP_NOTE_COLOR : 0) |
            (notes->stack ? LP_NOTE_STACK : 0) | (has_cores ? LP_NOTE_CORES : 0);
        if (!fields && zones->steps.notes[i].discarded_ns)
            continue;
        lp_put_signed(column, zones->steps.notes[i].step - previous_step);
        previous_step = zones->steps.notes[i].step;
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

static bool packer_has_discarded_children(const lp_steps *steps) {
    for (size_t i = 0; i < steps->note_count; i++)
        if (steps->notes[i].discarded_ns > 0)
            return true;
    return false;
}

/* All zones must be listed. */
static void packer_put_discarded_children(lp_zone_packer *zones, lp_packer *packer) {
    const lp_pairing *pairing = &zones->pairing;
    lp_zone_block *block = &zones->block;
    for (size_t step = 0, zone = 0, previous = 0; step < zones->steps.count; step++) {
        if (pairing->codes[step] >= LP_CODE_OF_END(LP_STEP_RETRACT))
            continue;
        size_t note = pairing->note_of_step[step];
        int64_t ns = note ? zones->steps.notes[note - 1].discarded_ns : 0;
        if (ns > 0) {
            packer->block.failed |= !lp_zone_add_discarded(block, zone, (uint64_t)ns);
            lp_put_varint(&packer->column, zone - previous);
            lp_put_varint(&packer->column, (uint64_t)lp_zone_discarded_ns(block, zone));
            previous = zone;
        }
        zone++;
    }
    lp_pack_column(packer, LP_SECTION_DISCARDED_CHILDREN);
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
    uint64_t *by_code = zones->sums_by_code;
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

static void packer_put_lod(lp_packer *packer, const lp_zone_block *block) {
    uint64_t count = lp_block_stats_total(&block->block_stats);
    if (packer->is_hasty || block->lod->failed || count < PACKER_FEWEST_DRAWN ||
        !lp_lod_is_worth_keeping(block->lod, count, 1))
        return;
    lp_put_lod(&packer->column, block->lod);
    lp_pack_column(packer, LP_SECTION_LOD);
}

/* All but the open zones. False if the steps break their contract. If memory runs out, it is the
 * packer's block that fails. */
static bool packer_put_sections(lp_zone_packer *zones, lp_packer *packer, const lp_steps *steps,
                                const lp_open_zones *open, lp_short_zones *short_zones) {
    lp_zone_block *block = &zones->block;
    if (steps->track == 0 || steps->count > LP_MAX_STEPS)
        return false;
    zones->steps = *steps;
    zones->steps.note_count = LP_MIN(steps->note_count, LP_MAX_STEPS);
    packer_start_header(block, steps);
    packer_take_times(zones);
    const bool lists_all = packer_has_discarded_children(&zones->steps);
    if (!lp_pair_zones(&zones->pairing, &zones->steps, open, lists_all ? NULL : short_zones,
                       lists_all || !packer->is_hasty, block))
        return false;
    lp_pack_begin(packer);
    packer->block.failed |= !packer_take_discards(block, steps);
    packer_put_steps(zones, packer);
    packer_put_sites(zones, packer);
    packer_put_notes(zones, packer);
    block->has_discarded_children = false;
    if (lists_all)
        packer_put_discarded_children(zones, packer);
    packer_put_discards(zones, packer);
    packer_put_lod(packer, block);
    lp_pack_block_stats(packer, &block->header, &block->block_stats);
    return true;
}

const lp_zone_block *lp_pack_zones(lp_zone_packer *zones, lp_packer *packer, const lp_steps *steps,
                                   lp_open_zones *open, lp_short_zones *short_zones) {
    lp_zone_block *block = &zones->block;
    if (!packer_put_sections(zones, packer, steps, open, short_zones)) {
        open->depth = 0;
        return NULL;
    }
    packer_put_open_zones(packer, open, zones->pairing.open_codes, block->header.first_time);
    return lp_pairing_open_zones(&zones->pairing, open) && lp_pack_finish(packer, &block->header)
               ? block
               : NULL;
}

static void packer_swap_blocks(lp_packer *packer, lp_early_block *early) {
    lp_buffer bytes = early->bytes;
    early->bytes = packer->block;
    packer->block = bytes;
}

const lp_zone_block *lp_pack_zones_early(lp_zone_packer *zones, lp_packer *packer,
                                         const lp_steps *steps, lp_early_block *early,
                                         lp_short_zones *short_zones) {
    lp_zone_block *block = &zones->block;
    lp_open_zones *before = &early->before;
    for (uint32_t i = 0; i < before->depth; i++)
        before->zones[i].child_ns = before->zones[i].recursive_ns = 0;
    if (!packer_put_sections(zones, packer, steps, before, short_zones) ||
        !lp_pairing_open_zones(&zones->pairing, &early->after))
        return NULL;
    memcpy(early->codes, zones->pairing.open_codes, before->depth * sizeof *early->codes);
    early->still_open = zones->pairing.still_open;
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
    if (lp_raw_section(bytes, LP_SECTION_DELTAS).failed || lp_has_section(bytes, LP_SECTION_LOD) ||
        !lp_repack_sections(packer, bytes))
        return false;
    if (lp_lod_of_block(&zones->pairing.lod, block)) {
        block->lod = &zones->pairing.lod;
        packer_put_lod(packer, block);
    }
    return lp_pack_finish(packer, &block->header);
}
