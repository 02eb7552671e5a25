/* What the program says on stderr.
 *
 * Every message is one line that starts with "lapse: ". Control characters in it are spelled out,
 * so names from a trace may be passed as they are. */
#ifndef LAPSE_CLI_NOTIFY_H
#define LAPSE_CLI_NOTIFY_H

#include <lapse/model.h>
#include <stdbool.h>

/* The exit status for every failure of lapse itself; 1 is left for answers, as in `lapse diff`. */
#define LP_EXIT_ERROR 2

void lp_notify(const char *format, ...) LAPSE_PRINTF(1, 2);
/* Null, or what removes an unfinished output file. */
extern void (*lp_before_failing)(void);
/* Tells, calls that, and exits with LP_EXIT_ERROR. */
_Noreturn void lp_fail(const char *format, ...) LAPSE_PRINTF(1, 2);
/* Fails with "out of memory" unless `succeeded`. */
static inline void lp_require_memory(bool succeeded) {
    if (!succeeded)
        lp_fail("out of memory");
}

#endif
