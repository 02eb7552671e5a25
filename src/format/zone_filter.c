#include "zone_filter.h"

#include "step_bits.h"

typedef struct zone_filter_run {
    const uint16_t *codes;
    const int64_t *times;
    uint64_t begins, ends; /* the steps to take */
} zone_filter_run;

/* The zones that are open between runs, by depth. Those of depths that the filter holds back may be
 * out of date. */
typedef struct zone_filter_stack {
    int64_t begins[LAPSE_MAX_DEPTH];
    uint16_t codes[LAPSE_MAX_DEPTH];
    size_t depth;
} zone_filter_stack;

/* With the begins held to what nesting allows, as in lp_replay. */
static void zone_filter_inherit(zone_filter_stack *stack, const lp_replay_state *state) {
    memset(stack, 0, sizeof *stack);
    stack->depth = state->depth;
    int64_t begin = state->times[0];
    for (size_t level = state->depth; level > 0; level--) {
        stack->begins[level - 1] = begin = LP_MIN(begin, state->frames[level].begin);
        stack->codes[level - 1] = state->frames[level].code;
    }
}

/* Takes `count` steps, but for the leaves that are too short. A leaf is an end right
 * after a begin, and lasts for that end's delta. False if an end is unusual. */
static inline bool zone_filter_take_steps(lp_step_sorter *sort, const uint8_t *deltas, size_t count,
                                          uint8_t shortest, zone_filter_run *run) {
    lp_step_bits bits;
    bool is_plain;
    if (LP_RARELY(count < LP_STEPS_IN_A_WORD)) {
        uint16_t last_codes[LP_STEPS_IN_A_WORD] = {0};
        uint8_t last_deltas[LP_STEPS_IN_A_WORD] = {0};
        memcpy(last_codes, run->codes, count * sizeof *last_codes);
        memcpy(last_deltas, deltas, count);
        is_plain = sort(last_codes, last_deltas, shortest, &bits);
    } else {
        is_plain = sort(run->codes, deltas, shortest, &bits);
    }
    uint64_t steps = UINT64_MAX >> (LP_STEPS_IN_A_WORD - count);
    uint64_t leaves = steps & bits.ends & ~bits.ends << 1 & bits.quick;
    steps &= ~(leaves | leaves >> 1);
    run->begins = steps & ~bits.ends;
    run->ends = steps & bits.ends;
    return is_plain;
}

static inline size_t zone_filter_count_bits(uint64_t bits) {
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    bits = (bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (size_t)(bits * UINT64_C(0x0101010101010101) >> 56);
}

/* Passes over a run that cannot reach the filter's depths, whatever the order of its steps. */
static inline bool zone_filter_skips(const lp_zone_filter *zone_filter, zone_filter_stack *stack,
                                     const zone_filter_run *run) {
    if (zone_filter->first_depth == 0 && zone_filter->end_depth >= LAPSE_MAX_DEPTH)
        return false;
    size_t depth = stack->depth, ends = zone_filter_count_bits(run->ends);
    size_t begins = zone_filter_count_bits(run->begins);
    if (ends > depth || depth + begins > LAPSE_MAX_DEPTH ||
        (depth - ends < zone_filter->end_depth && depth + begins > zone_filter->first_depth))
        return false;
    stack->depth = depth + begins - ends;
    return true;
}

static inline void zone_filter_add_zone(const lp_zone_filter *zone_filter, lp_zone_block *block,
                                        int64_t begin, int64_t end, uint16_t code, size_t depth) {
    if (depth < zone_filter->first_depth ||
        depth >= LP_MIN(zone_filter->end_depth, LAPSE_MAX_DEPTH))
        return;
    lp_ended_zone *zone = &block->zones[block->zone_count++];
    zone->begin = begin;
    zone->end = end;
    zone->code = code;
    zone->flags = zone->place.parent = 0;
    zone->place.depth = (uint16_t)depth;
}

/* An end belongs to the nearest begin before it that is still left, or else to the stack's top.
 * False if the steps are not well nested. */
static LP_OUT_OF_LINE bool zone_filter_pair_steps(const lp_zone_filter *zone_filter,
                                                  const uint64_t *lengths, zone_filter_stack *stack,
                                                  const zone_filter_run *run,
                                                  lp_zone_block *block) {
    const uint16_t *const codes = run->codes;
    const int64_t *const times = run->times;
    uint64_t begins = run->begins;
    for (uint64_t ends = run->ends; ends; ends &= ends - 1) {
        uint64_t around = begins & (ends ^ (ends - 1));
        int64_t end = times[lp_lowest_bit(ends)];
        if (LP_RARELY(!around)) {
            if (stack->depth == 0)
                return false;
            size_t depth = --stack->depth;
            if (lengths[stack->codes[depth]] & lp_length_bit(end - stack->begins[depth]))
                zone_filter_add_zone(zone_filter, block, stack->begins[depth], end,
                                     stack->codes[depth], depth);
            continue;
        }
        size_t at = lp_highest_bit(around);
        begins ^= (uint64_t)1 << at;
        if (LP_RARELY(lengths[codes[at]] & lp_length_bit(end - times[at])))
            zone_filter_add_zone(zone_filter, block, times[at], end, codes[at],
                                 stack->depth + zone_filter_count_bits(around) - 1);
    }
    size_t depth = stack->depth;
    for (; begins && depth < LAPSE_MAX_DEPTH; begins &= begins - 1, depth++) {
        stack->begins[depth] = times[lp_lowest_bit(begins)];
        stack->codes[depth] = codes[lp_lowest_bit(begins)];
    }
    stack->depth = depth;
    return !begins;
}

bool lp_sift(const lp_zone_filter *zone_filter, const lp_id_map *ids, lp_replay_state *state,
             const uint8_t *deltas, lp_zone_block *block) {
    const uint8_t shortest = (uint8_t)LP_MAX(LP_MIN(zone_filter->shortest, LP_LONG_DELTA), 0);
    if (block->note_count || state->step_count == 0)
        return false;
    for (size_t code = 0; code < block->code_count; code++)
        state->lengths[code] = zone_filter->lengths
                                   ? zone_filter->lengths[lp_map_id(ids, block->sites[code])]
                                   : UINT64_MAX;
    zone_filter_stack stack;
    zone_filter_inherit(&stack, state);
    block->zone_count = 0;
    lp_step_sorter *const sort = lp_choose_step_sorter();
    for (size_t at = 0; at < state->step_count; at += LP_STEPS_IN_A_WORD) {
        zone_filter_run run = {state->codes + at, state->times + at, 0, 0};
        size_t count = LP_MIN(state->step_count - at, LP_STEPS_IN_A_WORD);
        if (!zone_filter_take_steps(sort, deltas + at, count, shortest, &run) ||
            !(zone_filter_skips(zone_filter, &stack, &run) ||
              zone_filter_pair_steps(zone_filter, state->lengths, &stack, &run, block)))
            return false;
    }
    block->ancestors[0].code = block->ancestors[0].parent = 0;
    /* The stated number has not been checked. */
    block->block_stats.rows = LP_MIN(zone_filter->end_depth, LAPSE_MAX_DEPTH);
    return block->block_stats.open_depth == stack.depth &&
           block->block_stats.counts[LP_COUNT_FINISHED] ==
               (state->depth + state->step_count - stack.depth) / 2;
}
