/* Sharing out the threads of a round among the stage's workers.
 *
 * Two phases alternate. In the first, each reader that is behind takes its plain begins and ends on
 * some worker, and sets its plain events aside, up to any other entry or a full block. That touches
 * only its own track and buffers. In the second, the drain's thread writes those events, and gets
 * each reader past what has stopped it. Nothing else happens during the first, so the rest of the
 * drain needs no locks. What is left is read as in any round. */
#include "source.h"

enum {
    LP_MOST_SHARES = 64,
    /* Fewer are taken sooner than they are handed over. A reader that has had fewer stays on the
     * drain's thread for a while, and for twice as long each time. */
    LP_FEWEST_SHARED_STEPS = 2048,
    LP_MOST_UNSHARED_STEPS = 64 * LP_FEWEST_SHARED_STEPS
};

/* Runs it up to where a worker can go on, past this position of its track. False if there is no
 * such place. A fiber's track might be another reader's too. */
static bool prepare_share(lp_reader *reader, uint64_t position) {
    return lp_chain_is_behind(reader) && lp_reader_run_to_plain(reader, position) &&
           reader->track == reader->own_track && !reader->hole_count;
}

static void run_share(void *shares, size_t number) {
    lp_share *share = (lp_share *)shares + number;
    share->first_position = lp_track_position(share->reader->track);
    share->event_count = 0;
    lp_reader_run_plainly(share);
}

/* False if its reader has no more to share in this round. */
static bool finish_share(const lp_share *share) {
    lp_reader *reader = share->reader;
    const uint64_t position = lp_track_position(reader->track);
    for (size_t i = 0; i < share->event_count; i++)
        lp_take_placed_event(reader, &share->events[i]);
    lp_chain_report(reader);
    reader->unshared_steps = position - share->first_position >= LP_FEWEST_SHARED_STEPS
                                 ? 0
                                 : LP_MIN(2 * reader->unshared_steps + LP_FEWEST_SHARED_STEPS / 8,
                                          (uint32_t)LP_MOST_UNSHARED_STEPS);
    return prepare_share(reader, position + reader->unshared_steps);
}

void lp_source_share_out(lp_source *source) {
    lp_drain *drain = source->drain;
    if (!drain->stage || source->reader_count < 2 ||
        !LP_RESERVE(drain->shares, drain->share_capacity,
                    LP_MIN(source->reader_count, (size_t)LP_MOST_SHARES)))
        return;
    for (size_t count = 0, next = 0;;) {
        for (; next < source->reader_count && count < LP_MOST_SHARES; next++)
            if (prepare_share(source->readers[next], 0))
                drain->shares[count++].reader = source->readers[next];
        if (count < 2 || !drain->stage->share(drain->stage, run_share, drain->shares, count))
            return;
        const lp_share *end = drain->shares + count;
        count = 0;
        for (const lp_share *share = drain->shares; share < end; share++)
            if (finish_share(share))
                drain->shares[count++].reader = share->reader;
    }
}
