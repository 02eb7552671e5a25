/* Locks of any kind. Include <lapse/lapse.h>; for ready-made wrappers, <lapse/pthread.h>,
 * <lapse/lockable.hpp> or <lapse/condition_variable.hpp>.
 *
 * A lock is told by its kind, which gives it a name and a declaration, and by its address. Each
 * call is an event in the calling thread's own buffer, so threads share nothing here. A recursive
 * lock simply reports every obtain and release. `mode` is LAPSE_LOCK_EXCLUSIVE or
 * LAPSE_LOCK_SHARED. */
#ifndef LAPSE_LOCKS_H
#define LAPSE_LOCKS_H

#include "zones.h"

#ifdef LAPSE_ENABLE

/* To rename a lock, go on with a kind that has the same file and line: the last name counts. */
LAPSE_API lapse_id lapse_lock_define(const char *name, const char *file, uint32_t line);

/* Before blocking. A try-lock does not call it. */
LAPSE_API void lapse_lock_wait(lapse_id kind, const void *lock, unsigned mode);
/* After getting it. */
LAPSE_API void lapse_lock_obtain(lapse_id kind, const void *lock, unsigned mode);
/* After a try-lock failed or a wait timed out. */
LAPSE_API void lapse_lock_give_up(lapse_id kind, const void *lock, unsigned mode);
/* Before letting it go; or see LAPSE_LOCK_LATE_RELEASE. */
LAPSE_API void lapse_lock_release(lapse_id kind, const void *lock, unsigned mode);
/* While holding it: says which line does. */
LAPSE_API void lapse_lock_mark(lapse_site *site, const void *lock);

/* Condition variables are told by their addresses. `kind` names one in answers, and may be 0. */

/* Before blocking. */
LAPSE_API void lapse_condition_wait(lapse_id kind, const void *condition);
/* After that, with LAPSE_CONDITION_TIMED_OUT or 0. */
LAPSE_API void lapse_condition_return(lapse_id kind, const void *condition, unsigned flags);
/* Before waking one that waits, or with LAPSE_CONDITION_ALL, all of them. */
LAPSE_API void lapse_condition_notify(lapse_id kind, const void *condition, unsigned flags);

#else
#include "detail/locks_disabled.h"
#endif

#define LAPSE_LOCK_MARK(lock) \
    LAPSE_DETAIL_WITH_SITE(NULL, lapse_lock_mark(&lapse_detail_here, lock))

#endif
