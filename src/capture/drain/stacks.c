/* The stacks that a program takes itself. Most come again and again, so the ids of recent ones are
 * remembered by a hash of their frames. */
#include "source.h"

enum {
    LP_RECENT_STACKS = 4096
};

struct lp_recent_stack {
    uint64_t hash;
    lapse_stack_id id;
};

static lapse_location_id locate_frame(lp_source *source, uint64_t frame) {
    lapse_id module = lp_frame_module(frame);
    return lp_encoder_location(source->drain->encoder,
                               module ? lp_source_import(source, module, LP_RECORD_MODULE) : 0,
                               lp_frame_address(frame));
}

static lapse_stack_id define_stack(lp_source *source, lapse_text frames) {
    lapse_location_id locations[LAPSE_MAX_STACK_DEPTH];
    size_t count = LP_MIN(frames.size / sizeof(uint64_t), LAPSE_MAX_STACK_DEPTH);
    for (size_t i = 0; i < count; i++)
        locations[i] =
            locate_frame(source, lp_read_u64((const uint8_t *)frames.bytes + i * sizeof(uint64_t)));
    return count ? lp_encoder_stack(source->drain->encoder, locations, count) : 0;
}

lapse_stack_id lp_source_stack(lp_source *source, lapse_text frames) {
    if (!source->recent_stacks)
        source->recent_stacks =
            (lp_recent_stack *)lp_calloc(LP_RECENT_STACKS, sizeof *source->recent_stacks);
    if (!source->recent_stacks)
        return define_stack(source, frames);
    uint64_t hash = lp_hash_bytes(0, frames.bytes, frames.size);
    lp_recent_stack *recent = &source->recent_stacks[hash % LP_RECENT_STACKS];
    if (recent->hash != hash || !lp_encoder_stack_is_fresh(source->drain->encoder, recent->id)) {
        recent->hash = hash;
        recent->id = define_stack(source, frames);
    }
    return recent->id;
}
