/* The processes that have handed their pools to this recorder.
 *
 * A program finds the recorder through a Unix socket named in its environment, since launchers
 * close inherited descriptors, and proves with a secret from the same variable that it was started
 * under it. The socket is abstract, so nothing is left behind however the recorder ends.
 *
 * Two descriptors tell at once when a process gives up its pool. Once half of all descriptors are
 * in use, a newcomer is watched by its process id instead, so no limit keeps it out. */
#ifndef LAPSE_RECORD_GUESTS_H
#define LAPSE_RECORD_GUESTS_H

#include "capture/drain/drain.h"

#include <sys/types.h>

typedef struct lp_guest {
    struct lp_guest *next;
    pid_t pid;
    int link, pool_file; /* both -1 if it is watched by its id */
    lp_pool *pool;       /* null until it has greeted */
    uint32_t chunk_count;
    lp_source *source;         /* the recorder's to set */
    int64_t left_at_ns;        /* when its pool was found unmapped, by exit or exec; else 0 */
    uint32_t snapshot_signals; /* the recorder's count of those meant for it */
    int64_t snapshots_due_ns;  /* when the pool must show as many; or 0 */
} lp_guest;

typedef struct lp_guests {
    int door;
    uint64_t secret;
    char variable[96]; /* NAME=VALUE, for the program's environment */
    lp_guest *first;
    unsigned refused;
    int64_t next_roll_call_ns;
} lp_guests;

/* Returns 0 or an errno value. */
int lp_guests_open(lp_guests *guests);
/* Lets in those who knock and notices those who left, waiting up to timeout_ms for either. */
void lp_guests_attend(lp_guests *guests, int timeout_ms);
bool lp_guests_are_knocking(const lp_guests *guests);
/* Its source must have been removed. */
void lp_guests_dismiss(lp_guests *guests, lp_guest *guest);
void lp_guests_close(lp_guests *guests);

#endif
