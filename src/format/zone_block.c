#include "zone_block.h"

#include "../base/search.h"

size_t lp_first_zone_ending_from(const lp_zone_block *block, int64_t time) {
    size_t place;
    LP_LOWER_BOUND(place, block->zone_count, block->zones[place].end < time);
    return place;
}

bool lp_zone_add_discarded(lp_zone_block *block, size_t zone, uint64_t ns) {
    if (!block->has_discarded_children) {
        if (!LP_RESERVE(block->discarded_ns, block->discarded_ns_capacity, block->zone_count))
            return false;
        memset(block->discarded_ns, 0, block->zone_count * sizeof *block->discarded_ns);
        block->has_discarded_children = true;
    }
    lp_ended_zone *parent = &block->zones[zone];
    ns = LP_MIN(ns, (uint64_t)lp_ended_self_ns(parent));
    block->discarded_ns[zone] += (int64_t)ns;
    parent->child_ns += (int64_t)ns;
    return true;
}

bool lp_zone_block_reserve(lp_zone_block *block, size_t depth, size_t steps) {
    return LP_RESERVE(block->zones, block->zones_capacity, (depth + steps) / 2 + 1) &&
           LP_RESERVE(block->ancestors, block->ancestors_capacity, depth + steps + 1);
}

size_t lp_zone_block_memory(const lp_zone_block *block) {
    return block->sites_capacity * sizeof *block->sites +
           block->zones_capacity * sizeof *block->zones +
           block->ancestors_capacity * sizeof *block->ancestors +
           block->notes_capacity * sizeof *block->notes +
           block->note_of_zone_capacity * sizeof *block->note_of_zone + block->texts.capacity +
           block->discards_capacity * sizeof *block->discards +
           block->discarded_ns_capacity * sizeof *block->discarded_ns +
           block->inherited.capacity * sizeof *block->inherited.zones;
}

void lp_zone_block_free(lp_zone_block *block) {
    lp_free(block->sites);
    lp_free(block->zones);
    lp_free(block->ancestors);
    lp_free(block->notes);
    lp_free(block->note_of_zone);
    lp_buffer_free(&block->texts);
    lp_free(block->discards);
    lp_free(block->discarded_ns);
    lp_free(block->inherited.zones);
    memset(block, 0, sizeof *block);
}

/* Links the frames that are open at the start, and holds them to what nesting allows. */
static void replay_enter(lp_replay_state *state, lp_zone_block *block) {
    memset(state->innermost, 0, block->code_count * sizeof *state->innermost);
    memset(&state->frames[0], 0, sizeof state->frames[0]);
    block->ancestors[0].code = block->ancestors[0].parent = 0;
    for (uint32_t level = 1; level <= state->depth; level++) {
        lp_replay_frame *frame = &state->frames[level];
        frame->inside.parent = frame->inside.depth = (uint16_t)level;
        frame->same_site = state->innermost[frame->code];
        state->innermost[frame->code] = (uint16_t)level;
        block->ancestors[level].code = frame->code;
        block->ancestors[level].parent = (uint16_t)(level - 1);
    }
    int64_t inner_begin = state->step_count ? state->times[0] : LP_MAX_TIME;
    for (uint32_t level = state->depth; level > 0; level--) {
        lp_replay_frame *frame = &state->frames[level];
        frame->begin = LP_MIN(frame->begin, inner_begin);
        frame->child_ns = LP_MAX(0, LP_MIN(frame->child_ns, inner_begin - frame->begin));
        frame->recursive_ns = LP_MAX(0, frame->recursive_ns);
        inner_begin = state->inherited_begins[level] = frame->begin;
    }
}

/* A zone's time counts as recursion for the nearest zone of its site around it. */
static inline void replay_add_recursion(lp_replay_state *state, size_t level, int64_t ns) {
    if (level)
        state->frames[level].recursive_ns = lp_wrapping_add(state->frames[level].recursive_ns, ns);
}

/* The loop that every zone passes through, each time it is read.
 * Most zones are leaves, which need no frame. The top frame's child_ns is kept in a variable, and
 * the end of the steps is found as a retraction too many, so that no other step has to look. */
static bool replay_steps(lp_replay_state *state, lp_zone_block *block) {
    const uint16_t *const codes = state->codes;
    const int64_t *const times = state->times;
    lp_replay_frame *top = state->frames + state->depth;
    lp_ended_zone *zone = block->zones;
    const lp_replay_frame *deepest_parent = NULL;
    size_t ancestor = state->depth;
    int64_t child_ns = top->child_ns;
    state->codes[state->step_count] = LP_CODE_OF_END(LP_STEP_RETRACT);
    for (size_t i = 0;; i++) {
        size_t code = codes[i];
        if (code >= LP_FIRST_SITE_CODE) {
            if (LP_RARELY(top == state->frames + LAPSE_MAX_DEPTH))
                return false;
            int64_t begin = times[i];
            if (codes[i + 1] != LP_CODE_OF_END(LP_STEP_END)) {
                block->ancestors[++ancestor].code = (uint16_t)code;
                block->ancestors[ancestor].parent = top->inside.parent;
                uint16_t level = (uint16_t)(top->inside.depth + 1);
                top->child_ns = child_ns;
                top++;
                top->begin = begin;
                top->recursive_ns = child_ns = 0;
                top->inside.parent = (uint16_t)ancestor;
                top->inside.depth = level;
                top->code = (uint16_t)code;
                top->same_site = state->innermost[code];
                state->innermost[code] = level;
                continue;
            }
            int64_t end = times[++i];
            zone->begin = begin;
            zone->end = end;
            zone->child_ns = zone->recursive_ns = 0;
            zone->code = (uint16_t)code;
            zone->flags = 0;
            replay_add_recursion(state, state->innermost[code], end - begin);
            child_ns = lp_wrapping_add(child_ns, end - begin);
        } else {
            if (LP_RARELY(code == LP_CODE_OF_END(LP_STEP_RETRACT)) && i == state->step_count)
                break;
            if (LP_RARELY(top == state->frames))
                return false;
            const lp_replay_frame *frame = top--;
            int64_t end = times[i], duration = end - frame->begin, recursive_ns = duration;
            state->innermost[frame->code] = frame->same_site;
            zone->begin = frame->begin;
            zone->end = end;
            zone->child_ns = child_ns;
            zone->recursive_ns = frame->recursive_ns;
            zone->code = frame->code;
            zone->flags = 0;
            child_ns = top->child_ns;
            if (LP_RARELY(code != LP_CODE_OF_END(LP_STEP_END))) {
                if (code == LP_CODE_OF_END(LP_STEP_RETRACT))
                    continue;
                zone->flags = LAPSE_ZONE_REPAIRED;
                if (code == LP_CODE_OF_END(LP_STEP_END_UNFINISHED)) {
                    zone->flags = LAPSE_ZONE_UNFINISHED;
                    recursive_ns = frame->recursive_ns;
                    block->block_stats.counts[LP_COUNT_UNFINISHED]++;
                }
            }
            replay_add_recursion(state, frame->same_site, recursive_ns);
            child_ns = lp_wrapping_add(child_ns, duration);
        }
        zone->place = top->inside;
        zone++;
        if (LP_RARELY((uintptr_t)top > (uintptr_t)deepest_parent))
            deepest_parent = top;
    }
    top->child_ns = child_ns;
    state->depth = top->inside.depth;
    block->zone_count = (size_t)(zone - block->zones);
    block->block_stats.counts[LP_COUNT_FINISHED] =
        block->zone_count - block->block_stats.counts[LP_COUNT_UNFINISHED];
    block->block_stats.rows = deepest_parent ? deepest_parent->inside.depth + 1u : 0;
    return true;
}

/* A note on a step that ends no zone belongs to none. */
static bool replay_attach_notes(lp_replay_state *state, lp_zone_block *block) {
    size_t none = block->zone_count;
    if (!LP_RESERVE(block->note_of_zone, block->note_of_zone_capacity, none + 1))
        return false;
    memset(block->note_of_zone, 0, none * sizeof *block->note_of_zone);
    size_t zone = 0;
    for (size_t i = 0; i < state->step_count; i++) {
        bool ends_zone = state->codes[i] < LP_CODE_OF_END(LP_STEP_RETRACT);
        state->by_step[i] = (uint16_t)(ends_zone ? zone : none);
        zone += ends_zone;
    }
    for (size_t i = 0; i < block->note_count; i++)
        if (block->notes[i].step < state->step_count)
            block->note_of_zone[state->by_step[block->notes[i].step]] = (uint16_t)(i + 1);
    return true;
}

/* How many of the zones that were open before a replay it has left open. */
static uint32_t replay_still_open(const lp_replay_state *state, uint32_t inherited) {
    uint32_t level = LP_MIN(inherited, state->depth);
    while (state->frames[level].inside.parent != level)
        level--;
    return level;
}

bool lp_replay(lp_replay_state *state, lp_zone_block *block) {
    replay_enter(state, block);
    uint32_t inherited = state->depth;
    memset(&block->block_stats, 0, sizeof block->block_stats);
    block->has_discarded_children = false;
    if (!replay_steps(state, block))
        return false;
    block->block_stats.open_depth = state->depth;
    block->block_stats.has_discards = block->discard_count != 0;
    block->block_stats.begin = block->header.first_time;
    uint32_t still_open = replay_still_open(state, inherited);
    if (still_open < inherited)
        block->block_stats.begin =
            LP_MIN(block->block_stats.begin, state->inherited_begins[still_open + 1]);
    return block->note_count == 0 || replay_attach_notes(state, block);
}

bool lp_open_zones_reserve(lp_open_zones *open, uint32_t depth) {
    size_t capacity = open->capacity;
    if (!LP_RESERVE(open->zones, capacity, depth))
        return false;
    open->capacity = (uint32_t)capacity;
    return true;
}

bool lp_open_zones_copy(lp_open_zones *copy, const lp_open_zones *open) {
    if (!lp_open_zones_reserve(copy, open->depth))
        return false;
    copy->depth = open->depth;
    if (open->depth)
        memcpy(copy->zones, open->zones, open->depth * sizeof *open->zones);
    return true;
}

bool lp_replay_open_zones(const lp_replay_state *state, const lp_zone_block *block,
                          lp_open_zones *open) {
    open->depth = 0;
    if (!lp_open_zones_reserve(open, state->depth))
        return false;
    open->depth = state->depth;
    for (uint32_t i = 0; i < state->depth; i++) {
        const lp_replay_frame *frame = &state->frames[i + 1];
        open->zones[i].begin = frame->begin;
        open->zones[i].child_ns = frame->child_ns;
        open->zones[i].recursive_ns = frame->recursive_ns;
        open->zones[i].site = block->sites[frame->code];
    }
    return true;
}
