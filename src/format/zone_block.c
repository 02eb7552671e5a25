#include "zone_block.h"

#include <stdlib.h>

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
           block->discards_capacity * sizeof *block->discards;
}

void lp_zone_block_free(lp_zone_block *block) {
    free(block->sites);
    free(block->zones);
    free(block->ancestors);
    free(block->notes);
    free(block->note_of_zone);
    lp_buffer_free(&block->texts);
    free(block->discards);
    memset(block, 0, sizeof *block);
}

/* Links the frames that are open at the start, and holds them to what nesting allows. */
static void replay_enter(lp_replay_state *state, lp_zone_block *block) {
    memset(state->innermost, 0, block->code_count * sizeof *state->innermost);
    memset(&state->frames[0], 0, sizeof state->frames[0]);
    block->ancestors[0].code = block->ancestors[0].parent = 0;
    for (uint32_t level = 1; level <= state->depth; level++) {
        lp_replay_frame *frame = &state->frames[level];
        frame->ancestor = (uint16_t)level;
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
        inner_begin = frame->begin;
    }
}

/* The loop that every zone passes through, once when it is written and once each time it is read.
 * The sums of level 0 take what belongs to no zone, which saves two branches. */
static bool replay_steps(lp_replay_state *state, lp_zone_block *block) {
    lp_replay_frame *const frames = state->frames;
    lp_replay_frame *top = frames + state->depth;
    lp_ancestor *const ancestors = block->ancestors;
    lp_ended_zone *zone = block->zones;
    size_t depth = state->depth, ancestor = depth, rows = 0, unfinished = 0;
    for (size_t i = 0, count = state->step_count; i < count; i++) {
        size_t code = state->codes[i];
        int64_t time = state->times[i];
        if (code >= LP_FIRST_SITE_CODE) {
            if (depth++ == LAPSE_MAX_DEPTH)
                return false;
            ancestors[++ancestor].code = (uint16_t)code;
            ancestors[ancestor].parent = top->ancestor;
            top++;
            top->begin = time;
            top->child_ns = top->recursive_ns = 0;
            top->code = (uint16_t)code;
            top->ancestor = (uint16_t)ancestor;
            top->same_site = state->innermost[code];
            state->innermost[code] = (uint16_t)depth;
            continue;
        }
        if (depth-- == 0)
            return false;
        const lp_replay_frame *frame = top--;
        state->innermost[frame->code] = frame->same_site;
        int64_t duration = time - frame->begin, recursive_ns = duration;
        uint16_t flags = 0;
        if (code != LP_CODE_OF_END(LP_STEP_END)) {
            if (code == LP_CODE_OF_END(LP_STEP_RETRACT))
                continue;
            flags = LAPSE_ZONE_REPAIRED;
            if (code == LP_CODE_OF_END(LP_STEP_END_UNFINISHED)) {
                flags = LAPSE_ZONE_UNFINISHED;
                recursive_ns = frame->recursive_ns;
                unfinished++;
            }
        }
        zone->begin = frame->begin;
        zone->end = time;
        zone->child_ns = frame->child_ns;
        zone->recursive_ns = frame->recursive_ns;
        zone->code = frame->code;
        zone->parent = top->ancestor;
        zone->depth = (uint16_t)depth;
        zone->flags = flags;
        zone++;
        rows = LP_MAX(rows, depth + 1);
        lp_replay_frame *same_site = &frames[frame->same_site];
        same_site->recursive_ns = lp_wrapping_add(same_site->recursive_ns, recursive_ns);
        top->child_ns = lp_wrapping_add(top->child_ns, duration);
    }
    state->depth = (uint32_t)depth;
    block->zone_count = (size_t)(zone - block->zones);
    block->outline.counts[LP_COUNT_FINISHED] = block->zone_count - unfinished;
    block->outline.counts[LP_COUNT_UNFINISHED] = unfinished;
    block->outline.rows = (uint32_t)rows;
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

bool lp_replay(lp_replay_state *state, lp_zone_block *block) {
    replay_enter(state, block);
    /* Frames get overwritten, so note now when the inherited zones began. */
    int64_t begins[LAPSE_MAX_DEPTH + 1];
    uint32_t inherited = state->depth;
    for (uint32_t level = 1; level <= inherited; level++)
        begins[level] = state->frames[level].begin;

    memset(&block->outline, 0, sizeof block->outline);
    if (!replay_steps(state, block))
        return false;
    block->outline.open_depth = state->depth;
    block->outline.has_discards = block->discard_count != 0;
    block->outline.begin = block->header.first_time;
    for (uint32_t level = inherited; level > 0; level--)
        if (level > state->depth || state->frames[level].ancestor != level)
            block->outline.begin = LP_MIN(block->outline.begin, begins[level]);
    return block->note_count == 0 || replay_attach_notes(state, block);
}

bool lp_replay_open_zones(const lp_replay_state *state, const lp_zone_block *block,
                          lp_open_zones *open) {
    size_t capacity = open->capacity;
    open->depth = 0;
    if (!LP_RESERVE(open->zones, capacity, state->depth))
        return false;
    open->capacity = (uint32_t)capacity;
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
