/* Hearing of faults, and of whether the program survives them. The rules of os.h hold.
 *
 * A fault that the program has a handler for need not be a crash: garbage collectors and virtual
 * machines make them all the time. The handler may return, jump away, or end the process in a way
 * that nobody hears of. So such a fault is reported before the handler runs, and again if more
 * becomes known. */
#ifndef LAPSE_OS_CRASHES_H
#define LAPSE_OS_CRASHES_H

#include "os.h"

typedef struct lp_os_fault {
    int signal_number;
    uint64_t address;
    const void *interrupted;    /* for lp_os_walk_interrupted; may be null */
    const void *record, *frame; /* for lp_os_is_handling */
} lp_os_fault;

typedef enum lp_fault_news {
    LP_FAULT_IS_FATAL,
    LP_FAULT_GOES_TO_HANDLER,
    LP_FAULT_WAS_HANDLED
} lp_fault_news;

typedef void lp_os_crash_report(lp_fault_news news, const lp_os_fault *fault);

/* Puts `report` in front of the handlers that are in place now. Calling this again, one thread at a
 * time, covers handlers that were installed since. */
void lp_os_catch_crashes(lp_os_crash_report *report);
/* Lets the report run on this thread even after its stack overflowed. */
void lp_os_prepare_thread_for_crash(void);
/* For a fault of this thread that went to a handler: whether the caller is still inside that.
 * With a `later` fault, whether the code that made that one is. */
bool lp_os_is_handling(const lp_os_fault *fault, const lp_os_fault *later);

#endif
