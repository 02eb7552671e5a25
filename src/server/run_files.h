/* A file for each run of a live view, with a name from its start, so that it outlasts the server
 * however that ends.
 *
 * With -o FILE.lapse they are that, FILE-2.lapse and so on. Otherwise they go to the folder of
 * unsaved recordings, from which old ones are removed whenever a new one is made. Whoever uses one
 * of those holds a shared flock on it, and it is then spared. */
#ifndef LAPSE_SERVER_RUN_FILES_H
#define LAPSE_SERVER_RUN_FILES_H

#include "os/os.h"

#include <lapse/reader.h>

/* Not counting the newest, and those in use. */
#define LP_UNSAVED_LIMIT_BYTES ((int64_t)2 << 30)

typedef struct lp_run_naming {
    const char *output; /* or null, for an unsaved recording */
    bool overwrite;     /* `output` itself, and never a numbered name */
    const char *title;  /* of an unsaved recording, before its date */
} lp_run_naming;

typedef struct lp_run_file {
    char *path;      /* from malloc */
    unsigned number; /* in its name; 1 for none */
    int reader;      /* holds the lock */
} lp_run_file;

/* `after` is the number of the last file that was used, or 0. False, with the cause in `error`, on
 * failure. */
bool lp_run_file_create(const lp_run_naming *naming, unsigned after, lp_run_file *made,
                        lp_os_file *writer, lapse_error *error);

#endif
