/* The definitions of threads that come and go, and of their lanes, which an encoder may forget.
 *
 * A server can start millions of threads in one recording. Their ids come from a range of their
 * own, so the catalog stays dense, and so do the ids of the sites in any output. */
#ifndef LAPSE_FORMAT_PASSING_H
#define LAPSE_FORMAT_PASSING_H

#include "catalog.h"

#define LP_FIRST_PASSING_ID ((lapse_id)1 << 30)

typedef struct lp_passing_track {
    lapse_definition definition; /* one allocation at `name` has its strings */
    int64_t end_time;            /* INT64_MAX while it lives */
} lp_passing_track;

/* A zeroed struct is empty. */
typedef struct lp_passing {
    lp_passing_track *tracks; /* in order of id */
    size_t count, capacity;
    uint32_t ids_given;
    size_t ended_count;
    int64_t first_end; /* among those */
} lp_passing;

/* As lp_catalog_add and lp_catalog_replace. Only the name of the strings is kept. */
lapse_id lp_passing_add(lp_passing *passing, const lapse_definition *definition);
bool lp_passing_replace(lp_passing *passing, const lapse_definition *definition);

/* The place of the first track with at least this id; `count` if there is none. */
size_t lp_passing_place(const lp_passing *passing, lapse_id id);
/* Null if it is unknown or forgotten. */
lp_passing_track *lp_passing_find(const lp_passing *passing, lapse_id id);

/* For a thread, or for a process, which takes its threads along. Any other id changes nothing. */
void lp_passing_note_end(lp_passing *passing, lapse_id id, int64_t time);
/* Drops the threads that ended before `time`, with their lanes, and calls `forgotten` for each. */
void lp_passing_forget(lp_passing *passing, int64_t time,
                       void (*forgotten)(void *context, lapse_id id), void *context);
void lp_passing_free(lp_passing *passing);

#endif
