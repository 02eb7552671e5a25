/* The stacks that a program takes itself. Most come again and again, so the ids of recent ones are
 * remembered by a hash of their frames. A new one mostly has the outer frames of the last. */
#include "source.h"

enum {
    LP_RECENT_STACKS = 4096
};

struct lp_known_stack {
    uint64_t hash;
    lapse_stack_id id;
};

struct lp_recent_stack {
    struct lp_known_stack by_hash[LP_RECENT_STACKS];
    uint64_t frames[LAPSE_MAX_STACK_DEPTH]; /* of the last that was defined */
    lapse_location_id locations[LAPSE_MAX_STACK_DEPTH];
};

static lapse_location_id locate_script_call(lp_source *source, lapse_id id) {
    const lp_record *call = lp_pool_record(source->pool, id, LP_RECORD_SCRIPT_CALL);
    if (!call)
        return lp_encoder_location(source->drain->encoder, 0, LP_CUT_ADDRESS);
    const lp_symbol_record symbol = {lp_record_name(call), lp_record_file(call),
                                     lp_record_file(call), (int32_t)call->site.color,
                                     (int32_t)call->site.line};
    return lp_encoder_named_location(source->drain->encoder, 0, &symbol);
}

static lapse_location_id locate_frame(lp_source *source, uint64_t frame) {
    if (frame >= LP_FRAME_IN_SCRIPT)
        return locate_script_call(source, lp_frame_record(frame));
    lapse_id module = lp_frame_record(frame);
    return lp_encoder_location(source->drain->encoder,
                               module ? lp_source_import(source, module, LP_RECORD_MODULE) : 0,
                               lp_frame_address(frame));
}

static uint64_t frame_at(lapse_text frames, size_t index) {
    return lp_read_u64((const uint8_t *)frames.bytes + index * sizeof(uint64_t));
}

/* Both lists end with the outermost frame, so what the last stack shares is in its place. */
static lapse_stack_id define_stack(lp_source *source, lp_recent_stack *recent, lapse_text frames) {
    const size_t count = LP_MIN(frames.size / sizeof(uint64_t), LAPSE_MAX_STACK_DEPTH);
    uint64_t *known = recent->frames + LAPSE_MAX_STACK_DEPTH - count;
    lapse_location_id *locations = recent->locations + LAPSE_MAX_STACK_DEPTH - count;
    for (size_t i = 0; i < count; i++)
        if (known[i] != frame_at(frames, i) || !locations[i])
            locations[i] = locate_frame(source, known[i] = frame_at(frames, i));
    return count ? lp_encoder_stack(source->drain->encoder, locations, count) : 0;
}

/* Unlike in lp_hash_bytes, no frame's term waits for that of the one before. */
static uint64_t hash_of_frames(lapse_text frames) {
    uint64_t sum = 0;
    for (size_t i = 0; i < frames.size / sizeof(uint64_t); i++) {
        uint64_t term = (frame_at(frames, i) ^ (i + 1) * 0xd6e8feb86659fd93u) * 0x9e3779b97f4a7c15u;
        term = (term ^ term >> 32) * 0xd6e8feb86659fd93u;
        sum += term ^ term >> 32;
    }
    return sum;
}

lapse_stack_id lp_source_stack(lp_source *source, lapse_text frames) {
    if (!source->recent_stacks)
        source->recent_stacks = (lp_recent_stack *)lp_calloc(1, sizeof *source->recent_stacks);
    lp_recent_stack *recent = source->recent_stacks;
    if (!recent)
        return 0;
    const uint64_t hash = hash_of_frames(frames);
    struct lp_known_stack *known = &recent->by_hash[hash % LP_RECENT_STACKS];
    if (known->hash != hash || !lp_encoder_stack_is_fresh(source->drain->encoder, known->id)) {
        known->hash = hash;
        known->id = define_stack(source, recent, frames);
    }
    return known->id;
}
