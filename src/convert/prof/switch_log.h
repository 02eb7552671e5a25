/* easy_profiler's log of context switches, which its SystemTap script writes. Each line is
 *
 *     TICKS PREVIOUS_THREAD NEXT_THREAD NEXT_NAME NEXT_PROCESS
 *
 * with the cycle counter's ticks. The name may be empty or have spaces in it. The log is given in
 * pieces of any size, and nothing is allocated. compat/easy compiles this too, so it needs only
 * libc. */
#ifndef LAPSE_CONVERT_PROF_SWITCH_LOG_H
#define LAPSE_CONVERT_PROF_SWITCH_LOG_H

#include <lapse/detail/switches.h>
#include <stdbool.h>

/* Start with only the first two set. */
typedef struct lp_switch_log {
    void (*take)(void *context, const lapse_detail_switch *logged);
    void *context;
    uint64_t switches;
    uint64_t bad_lines, first_bad_line; /* counted from 1; empty lines are not bad */

    uint64_t lines;
    size_t size;
    char last_byte;
    char line[256];
} lp_switch_log;

void lp_switch_log_read(lp_switch_log *log, const void *bytes, size_t size);
/* Takes a last line that has no end. */
void lp_switch_log_end(lp_switch_log *log);

/* A warning's kind, and a format for the number of the first bad line. */
#define LP_BAD_SWITCH_LINES_KIND "bad_event"
#define LP_BAD_SWITCH_LINES_TEXT                                                              \
    "Lines of the context switch log were left out, from line %llu on. Each should be TICKS " \
    "PREVIOUS_THREAD NEXT_THREAD NEXT_NAME NEXT_PROCESS."

#endif
