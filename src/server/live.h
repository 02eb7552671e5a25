/* A running program as the source of the service's trace.
 *
 * A session streams into a file, and the service reads that file like any other. Until there is
 * something in it, an empty trace stands in, so no route has a case for waiting. Unless the user
 * names the file it has no name, and goes when the server does. */
#ifndef LAPSE_SERVER_LIVE_H
#define LAPSE_SERVER_LIVE_H

#include "record/session.h"
#include "server/reading.h"

/* What these point to must outlast the lp_live. */
typedef struct lp_live_options {
    char *const *program; /* to run; or null, to attach */
    const char *address;
    unsigned attach_flags;
    const char *output; /* for the first session; may be null */
    bool overwrite;
} lp_live_options;

typedef struct lp_live lp_live;

/* Both readings have the live trace, each for itself. Null, with the cause in `error`, on failure.
 * Before anything else, call lp_live_start. */
lp_live *lp_live_create(const lp_live_options *options, lp_reading **quick, lp_reading **scans,
                        lapse_error *error);
/* Ends the session, if there is one, and returns its last status. The readings are the caller's. */
lp_session_status lp_live_destroy(lp_live *live);

/* Any number of threads may call the rest at once. These two must not hold a reading. */

/* Starts a session, in place of the trace of one that has ended. */
bool lp_live_start(lp_live *live, lapse_error *error);
/* Puts the session's trace into the readings once there is one. With `catch_up`, the quick one
 * also takes in what has arrived. */
void lp_live_follow(lp_live *live, bool catch_up);

/* Between these two the session is not replaced. */
lp_session *lp_live_hold(lp_live *live);
void lp_live_let_go(lp_live *live);

/* While the session is held: its status, with the state that goes with the quick reading. So
 * "disconnected" means that all the data is there. */
lp_session_status lp_live_status(lp_live *live);
/* While the session is held: the file that the user named or last saved to, or "". */
const char *lp_live_path(const lp_live *live);
/* While the session is held: whether it is still writing to this file. */
bool lp_live_writes_to(lp_live *live, const char *path);

void lp_live_note_saved(lp_live *live, const char *path);

#endif
