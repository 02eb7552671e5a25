/* Going on after whoever started this process has seen it exit. */
#ifndef LAPSE_RECORD_BACKGROUND_H
#define LAPSE_RECORD_BACKGROUND_H

#include <sys/types.h>

/* As fork, for a process with one thread. By the time that it returns in the parent, the child has
 * its own session, and holds nothing open that the parent's caller may be waiting on. */
pid_t lp_fork_into_background(void);

#endif
