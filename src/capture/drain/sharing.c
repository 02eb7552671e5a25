/* Sharing out the threads of a round among the stage's workers.
 *
 * Two phases alternate. In the first, each reader that is behind takes its plain begins and ends on
 * some worker, up to any other entry or a full block; that touches only its own track and buffers.
 * In the second, the drain's thread gets each past what has stopped it. Nothing else happens in the
 * first, so the rest of the drain needs no locks. What is left is read as in any round. */
#include "source.h"

enum {
    /* Fewer are taken sooner than they are handed over. A reader that has had fewer stays on the
     * drain's thread for so many more, and for twice as long each time. */
    LP_FEWEST_SHARED_STEPS = 2048,
    LP_MOST_UNSHARED_STEPS = 64 * LP_FEWEST_SHARED_STEPS
};

/* A fiber's track might be another reader's too. */
static bool may_be_shared_out(const lp_reader *reader) {
    return reader->track && reader->track == reader->own_track && !reader->hole_count &&
           lp_chain_is_behind(reader);
}

static void take_plainly(void *readers, size_t which) {
    lp_reader_run_plainly(((lp_reader **)readers)[which]);
}

/* False if it has no more to share in this round. */
static bool get_past_stop(lp_reader *reader) {
    const uint64_t position = lp_track_position(reader->track);
    lp_chain_report(reader);
    reader->unshared_steps = position - reader->shared_from >= LP_FEWEST_SHARED_STEPS
                                 ? 0
                                 : LP_MIN(2 * reader->unshared_steps + LP_FEWEST_SHARED_STEPS / 8,
                                          (uint32_t)LP_MOST_UNSHARED_STEPS);
    return lp_reader_run_to_plain(reader, position + reader->unshared_steps) &&
           may_be_shared_out(reader);
}

void lp_source_share_out(lp_source *source) {
    lp_stage *stage = source->drain->stage;
    lp_reader **behind = source->queue;
    size_t count = 0;
    for (size_t i = 0; stage && i < source->reader_count; i++)
        if (may_be_shared_out(source->readers[i]))
            behind[count++] = source->readers[i];
    while (count > 1) {
        for (size_t i = 0; i < count; i++)
            behind[i]->shared_from = lp_track_position(behind[i]->track);
        if (!stage->share(stage, take_plainly, (void *)behind, count))
            return;
        size_t left = 0;
        for (size_t i = 0; i < count; i++)
            if (get_past_stop(behind[i]))
                behind[left++] = behind[i];
        count = left;
    }
}
