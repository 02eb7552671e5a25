/* The signals that ask a tool to end, such as Ctrl-C, and those that a failed write raises. */
#ifndef LAPSE_OS_TOOLS_SIGNALS_H
#define LAPSE_OS_TOOLS_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

/* A write to a closed pipe, or past the limit on a file's size, then fails like any other. */
void lp_os_survive_failed_writes(void);
/* `clean_up` runs as a signal handler, and the signal then ends the process. */
void lp_os_clean_up_at_interrupt(void (*clean_up)(void));

/* Before any thread starts. From then on they wait to be taken, and failed writes are survived.
 * One that is ignored, as under nohup, stays so unless `even_ignored`. */
void lp_os_hold_interrupts(bool even_ignored);
/* They end the process again. */
void lp_os_release_interrupts(void);

typedef struct lp_interrupt {
    int signal_number; /* 0 if none came */
    bool was_typed;    /* as Ctrl-C, so that a command in the foreground has got it too */
} lp_interrupt;

lp_interrupt lp_os_take_interrupt(int64_t timeout_ns);

#endif
