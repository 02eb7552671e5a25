/* Other processes, as the tool that has started them sees them. spawn.h starts them. */
#ifndef LAPSE_OS_TOOLS_PROCESSES_H
#define LAPSE_OS_TOOLS_PROCESSES_H

#include <stdbool.h>

typedef struct lp_os_ending {
    int signal_number; /* 0 if it exited */
    int exit_status;
    bool is_crash; /* a signal that asks a program to end, such as SIGTERM, is none */
} lp_os_ending;

#define LP_ANY_CHILD (-1)

/* Does not wait. Returns the id of a child that has ended, 0 if it runs, or -1 if there is none. */
int lp_os_reap(int child, lp_os_ending *ending);
/* Counting those that have ended and were not reaped. */
bool lp_os_has_children(void);
/* Descendants that lose their parents then become children. */
bool lp_os_adopt_orphans(void);
/* Whether a signal from the terminal reaches both it and this process. */
bool lp_os_is_in_own_group(int pid);

typedef enum lp_end_request {
    LP_ASK_NOTHING, /* only finds out whether it could be asked */
    LP_ASK_TO_END,
    LP_ASK_TO_RUN, /* since one that is stopped hears no other request */
    LP_ASK_BY_FORCE
} lp_end_request;

bool lp_os_ask_to_end(int pid, lp_end_request request);

/* Raises the limit on open files, also for the children that come later. */
void lp_os_allow_many_files(void);
/* As fork, for a process with one thread. By the time that it returns in the parent, the child has
 * its own session, and holds nothing open that the parent's caller may be waiting on. */
int lp_os_fork_into_background(void);

#endif
