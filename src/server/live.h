/* A running program as the source of the service's trace.
 *
 * Each run is a session that streams into a file of its own, and the service reads the latest one's
 * like any other file. Until there is something in it, an empty trace stands in, so no route has a
 * case for waiting. When a program that was attached to has gone, a session waits at its address,
 * and becomes the latest run once a program answers there. */
#ifndef LAPSE_SERVER_LIVE_H
#define LAPSE_SERVER_LIVE_H

#include "record/session.h"
#include "server/reading.h"
#include "server/run_files.h"

/* What these point to must outlast the lp_live. */
typedef struct lp_live_options {
    char *const *program; /* to run; or null, to attach to one of the next two */
    const char *address;
    uint32_t process;
    lp_sampling_config sampling; /* of that process */
    unsigned attach_flags;
    const char *output; /* may be null */
    bool overwrite;
} lp_live_options;

typedef struct lp_live lp_live;

/* What the user last saved of a run. */
typedef struct lp_saved_copy {
    char *path; /* null if there is none */
    int64_t end;
    uint64_t zones;
    bool is_whole; /* the run had ended */
} lp_saved_copy;

/* It lasts as long as the lp_live, and is read while that is held. */
typedef struct lp_live_run {
    lp_live *live;
    unsigned number; /* from 1 */
    struct lp_live_run *earlier;
    lp_session *session; /* null once a later run has begun; `last` is then its status */
    lp_session_status last;
    lp_run_file file; /* the reader is -1 before there is a file, and in old runs */
    bool is_named;    /* by the user, with -o */
    lp_saved_copy saved;
} lp_live_run;

/* Both readings have the live trace, each for itself. Null, with the cause in `error`, on failure.
 * Before anything else, call lp_live_start. */
lp_live *lp_live_create(const lp_live_options *options, lp_reading **quick, lp_reading **scans,
                        lapse_error *error);
/* Ends the session, and shows every run to `tell`, oldest first. The unsaved recording of a run
 * that was saved whole is removed. The readings are the caller's. */
void lp_live_destroy(lp_live *live, void (*emit)(void *context, const lp_live_run *run),
                     void *context);

/* Any number of threads may call the rest at once. These four must hold neither the lp_live nor a
 * reading. */

/* Begins a run, if the last has ended. */
bool lp_live_start(lp_live *live, lapse_error *error);
/* As lp_session_stop; no program is waited for afterwards. */
void lp_live_stop(lp_live *live);
/* Sees to a program that is started again. To be called several times a second. */
void lp_live_attend(lp_live *live);
/* Puts the latest run's trace into one of the readings. With `catch_up`, that also takes in what
 * has arrived. */
void lp_live_follow(lp_live *live, const lp_reading *reading, bool catch_up);

/* Whether the run that is shown has. It may be called with a reading held. */
bool lp_live_has_ended(const lp_live *live);

/* Gives the latest run. Between these two no other begins. */
const lp_live_run *lp_live_hold(lp_live *live);
void lp_live_let_go(lp_live *live);

/* The rest are for while it is held. */

lp_session_status lp_live_run_status(const lp_live_run *run);
/* The last one before it that has a trace, or null. */
const lp_live_run *lp_live_run_before(const lp_live_run *run);
/* The best file with all of it: a whole copy that the user saved, or else the recording. */
const char *lp_live_run_path(const lp_live_run *run);
/* The latest run's, with the state that goes with the quick reading. So "disconnected" means that
 * all the data is there. */
lp_session_status lp_live_status(lp_live *live);
bool lp_live_awaits_restart(const lp_live *live);
/* Whether the session is still writing to this file. */
bool lp_live_writes_to(lp_live *live, const char *path);

/* While it is not held. */
void lp_live_note_saved(lp_live *live, unsigned number, const lp_saved_copy *copy);

#endif
