#include "pairing.h"

bool lp_pairing_allow(lp_pairing *pairing, lapse_id last_id) {
    if (!LP_RESERVE(pairing->code_of, pairing->code_of_capacity, (size_t)last_id + 1))
        return false;
    while (pairing->id_count <= last_id)
        pairing->code_of[pairing->id_count++] = 0;
    return true;
}

void lp_pairing_free(lp_pairing *pairing) {
    lp_free(pairing->code_of);
    lp_lod_free(&pairing->lod);
}

/* 0 if it is no site. */
static unsigned pairing_code(lp_pairing *pairing, lapse_id site) {
    if (site == 0 || site >= pairing->id_count)
        return 0;
    if (pairing->code_of[site])
        return pairing->code_of[site];
    lp_zone_block *block = pairing->block;
    lp_pairing_site *added = &pairing->sites[block->code_count];
    added->innermost = NULL;
    added->counts = pairing->short_zones ? lp_short_counts_of(pairing->short_zones, site) : NULL;
    block->sites[block->code_count] = site;
    return pairing->code_of[site] = (uint16_t)block->code_count++;
}

static void pairing_put_band(lp_pairing *pairing, const lp_pairing_frame *parent) {
    const lp_pairing_band *band = &parent->children;
    if (!band->count)
        return;
    size_t note = pairing->steps->note_count ? pairing->note_of_step[band->longest_step] : 0;
    lp_mark mark;
    mark.begin = band->begin;
    mark.end = band->end;
    mark.longest = band->longest < 0 ? band->end - band->begin : band->longest;
    mark.count = band->count;
    mark.site = pairing->block->sites[band->longest_code];
    mark.flags = (uint8_t)band->flags;
    mark.depth = (uint16_t)(parent - pairing->frames);
    lp_lod_add_mark(&pairing->lod, &mark, note ? &pairing->steps->notes[note - 1].notes : NULL);
}

static LP_OUT_OF_LINE void pairing_start_band(lp_pairing *pairing, lp_pairing_frame *parent,
                                              int64_t begin, size_t code, size_t step) {
    lp_pairing_band *band = &parent->children;
    pairing_put_band(pairing, parent);
    band->begin = begin;
    band->end = pairing->steps->times[step];
    band->latest_end = begin + LP_MIN(lp_lod_widest_band(&pairing->lod), LP_MAX_TIME - begin);
    band->longest = band->end - begin;
    if (band->longest >= pairing->lod.resolution) {
        band->longest = -1;
        band->latest_end = INT64_MIN;
    }
    band->count = 1;
    band->longest_code = (uint16_t)code;
    band->longest_step = (uint16_t)step;
    band->flags = 0;
}

/* Nearly every zone only lengthens the band before it. */
LP_ALWAYS_INLINE void pairing_draw(lp_pairing *pairing, lp_pairing_frame *parent, int64_t begin,
                                   int64_t end, size_t code, size_t step) {
    lp_pairing_band *band = &parent->children;
    if (LP_RARELY(end > band->latest_end || begin - band->end >= pairing->lod.resolution)) {
        pairing_start_band(pairing, parent, begin, code, step);
        return;
    }
    if (LP_RARELY(end - begin > band->longest)) {
        if (end - begin >= pairing->lod.resolution) {
            pairing_start_band(pairing, parent, begin, code, step);
            return;
        }
        band->longest = end - begin;
        band->longest_code = (uint16_t)code;
        band->longest_step = (uint16_t)step;
    }
    band->end = end;
    band->count++;
}

static inline lp_ended_zone *pairing_list(lp_pairing *pairing, int64_t begin, int64_t end,
                                          size_t code) {
    lp_ended_zone *zone = &pairing->block->zones[pairing->block->zone_count++];
    zone->begin = begin;
    zone->end = end;
    zone->child_ns = zone->recursive_ns = 0;
    zone->code = (uint16_t)code;
    zone->flags = 0;
    return zone;
}

static inline void pairing_add_recursion(lp_pairing_frame *same_site, int64_t ns) {
    if (LP_RARELY(same_site))
        same_site->recursive_ns = lp_wrapping_add(same_site->recursive_ns, ns);
}

static void pairing_clear_row(lp_pairing_frame *parent) {
    parent->children.count = 0;
    parent->children.latest_end = INT64_MIN;
}

LP_ALWAYS_INLINE void pairing_open(lp_pairing *pairing, lp_pairing_frame *frame, size_t code,
                                   int64_t begin) {
    frame->begin = begin;
    frame->child_ns = frame->recursive_ns = 0;
    frame->code = (uint32_t)code;
    frame->same_site = pairing->sites[code].innermost;
    pairing->sites[code].innermost = frame;
}

/* These two take any step, and return false if it is malformed. */

static bool pairing_begin(lp_pairing *pairing, size_t code, int64_t begin) {
    if (!code || pairing->top == pairing->frames + LAPSE_MAX_DEPTH)
        return false;
    if (++pairing->top > pairing->highest)
        pairing_clear_row(pairing->highest = pairing->top);
    pairing_open(pairing, pairing->top, code, begin);
    return true;
}

static bool pairing_end(lp_pairing *pairing, uint32_t how, size_t step) {
    lp_block_stats *stats = &pairing->block->block_stats;
    if (how > LP_STEP_RETRACT || pairing->top == pairing->frames)
        return false;
    const lp_pairing_frame *frame = pairing->top--;
    lp_pairing_frame *parent = pairing->top;
    pairing->sites[frame->code].innermost = frame->same_site;
    if (parent < pairing->lowest) {
        pairing->lowest = parent;
        stats->begin = LP_MIN(stats->begin, frame->begin);
    }
    if (how == LP_STEP_RETRACT) {
        stats->counts[LP_COUNT_FINISHED]--;
        return true;
    }
    const int64_t end = pairing->steps->times[step];
    const bool is_unfinished = how == LP_STEP_END_UNFINISHED;
    lp_ended_zone *zone = pairing_list(pairing, frame->begin, end, frame->code);
    zone->child_ns = frame->child_ns;
    zone->recursive_ns = frame->recursive_ns;
    if (how != LP_STEP_END)
        zone->flags = is_unfinished ? LAPSE_ZONE_UNFINISHED : LAPSE_ZONE_REPAIRED;
    stats->counts[LP_COUNT_UNFINISHED] += is_unfinished;
    parent->child_ns = lp_wrapping_add(parent->child_ns, end - frame->begin);
    pairing_add_recursion(frame->same_site,
                          is_unfinished ? frame->recursive_ns : end - frame->begin);
    if (pairing->draws)
        pairing_draw(pairing, parent, frame->begin, end, frame->code, step);
    else
        parent->children.count = 1;
    if (parent->children.count == 1)
        parent->children.flags = zone->flags;
    return true;
}

/* The loop that every recorded zone passes through. It stops before the last step, and at any that
 * needs more care. Most zones are leaves, which need no frame. */
LP_ALWAYS_INLINE size_t pairing_run(lp_pairing *pairing, size_t step, bool draws) {
    const uint32_t *const steps = pairing->steps->steps;
    const int64_t *const times = pairing->steps->times;
    const uint16_t *const code_of = pairing->code_of;
    const size_t last = pairing->steps->count - 1;
    lp_pairing_frame *top = pairing->top;
    for (; step < last; step++) {
        const size_t id = steps[step];
        size_t code;
        int64_t begin, end;
        if (id < pairing->id_count) {
            code = code_of[id];
            if (LP_RARELY(!code || top == pairing->highest))
                break;
            pairing->codes[step] = (uint16_t)code;
            begin = times[step];
            if (steps[step + 1] != LP_STEP_END) {
                pairing_open(pairing, ++top, code, begin);
                continue;
            }
            end = times[++step];
            const lp_pairing_site *site = &pairing->sites[code];
            pairing_add_recursion(site->innermost, end - begin);
            if (draws && LP_RARELY(end - begin >= LP_SHORT_ZONE_NS || !site->counts))
                pairing_list(pairing, begin, end, code);
            else if (draws)
                site->counts->by_duration[end - begin]++;
        } else {
            if (LP_RARELY(id != LP_STEP_END || top == pairing->lowest))
                break;
            const lp_pairing_frame *frame = top--;
            code = frame->code;
            begin = frame->begin;
            end = times[step];
            lp_pairing_site *site = &pairing->sites[code];
            site->innermost = frame->same_site;
            pairing_add_recursion(frame->same_site, end - begin);
            if (draws && LP_RARELY(end - begin >= LP_SHORT_ZONE_NS || !site->counts ||
                                   frame->recursive_ns)) {
                lp_ended_zone *zone = pairing_list(pairing, begin, end, code);
                zone->child_ns = frame->child_ns;
                zone->recursive_ns = frame->recursive_ns;
            } else if (draws) {
                site->counts->by_duration[end - begin]++;
                site->counts->child_ns += (uint64_t)frame->child_ns;
            }
        }
        pairing->codes[step] = LP_CODE_OF_END(LP_STEP_END);
        top->child_ns = lp_wrapping_add(top->child_ns, end - begin);
        if (draws)
            pairing_draw(pairing, top, begin, end, code, step);
        else
            top->children.count = 1;
    }
    pairing->top = top;
    return step;
}

static LP_OUT_OF_LINE size_t pairing_run_drawing(lp_pairing *pairing, size_t step) {
    return pairing_run(pairing, step, true);
}

static LP_OUT_OF_LINE size_t pairing_run_hastily(lp_pairing *pairing, size_t step) {
    return pairing_run(pairing, step, false);
}

static bool pairing_take_steps(lp_pairing *pairing) {
    const lp_steps *steps = pairing->steps;
    for (size_t step = 0; step < steps->count; step++) {
        step = pairing->draws ? pairing_run_drawing(pairing, step)
                              : pairing_run_hastily(pairing, step);
        if (step == steps->count)
            break;
        const uint32_t id = steps->steps[step];
        const unsigned code = id < LP_STEP_END ? pairing_code(pairing, id) : LP_CODE_OF_END(id);
        pairing->codes[step] = (uint16_t)code;
        if (id < LP_STEP_END ? !pairing_begin(pairing, code, steps->times[step])
                             : !pairing_end(pairing, id, step))
            return false;
    }
    return true;
}

/* Holds them to what nesting allows, as a reader does. */
static bool pairing_take_open_zones(lp_pairing *pairing, const lp_open_zones *open) {
    pairing->top = pairing->highest = pairing->frames;
    pairing_clear_row(pairing->top);
    for (uint32_t i = 0; i < open->depth; i++) {
        unsigned code = pairing_code(pairing, open->zones[i].site);
        if (!pairing_begin(pairing, code, lp_clamp_time(open->zones[i].begin)))
            return false;
        pairing->open_codes[i] = (uint16_t)code;
    }
    pairing->lowest = pairing->top;
    int64_t inner_begin = pairing->steps->count ? pairing->steps->times[0] : LP_MAX_TIME;
    for (uint32_t level = open->depth; level > 0; level--) {
        lp_pairing_frame *frame = &pairing->frames[level];
        const lp_open_zone *zone = &open->zones[level - 1];
        frame->begin = LP_MIN(frame->begin, inner_begin);
        frame->child_ns = LP_MAX(0, LP_MIN(zone->child_ns, inner_begin - frame->begin));
        frame->recursive_ns = LP_MAX(0, zone->recursive_ns);
        inner_begin = frame->begin;
    }
    return true;
}

static void pairing_find_notes(lp_pairing *pairing, const lp_steps *steps) {
    if (steps->note_count)
        memset(pairing->note_of_step, 0, steps->count * sizeof *pairing->note_of_step);
    for (size_t i = 0; i < steps->note_count; i++)
        if (steps->notes[i].step < steps->count)
            pairing->note_of_step[steps->notes[i].step] = (uint16_t)(i + 1);
}

static void pairing_finish(lp_pairing *pairing, uint32_t inherited) {
    lp_block_stats *stats = &pairing->block->block_stats;
    pairing->still_open = (uint32_t)(pairing->lowest - pairing->frames);
    stats->open_depth = (uint32_t)(pairing->top - pairing->frames);
    stats->counts[LP_COUNT_FINISHED] +=
        (pairing->steps->count + inherited - stats->open_depth) / 2 -
        stats->counts[LP_COUNT_UNFINISHED];
    for (const lp_pairing_frame *parent = pairing->frames; parent <= pairing->highest; parent++) {
        if (parent->children.count)
            stats->rows = (uint32_t)(parent - pairing->frames) + 1;
        if (pairing->draws)
            pairing_put_band(pairing, parent);
    }
    pairing->lod.failed |= !pairing->draws || !lp_lod_finish(&pairing->lod);
}

bool lp_pair_zones(lp_pairing *pairing, const lp_steps *steps, const lp_open_zones *open,
                   lp_short_zones *short_zones, bool draws, lp_zone_block *block) {
    const lp_block_header *header = &block->header;
    pairing->steps = steps;
    pairing->block = block;
    pairing->short_zones = draws ? short_zones : NULL;
    pairing->draws = draws;
    block->code_count = LP_FIRST_SITE_CODE;
    block->zone_count = 0;
    memset(&block->block_stats, 0, sizeof block->block_stats);
    block->block_stats.begin = header->first_time;
    lp_lod_begin(&pairing->lod, lp_lod_resolution(header->first_time, header->last_time), INT64_MIN,
                 INT64_MAX);
    pairing_find_notes(pairing, steps);
    bool is_sound = pairing_take_open_zones(pairing, open) && pairing_take_steps(pairing);
    for (size_t code = LP_FIRST_SITE_CODE; code < block->code_count; code++)
        pairing->code_of[block->sites[code]] = 0;
    if (is_sound)
        pairing_finish(pairing, open->depth);
    return is_sound;
}

bool lp_pairing_open_zones(const lp_pairing *pairing, lp_open_zones *open) {
    const uint32_t depth = (uint32_t)(pairing->top - pairing->frames);
    open->depth = 0;
    if (!lp_open_zones_reserve(open, depth))
        return false;
    while (open->depth < depth) {
        const lp_pairing_frame *frame = &pairing->frames[open->depth + 1];
        lp_open_zone zone = {frame->begin, frame->child_ns, frame->recursive_ns,
                             pairing->block->sites[frame->code]};
        open->zones[open->depth++] = zone;
    }
    return true;
}
