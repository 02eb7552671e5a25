#include "kinds/path/history.h"

#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/kind.h"
#include "query/progress.h"
#include "store/store.h"

#include <stdlib.h>

/* A shorter pause between two zones is no idleness. */
#define SHORTEST_PAUSE_NS 1000

typedef struct known_track {
    lapse_id id;
    lp_track_history *history; /* apart, since records move */
} known_track;

bool lp_history_open(lapse_trace *trace, lp_history *history) {
    size_t kinds = 0;
    while (lp_kinds[kinds])
        kinds++;
    *history = (lp_history){.window_length = lp_window_length(trace),
                            .tracks = LP_RECORDS_OF(lapse_id, known_track),
                            .source_states = calloc(kinds + 1, sizeof(void *))};
    if (history->source_states && lp_state_reader_open(trace, &history->reader))
        history->explainer = lp_wait_explainer_create(trace, history->reader.schedules);
    if (!history->explainer) {
        lp_history_close(history);
        return false;
    }
    history->window =
        (lp_dependency_window){trace, history->reader.schedules, INT64_MAX, INT64_MIN};
    return true;
}

static void free_track(lp_track_history *track) {
    if (!track)
        return;
    free(track->states.all);
    free(track->zones.all);
    free(track->dependencies.all);
    free(track);
}

static void forget_window(lp_history *history) {
    const known_track *tracks = history->tracks.all;
    for (size_t i = 0; i < history->tracks.count; i++)
        free_track(tracks[i].history);
    lp_records_free(&history->tracks);
    for (size_t i = 0; history->source_states && lp_kinds[i]; i++) {
        if (history->source_states[i])
            lp_kinds[i]->dependencies->release(history->source_states[i]);
        free(history->source_states[i]);
        history->source_states[i] = NULL;
    }
}

void lp_history_close(lp_history *history) {
    forget_window(history);
    free(history->source_states);
    lp_wait_explainer_destroy(history->explainer);
    lp_state_reader_close(&history->reader);
    *history = (lp_history){0};
}

void lp_history_reach(lp_history *history, int64_t from, int64_t time) {
    lp_dependency_window *window = &history->window;
    int64_t length = history->window_length;
    if (time > window->to || LP_MAX(from, time - lp_history_least_reach(history)) < window->from) {
        forget_window(history);
        window->from = LP_MAX(from, time - length);
        window->to = history->reads_ahead ? LP_MAX(time, window->from + length) : time;
    }
    lp_schedules_hold(window->schedules, window->from, window->to);
}

LP_ORDER(compare_dependencies, lp_dependency, LP_RISING(end), LP_FALLING(is_inferred),
         LP_RISING(released), LP_RISING(by));

static void settle_overlaps(lp_dependencies *list) {
    if (!list->count)
        return;
    lp_sort(list->all, list->count, sizeof *list->all, compare_dependencies, NULL);
    size_t first = list->count;
    int64_t free_until = INT64_MAX;
    for (size_t i = list->count; i-- > 0;) {
        lp_dependency one = list->all[i];
        if (one.end > free_until)
            continue;
        free_until = one.begin;
        list->all[--first] = one;
    }
    list->count -= first;
    memmove(list->all, list->all + first, list->count * sizeof *list->all);
}

static bool read_track(lp_history *history, lapse_id id, lp_track_history *track) {
    const lp_dependency_window *window = &history->window;
    bool going = lp_read_states(&history->reader, id, window->from, window->to, &track->states);
    for (size_t i = 0; going && lp_kinds[i]; i++) {
        const lp_dependency_source *source = lp_kinds[i]->dependencies;
        if (!source)
            continue;
        void **state = &history->source_states[i];
        *state = *state ? *state : calloc(1, source->state_size);
        going = *state && source->add(*state, window, id, &track->dependencies);
    }
    settle_overlaps(&track->dependencies);
    return going && !lp_progress_is_cancelled();
}

static lp_track_history *get_track(lp_history *history, lapse_id id) {
    known_track *known = lp_records_get(&history->tracks, &id);
    if (!known || known->history)
        return known ? known->history : NULL;
    lp_track_history *track = calloc(1, sizeof *track);
    if (track && read_track(history, id, track))
        return known->history = track;
    free_track(track);
    return NULL;
}

const lp_track_history *lp_history_of(lp_history *history, lapse_id id) {
    return get_track(history, id);
}

const lp_state_spans *lp_history_zones_of(lp_history *history, lapse_id id) {
    const lp_dependency_window *window = &history->window;
    lp_track_history *track = get_track(history, id);
    if (!track || track->has_zones_read || !lp_store_track_extent(window->trace, id).rows)
        return track ? &track->zones : NULL;
    lp_state_spans *spans = &track->zones;
    lapse_zone_cursor *zones = lapse_zones_open(window->trace, id, window->from, window->to);
    bool going = zones;
    spans->count = 0;
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(zones));) {
        lp_state_span *last = spans->count ? &spans->all[spans->count - 1] : NULL;
        if (zone->depth)
            continue;
        if (last && lp_length(last->end, zone->begin) < SHORTEST_PAUSE_NS) {
            last->end = LP_MAX(last->end, zone->end);
            continue;
        }
        last = LP_APPEND(spans->all, spans->count, spans->capacity);
        if (last)
            *last = (lp_state_span){zone->begin, .end = zone->end};
        going = last;
    }
    lapse_zones_close(zones);
    track->has_zones_read = going && !lp_progress_is_cancelled();
    return track->has_zones_read ? spans : NULL;
}
