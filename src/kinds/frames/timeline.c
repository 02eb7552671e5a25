/* A row for each frame set. key: the number. high: the duration, or -1 for the start-up frame.
 * flags: the event's. */
#include "kinds/frames/timeline.h"

#include "common/containers.h"
#include "format/block.h"
#include "query/arithmetic.h"

#include <stdlib.h>

#define INTERRUPTION_SHIFT 1

static void *create(lapse_trace *trace) {
    return lp_array_copy(&LP_REPLAY_OF(trace, LAPSE_FAMILY_FRAMES), 1, sizeof(lp_event_replay));
}

static void *copy(const void *original) {
    lp_event_replay copied = lp_replay_copy(original);
    return lp_array_copy(&copied, 1, sizeof copied);
}

static void destroy(void *replay) {
    lp_replay_free(replay);
    free(replay);
}

static bool add_frame(lp_event_index *event_index, const lp_event_replay *replay,
                      const lapse_event *event) {
    lp_frame frame = lp_frame_of_event(replay->trace, &replay->pauses, event);
    lp_item item = {.begin = frame.begin,
                    .end = frame.end,
                    .key = (int64_t)LP_MIN(frame.number, (uint64_t)LP_MAX_TIME),
                    .high =
                        lp_frame_left_out(&frame) ? -1 : (double)lp_length(frame.begin, frame.end),
                    .flags = frame.is_startup | (uint32_t)frame.interrupted << INTERRUPTION_SHIFT};
    return lp_event_index_add(event_index, event->subject, &item);
}

static bool replay_frames(lp_event_index *event_index, void *state, int64_t until, lp_step *step) {
    lp_event_replay *replay = state;
    bool added = lp_replay_step_to(replay, until);
    for (const lapse_event *event; added && (event = lp_replay_next_event(replay));)
        added = event->type != LAPSE_EVENT_FRAME || add_frame(event_index, replay, event);
    while (added && lp_replay_next_break(replay, NULL))
        continue;
    lp_replay_end_step(replay);
    *step = replay->step;
    return added;
}

const lp_event_indexer lp_frames_rows = {.family = LAPSE_FAMILY_FRAMES,
                                         .replay = replay_frames,
                                         .create = create,
                                         .copy = copy,
                                         .destroy = destroy};

lp_frame lp_frame_of_item(const lp_item *item) {
    return (lp_frame){.begin = item->begin,
                      .end = item->end,
                      .number = (uint64_t)item->key,
                      .is_startup = item->flags & LAPSE_FRAME_IS_STARTUP,
                      .interrupted = (uint8_t)(item->flags >> INTERRUPTION_SHIFT)};
}

static bool add_to_bars(void *context, const lp_run *run) {
    lp_frame_bars *bars = context;
    if (run->max_key < bars->first)
        return false;
    if (run->min_key < bars->first)
        return true;
    uint64_t bar = (uint64_t)((run->min_key - bars->first) / bars->group);
    if (bar >= bars->count)
        return false;
    if (bar != (uint64_t)((run->max_key - bars->first) / bars->group))
        return true;
    lp_run_merge(&bars->bars[bar], run);
    return false;
}

bool lp_frame_bars_fill(const lp_event_index *frames, lapse_id set, lp_frame_bars *bars) {
    return lp_event_index_walk(frames, set, add_to_bars, bars);
}

#define UNFIT INT64_MAX

typedef struct pick_search {
    lp_frame_pick pick;
    int64_t value;
    int64_t distance; /* that the best frame has at most; UNFIT at first */
    lp_run *found;
} pick_search;

/* No frame of the run is nearer than this, and for a single frame it is exact. */
static int64_t least_distance(const pick_search *searching, const lp_run *run) {
    int64_t value = searching->value;
    switch (searching->pick) {
    case LP_FRAME_NUMBERED:
        return value >= run->min_key && value <= run->max_key ? 0 : UNFIT;
    case LP_FRAME_AFTER_NUMBER:
        return run->max_key > value ? LP_MAX(run->min_key - value, 1) : UNFIT;
    case LP_FRAME_BEFORE_NUMBER:
        return run->min_key < value ? LP_MAX(value - run->max_key, 1) : UNFIT;
    default:
        return value < run->begin ? run->begin - value : LP_MAX(value - run->end + 1, 0);
    }
}

static bool look_closer(void *context, const lp_run *run) {
    pick_search *searching = context;
    int64_t least = least_distance(searching, run);
    if (least >= searching->distance)
        return false;
    /* Of all that lies before the value only the last frame matters, so nothing there is opened. */
    lp_run last = lp_run_of(&run->last);
    if (least_distance(searching, &last) != least)
        return true;
    *searching->found = last;
    searching->distance = least;
    return false;
}

bool lp_frame_pick_one(const lp_event_index *frames, lapse_id set, lp_frame_pick pick,
                       int64_t value, lp_run *frame) {
    frame->count = 0;
    return lp_event_index_walk(frames, set, look_closer, &(pick_search){pick, value, UNFIT, frame});
}
