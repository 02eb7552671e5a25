/* Looking at threads while they are blocked, without privilege and without disturbing them.
 *
 * A thread of its own hears of each switch from perf events, and looks at whoever has not come back
 * soon. The conventions are those of sampling.h. */
#ifndef LAPSE_OS_WAITS_H
#define LAPSE_OS_WAITS_H

#include "sampling.h"

enum {
    LP_WAIT_TEXT_SIZE = 512
};

/* Whose end a call waits for that names nobody. */
typedef enum lp_awaited_child {
    LP_NO_AWAITED_CHILD,
    LP_AWAITS_ANY_CHILD,
    LP_AWAITS_NEWEST_CHILD /* as after vfork, which a new program also ends */
} lp_awaited_child;

/* The bytes of LP_SAW_WAIT. A thread may have run during a look, which only its switches tell. */
typedef struct lp_seen_wait {
    int64_t look_began;
    lapse_wait_reason reason;
    /* As the thread's own PID namespace numbers it. It is read from memory that may be no mutex at
     * all, so it counts only if there is such a thread. */
    uint32_t awaited;
    lp_awaited_child child;
    uint64_t object;              /* the address of a futex, or an inode */
    int64_t timeout_ns, deadline; /* from the start of the call, or on the monotonic clock; or 0 */
    char text[LP_WAIT_TEXT_SIZE]; /* as LAPSE_EVENT_WAIT has it */
    lp_copied_stack stack;        /* it ends where the copy does */
} lp_seen_wait;

typedef struct lp_os_wait_watcher lp_os_wait_watcher;

/* Watches the processes as lp_os_perf_watch does, and fails as that does. Unless they are to
 * replace their programs first, it begins with a look at each of their threads. */
int lp_os_wait_watcher_start(lp_os_wait_watcher **started, const uint32_t *processes, size_t count,
                             bool follows_children, bool from_next_program);
/* True if it should be called again soon. */
bool lp_os_wait_watcher_read(lp_os_wait_watcher *watcher, const lp_sampler_record_sink *sink);
void lp_os_wait_watcher_stop(lp_os_wait_watcher *watcher);
/* For LP_SAW_REFUSED_LOOK: why, and how to allow it, as a clause. */
const char *lp_os_explain_refused_look(void);

#endif
