#include "query/replay.h"

#include "store/store.h"

bool lp_replay_step_to(lp_event_replay *replay, int64_t until) {
    lp_replay_free(replay);
    if (!lp_pauses_load(replay->trace, &replay->pauses))
        return false;
    uint64_t earlier_breaks = 0;
    for (replay->next_pause = 0;
         lp_pauses_next_break(&replay->pauses, &replay->next_pause, replay->from);)
        earlier_breaks++;
    replay->step.is_outdated |= earlier_breaks != replay->breaks;
    replay->step.is_cut_short = false;
    replay->until = until;
    replay->events = lapse_events_open(replay->trace, replay->family, 0, replay->from, until);
    return replay->events;
}

const lapse_event *lp_replay_next_event(lp_event_replay *replay) {
    const lapse_event *event = lapse_events_next(replay->events);
    lp_step *step = &replay->step;
    if (event)
        step->events++;
    else if ((step->is_cut_short = lp_events_were_cut_short(replay->events, &step->rest_from)))
        replay->until = step->rest_from - 1;
    return event;
}

static int64_t end_of_step(const lp_event_replay *replay) {
    return replay->until + (replay->until < INT64_MAX);
}

const lp_pause *lp_replay_next_break(lp_event_replay *replay, const lapse_event *event) {
    const lp_pause *pause = lp_pauses_next_break(&replay->pauses, &replay->next_pause,
                                                 event ? event->time : end_of_step(replay));
    replay->breaks += pause != NULL;
    return pause;
}

void lp_replay_end_step(lp_event_replay *replay) {
    lapse_events_close(replay->events);
    replay->events = NULL;
    replay->from = end_of_step(replay);
}

lp_event_replay lp_replay_copy(const lp_event_replay *replay) {
    lp_event_replay copy = *replay;
    copy.pauses = (lp_pauses){0};
    return copy;
}

void lp_replay_free(lp_event_replay *replay) {
    lapse_events_close(replay->events);
    replay->events = NULL;
    lp_pauses_free(&replay->pauses);
}
