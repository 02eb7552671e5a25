#include "kinds/samples/samples.h"

#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"
#include "query/scan.h"
#include "store/calls.h"

#include <stdlib.h>

#define BATCH_SAMPLES 16384

typedef struct placed_sample {
    lp_sample sample;
    uint32_t innermost, outermost; /* of the zones so far: a place in `around` plus one, or 0 */
    bool is_inside;
} placed_sample;

/* Remembers which sites match. */
typedef struct chooser {
    const lapse_trace *trace;
    lp_zone_kinds kinds;
    enum site_state {
        UNSEEN,
        CHOSEN,
        PASSED_OVER
    } * states;
} chooser;

struct lp_sample_cursor {
    lapse_trace *trace;
    lp_filter filter;
    chooser zones;
    lapse_event_type type;
    lapse_id track;
    lapse_event_cursor *events;
    placed_sample *batch;
    size_t count, capacity, next;
    lp_zone_around *around; /* the zones that hold any of the batch */
    size_t around_count, around_capacity;
    bool is_placed, failed;
};

static bool limits(lp_zone_kinds kinds) {
    return kinds.site || kinds.names.count;
}

static bool start_chooser(chooser *self, const lapse_trace *trace, lp_zone_kinds kinds) {
    *self = (chooser){trace, kinds, NULL};
    return !kinds.names.count ||
           (self->states =
                calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof *self->states));
}

static bool is_chosen(chooser *self, const lapse_zone *zone) {
    if (!self->states)
        return zone->site == self->kinds.site;
    enum site_state *state = &self->states[zone->site];
    if (*state == UNSEEN)
        *state =
            lp_patterns_match(self->kinds.names, lp_text_of(lp_name_of(self->trace, zone->site)))
                ? CHOSEN
                : PASSED_OVER;
    return *state == CHOSEN || (zone->notes && zone->notes->name.size &&
                                lp_patterns_match(self->kinds.names, zone->notes->name));
}

lp_sample_cursor *lp_sample_cursor_open(lapse_trace *trace, const lp_filter *filter,
                                        lp_zone_kinds inside) {
    lp_sample_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor)
        return NULL;
    *cursor = (lp_sample_cursor){.trace = trace, .filter = *filter, .type = LAPSE_EVENT_SAMPLE};
    cursor->failed = !start_chooser(&cursor->zones, trace, inside);
    return cursor;
}

lp_sample_cursor *lp_count_cursor_open(lapse_trace *trace, const lp_filter *filter,
                                       lp_zone_kinds inside) {
    lp_sample_cursor *cursor = lp_sample_cursor_open(trace, filter, inside);
    if (cursor)
        cursor->type = LAPSE_EVENT_COUNT;
    return cursor;
}

static bool open_next_track(lp_sample_cursor *cursor) {
    const lp_filter *filter = &cursor->filter;
    while (cursor->track < lapse_trace_get_info(cursor->trace)->last_id) {
        lapse_id id = ++cursor->track;
        if (!lp_filter_has_track(filter, id) ||
            !lp_is_track(lapse_trace_definition(cursor->trace, id)) ||
            !lapse_trace_count_events(cursor->trace, id, cursor->type))
            continue;
        cursor->events = lapse_events_open(cursor->trace, LAPSE_FAMILY_OF(cursor->type), id,
                                           filter->from, filter->to);
        cursor->failed = !cursor->events;
        return cursor->events;
    }
    return false;
}

static bool read_batch(lp_sample_cursor *cursor) {
    cursor->count = cursor->next = 0;
    cursor->is_placed = false;
    if (cursor->failed || lp_progress_is_cancelled() ||
        (!cursor->events && !open_next_track(cursor)))
        return false;
    for (const lapse_event *event; (event = lapse_events_next(cursor->events));) {
        if (event->type != cursor->type)
            continue;
        cursor->failed = !LP_RESERVE(cursor->batch, cursor->capacity, cursor->count + 1);
        if (cursor->failed)
            return false;
        cursor->batch[cursor->count++] =
            (placed_sample){.sample = {event->time, lp_sample_weight(event), event->track,
                                       event->stack, event->core, event->flags, event->number,
                                       LP_MIN(event->size, event->number)}};
        if (cursor->count == BATCH_SAMPLES)
            return true;
    }
    lapse_events_close(cursor->events);
    cursor->events = NULL;
    return true;
}

/* Zones come in order of ending, so the first that holds a sample is the innermost. */
static void place_batch(lp_sample_cursor *cursor) {
    placed_sample *batch = cursor->batch;
    cursor->is_placed = true;
    cursor->around_count = 0;
    lapse_zone_cursor *zones =
        lapse_zones_open(cursor->trace, batch->sample.track, batch->sample.time,
                         batch[cursor->count - 1].sample.time);
    cursor->failed |= !zones;
    size_t before_end = 0;
    for (const lapse_zone *zone; zones && (zone = lapse_zones_next(zones));) {
        while (before_end < cursor->count && batch[before_end].sample.time < zone->end)
            before_end++;
        if (!before_end || batch[before_end - 1].sample.time < zone->begin)
            continue;
        cursor->failed |=
            !LP_RESERVE(cursor->around, cursor->around_capacity, cursor->around_count + 1);
        if (cursor->failed)
            break;
        cursor->around[cursor->around_count++] = (lp_zone_around){zone->site, 0};
        const uint32_t place = (uint32_t)cursor->around_count;
        bool chosen = is_chosen(&cursor->zones, zone);
        for (size_t i = before_end; i-- > 0 && batch[i].sample.time >= zone->begin;) {
            *(batch[i].outermost ? &cursor->around[batch[i].outermost - 1].outer
                                 : &batch[i].innermost) = place;
            batch[i].outermost = place;
            batch[i].is_inside |= chosen;
        }
    }
    lapse_zones_close(zones);
}

const lp_sample *lp_sample_cursor_next(lp_sample_cursor *cursor) {
    for (bool takes_all = !limits(cursor->zones.kinds);;) {
        while (cursor->next == cursor->count)
            if (!read_batch(cursor))
                return NULL;
        if (!takes_all && !cursor->is_placed)
            place_batch(cursor);
        const placed_sample *next = &cursor->batch[cursor->next++];
        if (takes_all || next->is_inside)
            return &next->sample;
    }
}

lp_zone_around lp_sample_cursor_outer(const lp_sample_cursor *cursor, lp_zone_around inner) {
    return inner.outer ? cursor->around[inner.outer - 1] : (lp_zone_around){0};
}

lp_zone_around lp_sample_cursor_innermost(lp_sample_cursor *cursor) {
    if (!cursor->is_placed)
        place_batch(cursor);
    return lp_sample_cursor_outer(cursor,
                                  (lp_zone_around){0, cursor->batch[cursor->next - 1].innermost});
}

lapse_id lp_sample_cursor_zone(lp_sample_cursor *cursor) {
    return lp_sample_cursor_innermost(cursor).site;
}

bool lp_sample_cursor_close(lp_sample_cursor *cursor) {
    if (!cursor)
        return false;
    bool succeeded = !cursor->failed && !lp_progress_is_cancelled();
    lapse_events_close(cursor->events);
    free(cursor->zones.states);
    free(cursor->batch);
    free(cursor->around);
    free(cursor);
    return succeeded;
}

bool lp_find_longest_zone(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds kinds,
                          lapse_zone *found) {
    *found = (lapse_zone){0};
    chooser choosing;
    lapse_zone_cursor *zones = start_chooser(&choosing, trace, kinds)
                                   ? lapse_zones_open(trace, 0, filter->from, filter->to)
                                   : NULL;
    for (const lapse_zone *zone; zones && (zone = lapse_zones_next(zones));)
        if ((!found->track ||
             lp_length(zone->begin, zone->end) > lp_length(found->begin, found->end)) &&
            lp_filter_has_track(filter, zone->track) && is_chosen(&choosing, zone))
            *found = *zone;
    found->notes = NULL;
    bool succeeded = zones && !lp_progress_is_cancelled();
    lapse_zones_close(zones);
    free(choosing.states);
    return succeeded;
}

typedef struct loss_counter {
    const lp_filter *filter;
    uint64_t lost;
} loss_counter;

static bool count_loss(void *context, const lapse_event *event) {
    loss_counter *self = context;
    if (event->type == LAPSE_EVENT_SAMPLES_LOST && lp_filter_has_track(self->filter, event->track))
        self->lost += event->number;
    return true;
}

bool lp_count_lost_samples(lapse_trace *trace, const lp_filter *filter, uint64_t *lost) {
    loss_counter counter = {filter, 0};
    bool counted =
        !lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLES_LOST) ||
        lp_scan_events(trace, LAPSE_FAMILY_SAMPLES, filter->from, filter->to, count_loss, &counter);
    *lost = counter.lost;
    return counted;
}
