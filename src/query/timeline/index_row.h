/* An index row is what one row of the timeline shows: items in order of ending, under a tree of
 * summaries, so that a tile of any stretch costs in proportion to its pixels.
 *
 * Items are packed 128 at a time into a spill. There is a summary of each such chunk, one of each
 * 16 of those and so on, and these go to the spill too once they have a parent. So memory holds a
 * few kilobytes for each level, and appending changes no summary that exists. */
#ifndef LAPSE_QUERY_TIMELINE_INDEX_ROW_H
#define LAPSE_QUERY_TIMELINE_INDEX_ROW_H

#include "query/spill.h"

/* Each kind of row says what it keeps in the fields after `end`. */
typedef struct lp_item {
    int64_t begin, end;
    int64_t key;      /* summaries know its range */
    double low, high; /* summaries know the least and the greatest; NaN counts for nothing */
    uint64_t detail;
    uint64_t text; /* from lp_event_index_keep_text, or 0 */
    uint32_t tag, flags;
} lp_item;

/* The number that an item of a series ends on: of an array, its last finite element. */
double lp_point_value(const lp_item *item);

/* The summary of one or more neighbouring items. */
typedef struct lp_run {
    uint64_t count;
    int64_t begin, end; /* the earliest and the latest */
    int64_t min_key, max_key;
    double low;
    lp_item peak; /* the first with the greatest `high` */
    lp_item last;
} lp_run;

static inline lp_run lp_run_of(const lp_item *item) {
    return (lp_run){1, item->begin, item->end, item->key, item->key, item->low, *item, *item};
}

/* `into` may be empty, with a count of 0; `later` may not. */
void lp_run_merge(lp_run *into, const lp_run *later);

/* A zeroed struct is empty. */
typedef struct lp_index_row {
    struct lp_index_row_level *levels; /* the chunks first */
    size_t level_count, level_capacity;
    lp_item *recent; /* those that do not yet fill a chunk */
    size_t recent_count, recent_capacity;
} lp_index_row;

/* After a failure, which is for want of memory, the index row can only be freed. */
bool lp_index_row_append(lp_index_row *index_row, lp_spill *spill, const lp_item *item);
void lp_index_row_free(lp_index_row *index_row);

/* Returns true to be shown the parts of the run next. For a single item that makes no difference.
 */
typedef bool lp_run_visitor(void *context, const lp_run *run);

/* Shows the whole index row in order, as a few long runs. False if the spill cannot be read. */
bool lp_index_row_walk(const lp_index_row *index_row, const lp_spill *spill, lp_run_visitor *visit,
                       void *context);

#endif
