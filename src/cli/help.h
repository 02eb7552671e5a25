/* The help pages, on standard output. */
#ifndef LAPSE_CLI_HELP_H
#define LAPSE_CLI_HELP_H

#include "cli/command.h"

/* `commands` ends in a null. */
void lp_help_for_program(const lp_command *const *commands);
void lp_help_for_command(const lp_command *command);

#endif
