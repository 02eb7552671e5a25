/* A block's steps are its begins and ends in order, and unpacking it gives every zone that ends in
 * it. The few that it leaves open are looked up ahead, in the blocks that the index says have zones
 * that began so early. So memory does not grow with the trace. */
#include "store/cursors/zone_walk.h"

#include "store/cursors/walk.h"
#include "store/owners.h"

#include <stdlib.h>

/* What becomes of a begin in its block, unless it is the index of its zone there. */
enum {
    STAYS_OPEN = UINT16_MAX,
    RETRACTED = UINT16_MAX - 1
};

/* Holds one block at a time. Its begins are numbered: those that it inherits, then its steps. */
typedef struct block_reader {
    lp_store_query query;
    lp_walk walk;
    lp_zone_run run;
    const lp_replay_state *steps;
    uint16_t fates[LAPSE_MAX_DEPTH + LP_MAX_STEPS];
} block_reader;

/* A zone that outlasts the block in which it begins. */
typedef struct long_zone {
    int64_t begin; /* on the file's clock; later blocks know the zone by it */
    bool is_found;
    lapse_zone zone;
    lapse_zone_notes notes;
    lp_buffer texts;
} long_zone;

typedef struct walk {
    const lp_zone_visitor *visitor;
    bool going;
    block_reader here, ahead;
    size_t depth, long_depth;
    const lapse_zone *open[LAPSE_MAX_DEPTH]; /* null for one that is not visited */
    lapse_zone short_zones[LAPSE_MAX_DEPTH];
    long_zone long_zones[LAPSE_MAX_DEPTH];
} walk;

/* False if the block is damaged or has no steps. */
static bool read_block(block_reader *reader, const lp_ref *leaf) {
    const lp_track_stream *source = reader->walk.source;
    const lp_zone_block *block = lp_fetch_steps(reader->query.work, source, leaf);
    const lp_replay_state *steps = reader->steps = &reader->query.work->unpacker.replay;
    if (!block || !steps->step_count)
        return false;
    reader->run =
        (lp_zone_run){.block = block, .track = source->track, .clock = reader->query.clock};
    uint16_t open[LAPSE_MAX_DEPTH] = {0}, zone = 0;
    size_t inherited = block->inherited.depth, depth = 0;
    for (size_t at = 0; at < inherited + steps->step_count; at++) {
        unsigned code = at < inherited ? LP_FIRST_SITE_CODE : steps->codes[at - inherited];
        if (code >= LP_FIRST_SITE_CODE)
            reader->fates[open[depth++] = (uint16_t)at] = STAYS_OPEN;
        else
            reader->fates[open[--depth]] =
                code == LP_CODE_OF_END(LP_STEP_RETRACT) ? RETRACTED : zone++;
    }
    return true;
}

/* How many of the first `depth` long zones a block inherits: all, unless blocks were left out. */
static size_t count_inherited(const walk *state, const lp_zone_block *block, size_t depth) {
    size_t count = 0;
    while (count < LP_MIN(depth, block->inherited.depth) &&
           block->inherited.zones[count].begin == state->long_zones[count].begin)
        count++;
    return count;
}

static bool keep(long_zone *kept, const lp_zone_run *run, size_t index) {
    lp_zone_of_run(run, &run->block->zones[index], &kept->zone);
    kept->is_found = true;
    if (!kept->zone.notes)
        return true;
    lapse_zone_notes *notes = &kept->notes;
    *notes = *kept->zone.notes;
    kept->zone.notes = notes;
    kept->texts.size = 0;
    lp_put_bytes(&kept->texts, notes->name.bytes, notes->name.size);
    lp_put_bytes(&kept->texts, notes->text.bytes, notes->text.size);
    notes->name.bytes = kept->texts.bytes ? (const char *)kept->texts.bytes : "";
    notes->text.bytes = notes->name.bytes + notes->name.size;
    return !kept->texts.failed;
}

/* Finds the zones that this block leaves open, from the current depth inwards. */
static void look_ahead(walk *state) {
    block_reader *ahead = &state->ahead;
    size_t wanted = state->depth;
    state->long_depth = state->here.steps->depth;
    for (size_t depth = state->depth; depth < state->long_depth; depth++) {
        long_zone *zone = &state->long_zones[depth];
        zone->begin = state->here.steps->frames[depth + 1].begin;
        zone->is_found = false;
        wanted += zone->begin <= state->here.query.to;
    }
    state->going &= lp_walk_copy(&ahead->walk, &state->here.walk);
    for (lp_ref leaf; state->going && wanted > state->depth;) {
        ahead->query.to = state->long_zones[wanted - 1].begin;
        if (!lp_walk_next_leaf(&ahead->walk, &ahead->query, &leaf))
            break;
        if (!read_block(ahead, &leaf))
            continue;
        wanted = count_inherited(state, ahead->run.block, wanted);
        for (; wanted > state->depth && ahead->fates[wanted - 1] != STAYS_OPEN; wanted--)
            if (ahead->fates[wanted - 1] != RETRACTED)
                state->going &=
                    keep(&state->long_zones[wanted - 1], &ahead->run, ahead->fates[wanted - 1]);
    }
}

static void begin_zone(walk *state, unsigned fate) {
    const block_reader *here = &state->here;
    const lapse_zone *zone = NULL;
    if (fate == STAYS_OPEN) {
        if (state->depth >= state->long_depth)
            look_ahead(state);
        const long_zone *ahead = &state->long_zones[state->depth];
        zone = ahead->is_found ? &ahead->zone : NULL;
    } else if (fate != RETRACTED) {
        const lp_ended_zone *ended = &here->run.block->zones[fate];
        if (ended->begin <= here->query.to && ended->end >= here->query.from) {
            lp_zone_of_run(&here->run, ended, &state->short_zones[state->depth]);
            zone = &state->short_zones[state->depth];
        }
    }
    state->open[state->depth++] = zone;
    if (zone && state->going)
        state->going = state->visitor->begin(state->visitor->context, zone);
}

static void end_zones_down_to(walk *state, size_t depth) {
    while (state->depth > depth)
        if (state->open[--state->depth] && state->going)
            state->visitor->end(state->visitor->context, state->open[state->depth]);
}

static void walk_block(walk *state) {
    const block_reader *here = &state->here;
    size_t inherited = here->run.block->inherited.depth;
    end_zones_down_to(state, count_inherited(state, here->run.block, state->depth));
    state->long_depth = 0;
    while (state->depth < inherited)
        begin_zone(state, here->fates[state->depth]);
    for (size_t step = 0; step < here->steps->step_count; step++)
        if (here->steps->codes[step] >= LP_FIRST_SITE_CODE)
            begin_zone(state, here->fates[inherited + step]);
        else
            end_zones_down_to(state, state->depth - 1);
}

static void walk_track(walk *state, lapse_trace *trace, lapse_id track, int64_t from, int64_t to) {
    block_reader *here = &state->here, *ahead = &state->ahead;
    state->going &= lp_query_start(&here->query, trace, LP_FAMILY_ZONES, track, from, to);
    state->going &= lp_query_start(&ahead->query, trace, LP_FAMILY_ZONES, track, from, to);
    here->walk.source = here->query.sources;
    for (lp_ref leaf; state->going && here->query.source_count &&
                      lp_walk_next_leaf(&here->walk, &here->query, &leaf) &&
                      lp_query_advance(&here->query, &leaf);)
        if (read_block(here, &leaf))
            walk_block(state);
    end_zones_down_to(state, 0);
    lp_walk_free(&here->walk);
    lp_walk_free(&ahead->walk);
    lp_query_end(&here->query);
    lp_query_end(&ahead->query);
}

static uint64_t weight_of(const lapse_trace *trace, const bool *tracks, lapse_id id) {
    bool wanted = lp_is_track(lapse_trace_definition(trace, id)) && (!tracks || tracks[id]);
    return wanted ? 1 + lapse_trace_count_zones(trace, id) : 0;
}

bool lp_walk_zones(lapse_trace *trace, const bool *tracks, int64_t from, int64_t to,
                   const lp_zone_visitor *visitor) {
    walk *state = calloc(1, sizeof *state);
    if (!state)
        return false;
    state->visitor = visitor;
    state->going = true;
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    uint64_t total = 0, done = 0;
    for (lapse_id id = 1; id <= last_id; id++)
        total += weight_of(trace, tracks, id);
    for (lapse_id id = 1; id <= last_id && state->going; id++) {
        uint64_t before = done;
        done += weight_of(trace, tracks, id);
        if (done == before)
            continue;
        lp_store_progress_span((double)before / (double)total, (double)done / (double)total);
        walk_track(state, trace, id, from, to);
    }
    lp_store_progress_span(0, 1);
    bool going = state->going;
    for (size_t depth = 0; depth < LAPSE_MAX_DEPTH; depth++)
        lp_buffer_free(&state->long_zones[depth].texts);
    free(state);
    return going;
}
