#include "kinds/messages/list.h"

#include "common/containers.h"
#include "query/progress.h"
#include "query/search.h"

#include <stdlib.h>

#define ROWS_PER_PLACE 256

/* A cursor can only start at a time, which several rows may share. */
typedef struct lp_message_place {
    int64_t time;
    uint64_t first_row_of_time;
} place;

static const lapse_event *next_match(lapse_event_cursor *cursor, const lp_message_filter *filter) {
    const lapse_event *event;
    while ((event = lapse_events_next(cursor)))
        if (event->type == LAPSE_EVENT_MESSAGE && event->flags >= filter->min_severity &&
            lp_search_finds(filter->search, event->text))
            break;
    return event;
}

bool lp_message_list_make(lapse_trace *trace, const lp_message_filter *filter,
                          lp_message_list *list) {
    *list = (lp_message_list){0};
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, filter->track, filter->from, filter->to);
    if (!cursor)
        return false;
    place current = {INT64_MIN, 0};
    const lapse_event *message;
    for (; (message = next_match(cursor, filter)); list->total++) {
        if (message->time != current.time)
            current = (place){message->time, list->total};
        if (list->total % ROWS_PER_PLACE)
            continue;
        if (!LP_RESERVE(list->places, list->place_capacity, list->place_count + 1))
            break;
        list->places[list->place_count++] = current;
    }
    lapse_events_close(cursor);
    if (!message && !lp_progress_is_cancelled())
        return true;
    free(list->places);
    return false;
}

bool lp_message_list_read(lapse_trace *trace, const lp_message_filter *filter,
                          const lp_message_list *list, uint64_t first, uint64_t end,
                          void (*visit)(void *context, const lapse_event *message), void *context) {
    end = LP_MIN(end, list->total);
    if (first >= end)
        return true;
    place start = list->places[first / ROWS_PER_PLACE];
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, filter->track, start.time, filter->to);
    if (!cursor)
        return false;
    const lapse_event *message;
    for (uint64_t row = start.first_row_of_time;
         row < end && (message = next_match(cursor, filter)); row++)
        if (row >= first)
            visit(context, message);
    lapse_events_close(cursor);
    return !lp_progress_is_cancelled();
}
