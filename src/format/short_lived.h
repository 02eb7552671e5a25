/* The definitions of threads that come and go, and of their lanes, which an encoder may forget.
 *
 * A server can start millions of threads in one recording. Their ids come from a range of their
 * own, so the catalog stays dense, and so do the ids of the sites in any output. */
#ifndef LAPSE_FORMAT_SHORT_LIVED_H
#define LAPSE_FORMAT_SHORT_LIVED_H

#include "catalog.h"

#define LP_FIRST_SHORT_LIVED_ID ((lapse_id)1 << 30)

typedef struct lp_short_lived_track {
    lapse_definition definition; /* one allocation at `name` has its strings */
    int64_t end_time;            /* INT64_MAX while it lives */
} lp_short_lived_track;

/* A zeroed struct is empty. */
typedef struct lp_short_lived {
    lp_short_lived_track *tracks; /* in order of id */
    size_t count, capacity;
    uint32_t ids_given;
    size_t ended_count;
    int64_t first_end; /* among those */
} lp_short_lived;

/* As lp_catalog_add and lp_catalog_replace. Only the name of the strings is kept. */
lapse_id lp_short_lived_add(lp_short_lived *short_lived, const lapse_definition *definition);
bool lp_short_lived_replace(lp_short_lived *short_lived, const lapse_definition *definition);

/* The place of the first track with at least this id; `count` if there is none. */
size_t lp_short_lived_place(const lp_short_lived *short_lived, lapse_id id);
/* Null if it is unknown or forgotten. */
lp_short_lived_track *lp_short_lived_find(const lp_short_lived *short_lived, lapse_id id);

/* For a thread, or for a process, which takes its threads along. Any other id changes nothing. */
void lp_short_lived_note_end(lp_short_lived *short_lived, lapse_id id, int64_t time);
/* Drops the threads that ended before `time`, with their lanes, and calls `forgotten` for each. */
void lp_short_lived_forget(lp_short_lived *short_lived, int64_t time,
                           void (*forgotten)(void *context, lapse_id id), void *context);
void lp_short_lived_free(lp_short_lived *short_lived);

#endif
