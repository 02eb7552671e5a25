/* Tracy's command-line programs, with its flags, output and exit codes, so that scripts keep
 * working. Each is the lapse program, run through a link with that name. */
#ifndef LAPSE_CLI_TRACY_PROGRAMS_H
#define LAPSE_CLI_TRACY_PROGRAMS_H

#include "cli/notify.h"

typedef int lp_tracy_program(int count, char **words);

lp_tracy_program lp_tracy_capture, lp_tracy_csvexport, lp_tracy_profiler;

/* Prints `usage`, and exits: with 0 if it was asked for, else with 1 as Tracy's programs do. */
_Noreturn void lp_tracy_exit_with_usage(const char *usage, bool was_asked_for);
/* The whole number that `text` is; exits with 1 unless it is from `min` to `max`. */
long lp_tracy_number(const char *flag, const char *text, long min, long max);

typedef struct lp_tracy_address {
    char text[300];
} lp_tracy_address;

#define LP_TRACY_HOST "127.0.0.1"
#define LP_TRACY_PORT 8086

/* What -a and -p say, in the form that --connect takes. */
lp_tracy_address lp_tracy_address_of(const char *host, long port);

#endif
