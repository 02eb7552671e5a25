/* The help pages, on standard output. */
#ifndef LAPSE_CLI_HELP_H
#define LAPSE_CLI_HELP_H

#include "cli/command.h"

#define LP_PROGRAM_PURPOSE \
    "Lapse records where an instrumented program spends its time, and shows it."
#define LP_TRACE_FORMS \
    "A TRACE is a .lapse file, a folder of them, or any file that lapse import takes."
extern const lp_example lp_program_examples[];

/* `commands` ends in a null. */
void lp_help_for_program(const lp_command *const *commands);
void lp_help_for_command(const lp_command *command);

#endif
