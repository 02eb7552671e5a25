/* lapse record --connect: records a program that listens. */
#ifndef LAPSE_CLI_RECORD_ATTACHED_H
#define LAPSE_CLI_RECORD_ATTACHED_H

#include "cli/command.h"

/* Returns the exit status. */
int lp_record_attached(const lp_arguments *arguments, const char *path);

#endif
