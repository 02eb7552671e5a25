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
    size_t note = pairing->steps->note_count ? pairing->note_of_step[band->longest_zone >> 16] : 0;
    lp_mark mark;
    mark.begin = band->begin;
    mark.end = band->end;
    mark.longest = band->longest < 0 ? band->end - band->begin : band->longest;
    mark.count = band->count;
    mark.site = pairing->block->sites[(uint16_t)band->longest_zone];
    mark.flags = (uint8_t)band->flags;
    mark.depth = (uint16_t)(parent - pairing->frames);
    lp_lod_add_mark(&pairing->lod, &mark, note ? &pairing->steps->notes[note - 1].notes : NULL);
}

/* Which zone is a band's longest cannot be predicted, so this has no branch. */
LP_ALWAYS_INLINE void pairing_lengthen_band(lp_pairing_band *band, int64_t end, int64_t duration,
                                            uint32_t zone) {
    const uint32_t if_longer = 0u - (duration > band->longest);
    band->longest_zone ^= (band->longest_zone ^ zone) & if_longer;
    band->longest = LP_MAX(band->longest, duration);
    band->end = end;
    band->count++;
}

static LP_OUT_OF_LINE void pairing_draw_unusual(lp_pairing *pairing, lp_pairing_frame *parent,
                                                int64_t end, int64_t duration, uint32_t zone) {
    const int64_t resolution = pairing->lod.resolution, begin = end - duration;
    lp_pairing_band *band = &parent->children;
    if (end <= band->latest_end && begin - band->end < resolution && duration < resolution) {
        pairing_lengthen_band(band, end, duration, zone);
        return;
    }
    pairing_put_band(pairing, parent);
    band->begin = begin;
    band->end = end;
    band->latest_end = begin + LP_MIN(lp_lod_widest_band(&pairing->lod), LP_MAX_TIME - begin);
    band->longest = duration;
    if (duration >= resolution) {
        band->longest = -1;
        band->latest_end = INT64_MIN;
    }
    band->count = 1;
    band->longest_zone = zone;
    band->flags = 0;
}

/* Nearly every zone ends within a pixel of the band before it, and only lengthens that. */
LP_ALWAYS_INLINE void pairing_draw(lp_pairing *pairing, lp_pairing_frame *parent, int64_t end,
                                   int64_t duration, size_t code, size_t step) {
    lp_pairing_band *band = &parent->children;
    const uint32_t zone = (uint32_t)(step << 16 | code);
    if (LP_RARELY(end > band->latest_end || end - band->end >= pairing->lod.resolution))
        pairing_draw_unusual(pairing, parent, end, duration, zone);
    else
        pairing_lengthen_band(band, end, duration, zone);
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
        pairing_draw(pairing, parent, end, end - frame->begin, frame->code, step);
    else
        parent->children.count = 1;
    if (parent->children.count == 1)
        parent->children.flags = zone->flags;
    return true;
}

static inline uint64_t pairing_two_steps(const uint32_t *steps) {
    uint64_t both;
    memcpy(&both, steps, sizeof both);
    return both;
}

/* A loop that calls one function: takes the leaves that repeat the one that has ended at `step`, as
 * long as each is only counted and only lengthens the band. Returns where the last one ends. */
static LP_OUT_OF_LINE size_t pairing_take_repeats(lp_pairing *pairing, lp_pairing_frame *parent,
                                                  size_t step) {
    const uint32_t *const steps = pairing->steps->steps;
    const int64_t *const times = pairing->steps->times;
    const lp_pairing_site *site = &pairing->sites[pairing->codes[step - 1]];
    lp_pairing_band *band = &parent->children;
    if (site->innermost || !site->counts)
        return step;
    const uint64_t leaf = pairing_two_steps(steps + step - 1);
    const size_t first = step, last = pairing->steps->count - 2;
    const int64_t longest = LP_MIN(band->longest, LP_SHORT_ZONE_NS - 1),
                  /* Up to here, no gap can be as wide as a pixel. */
        latest_end = LP_MIN(band->latest_end, band->end + LP_MIN(pairing->lod.resolution - 1,
                                                                 LP_MAX_TIME - band->end));
    uint32_t *const by_duration = site->counts->by_duration, codes;
    memcpy(&codes, pairing->codes + step - 1, sizeof codes);
    int64_t sum = 0;
    for (; step < last && pairing_two_steps(steps + step + 1) == leaf; step += 2) {
        const int64_t end = times[step + 2], duration = end - times[step + 1];
        if (LP_RARELY(duration > longest || end > latest_end))
            break;
        memcpy(pairing->codes + step + 1, &codes, sizeof codes);
        by_duration[duration]++;
        sum += duration;
    }
    parent->child_ns = lp_wrapping_add(parent->child_ns, sum);
    band->end = times[step];
    band->count += (uint32_t)(step - first) / 2;
    return step;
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
        if (id < pairing->id_count) {
            const size_t code = code_of[id];
            if (LP_RARELY(!code || top == pairing->highest))
                break;
            pairing->codes[step] = (uint16_t)code;
            if (steps[step + 1] != LP_STEP_END) {
                pairing_open(pairing, ++top, code, times[step]);
                continue;
            }
            const int64_t end = times[step + 1], duration = end - times[step];
            const lp_pairing_site *site = &pairing->sites[code];
            pairing->codes[++step] = LP_CODE_OF_END(LP_STEP_END);
            pairing_add_recursion(site->innermost, duration);
            top->child_ns = lp_wrapping_add(top->child_ns, duration);
            if (!draws) {
                top->children.count = 1;
                continue;
            }
            if (LP_RARELY(duration >= LP_SHORT_ZONE_NS || !site->counts))
                pairing_list(pairing, end - duration, end, code);
            else
                site->counts->by_duration[duration]++;
            pairing_draw(pairing, top, end, duration, code, step);
            if (LP_RARELY(step + 4 < last && steps[step + 1] == id && steps[step + 3] == id))
                step = pairing_take_repeats(pairing, top, step);
            continue;
        }
        if (LP_RARELY(id != LP_STEP_END || top == pairing->lowest))
            break;
        const lp_pairing_frame *frame = top--;
        const size_t code = frame->code;
        const int64_t end = times[step], duration = end - frame->begin;
        lp_pairing_site *site = &pairing->sites[code];
        pairing->codes[step] = LP_CODE_OF_END(LP_STEP_END);
        site->innermost = frame->same_site;
        pairing_add_recursion(frame->same_site, duration);
        top->child_ns = lp_wrapping_add(top->child_ns, duration);
        if (!draws) {
            top->children.count = 1;
            continue;
        }
        if (LP_RARELY(duration >= LP_SHORT_ZONE_NS || !site->counts || frame->recursive_ns)) {
            lp_ended_zone *zone = pairing_list(pairing, frame->begin, end, code);
            zone->child_ns = frame->child_ns;
            zone->recursive_ns = frame->recursive_ns;
        } else {
            site->counts->by_duration[duration]++;
            site->counts->child_ns += (uint64_t)frame->child_ns;
        }
        pairing_draw(pairing, top, end, duration, code, step);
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
