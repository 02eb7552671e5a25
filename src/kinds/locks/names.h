/* Which definitions stand for one lock, and which name it ends up with.
 *
 * Only locks that were seen to change their name are kept for good. To see that, those that are in
 * use are remembered, and a limited number of idle ones. */
#ifndef LAPSE_KINDS_LOCKS_NAMES_H
#define LAPSE_KINDS_LOCKS_NAMES_H

#include "common/containers.h"
#include "kinds/locks/locks.h"

typedef struct lp_lock_names {
    lp_map declaration_of_kind; /* only kinds that share their process, file and line */
    lp_records recent, renamed;
    size_t kept_recent; /* when the idle ones were last forgotten */
} lp_lock_names;

lp_lock_names lp_no_lock_names(void);
/* Takes in the names that are given from a time on, and sets `changed` if that may rename a lock of
 * earlier events. It reads the lock events only if some declaration has more than one name. After a
 * failure of either function, the caller still frees the names. */
bool lp_lock_names_load(lapse_trace *trace, int64_t from, lp_lock_names *names, bool *changed);
bool lp_lock_names_copy(lp_lock_names *copy, const lp_lock_names *names);
void lp_lock_names_free(lp_lock_names *names);

/* The same for all the events of one lock. */
lp_lock lp_lock_of_event(const lp_lock_names *names, const lapse_event *event);

#endif
