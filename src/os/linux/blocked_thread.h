/* What a blocked thread waits for, from /proc and from its memory. */
#ifndef LAPSE_OS_LINUX_BLOCKED_THREAD_H
#define LAPSE_OS_LINUX_BLOCKED_THREAD_H

#include "../waits.h"

/* Returns 0, ESRCH if the thread runs or is gone, or EPERM if it may not be looked at. */
int lp_linux_look_at_thread(uint32_t process, uint32_t thread, lp_seen_wait *wait);

#endif
