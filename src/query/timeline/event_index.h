/* An event index turns one family of events into index rows, once, and keeps them right as the
 * trace grows.
 *
 * The threads of a running program deliver their events a little out of step, so the newest part
 * of a growing trace may still gain events in its middle. An event index therefore has two halves.
 * What is older than a margin is settled, and is read only once. The tail is made anew whenever the
 * trace has grown, from a copy of the settled state. If an event turns up that is older still,
 * which the counts in the index give away, everything is read again with a wider margin.
 *
 * A coarse event index has the marks of a level of detail in place of items; see coarse.h. */
#ifndef LAPSE_QUERY_TIMELINE_EVENT_INDEX_H
#define LAPSE_QUERY_TIMELINE_EVENT_INDEX_H

#include "query/replay.h"
#include "query/timeline/index_row.h"
#include "store/event_lods.h"

typedef struct lp_event_index lp_event_index;

/* The functions return false or null if memory runs out. A kind has `feed` or `replay`. */
typedef struct lp_event_indexer {
    lapse_event_family family;
    bool (*feed)(lp_event_index *event_index, void *state, const lapse_event *event);
    /* For a kind that reads the events itself: takes one step as in replay.h. The last also adds
     * what is still under way where the trace ends. */
    bool (*replay)(lp_event_index *event_index, void *state, int64_t until, lp_step *step);

    /* Only for kinds that remember something from event to event. */
    void *(*create)(lapse_trace *trace);
    void *(*copy)(const void *state);
    void (*destroy)(void *state);

    bool is_stored; /* a file may have a level of detail of its rows */
} lp_event_indexer;

/* Reads nothing yet. */
lp_event_index *lp_event_index_create(lapse_trace *trace, const lp_event_indexer *kind,
                                      lp_file_maker *make_file);
void lp_event_index_destroy(lp_event_index *event_index);

/* Catches up with the trace. If memory runs out or the work is cancelled, it returns false and the
 * event index must not be asked; after cancelling, the next update goes on from where this one got.
 */
bool lp_event_index_update(lp_event_index *event_index);

/* Replays a complete trace into a level of detail, which is to be freed either way. False if that
 * was cancelled, memory ran out, or there are too many rows. */
bool lp_make_event_lod(lapse_trace *trace, const lp_event_indexer *kind, lp_file_maker *make_file,
                       lp_event_lod *lod);
/* A coarse event index, which needs no update; null if the trace has none stored. */
lp_event_index *lp_event_index_load(lapse_trace *trace, const lp_event_indexer *kind);
/* The finest at which it can be drawn; 0 unless it is coarse. */
int64_t lp_event_index_resolution(const lp_event_index *event_index);

uint64_t lp_count_family(const lapse_trace *trace, lapse_event_family family);

/* For a kind's own functions. A row is any number that the kind chooses. */
const lapse_trace *lp_event_index_trace(const lp_event_index *event_index);
bool lp_event_index_add(lp_event_index *event_index, uint64_t row, const lp_item *item);

#define LP_MAX_ITEM_TEXT 200

/* Cuts the text, between characters, and returns what goes into lp_item.text. */
uint64_t lp_event_index_keep_text(lp_event_index *event_index, lapse_text text);

/* Any number of threads may call the rest at once, between updates. */

typedef struct lp_item_text {
    char bytes[LP_MAX_ITEM_TEXT];
} lp_item_text;

lapse_text lp_event_index_text(const lp_event_index *event_index, const lp_item *item,
                               lp_item_text *room);

/* The rows from `first` to `last` that have items, in order. */
const uint64_t *lp_event_index_rows(const lp_event_index *event_index, uint64_t first,
                                    uint64_t last, size_t *count);
/* As lp_index_row_walk. */
bool lp_event_index_walk(const lp_event_index *event_index, uint64_t row, lp_run_visitor *visit,
                         void *context);
/* The whole row as one run, whose count is 0 if it has no items. */
lp_run lp_event_index_summary(const lp_event_index *event_index, uint64_t row);

#endif
