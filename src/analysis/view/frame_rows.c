#include "analysis/view/frame_rows.h"

#include "format/block.h"

static bool feed(lp_digest *digest, void *state, const lapse_event *event) {
    (void)state;
    int64_t duration = LP_MAX(0, lp_clamp_time(event->duration));
    lp_item frame = {.begin = lp_clamp_time(event->time) - duration,
                     .end = event->time,
                     .key = (int64_t)LP_MIN(event->number, (uint64_t)LP_MAX_TIME),
                     .high = event->flags & LAPSE_FRAME_IS_STARTUP ? -1 : (double)duration,
                     .flags = event->flags};
    return event->type != LAPSE_EVENT_FRAME || lp_digest_add(digest, event->subject, &frame);
}

const lp_digest_kind lp_frame_digest = {.family = LAPSE_FAMILY_FRAMES, .feed = feed};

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

bool lp_frame_bars_fill(const lp_digest *frames, lapse_id set, lp_frame_bars *bars) {
    return lp_digest_walk(frames, set, add_to_bars, bars);
}

#define UNFIT INT64_MAX

typedef struct search {
    lp_frame_pick pick;
    int64_t value;
    int64_t distance; /* that the best frame has at most; UNFIT at first */
    lp_run *found;
} search;

/* No frame of the run is nearer than this, and for a single frame it is exact. */
static int64_t least_distance(const search *searching, const lp_run *run) {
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
    search *searching = context;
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

bool lp_frame_pick_one(const lp_digest *frames, lapse_id set, lp_frame_pick pick, int64_t value,
                       lp_run *frame) {
    frame->count = 0;
    return lp_digest_walk(frames, set, look_closer, &(search){pick, value, UNFIT, frame});
}
