/* The messages that match a filter, as a list that can be read from any row on.
 *
 * One scan counts them and notes where every 256th is, so a page costs little however far down it
 * lies. The functions return false if memory ran out or the work was cancelled. */
#ifndef LAPSE_KINDS_MESSAGES_LIST_H
#define LAPSE_KINDS_MESSAGES_LIST_H

#include <lapse/reader.h>
#include <stdbool.h>

typedef struct lp_message_filter {
    lapse_id track; /* 0 for all */
    int64_t from, to;
    lapse_severity min_severity;
    const char *search; /* as in query/search.h */
} lp_message_filter;

typedef struct lp_message_list {
    uint64_t total;
    struct lp_message_place *places; /* from malloc */
    size_t place_count, place_capacity;
} lp_message_list;

bool lp_message_list_make(lapse_trace *trace, const lp_message_filter *filter,
                          lp_message_list *list);

/* Visits the rows from `first` up to `end`, with the filter that the list was made with. */
bool lp_message_list_read(lapse_trace *trace, const lp_message_filter *filter,
                          const lp_message_list *list, uint64_t first, uint64_t end,
                          void (*visit)(void *context, const lapse_event *message), void *context);

#endif
