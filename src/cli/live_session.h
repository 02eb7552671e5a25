/* What the commands that talk to a listening program share. */
#ifndef LAPSE_CLI_LIVE_SESSION_H
#define LAPSE_CLI_LIVE_SESSION_H

#include "cli/command.h"
#include "record/session.h"

/* Opens the file for a trace, honouring --force, or fails. */
void lp_create_trace_file(const lp_arguments *arguments, const char *path, lp_os_file *file);

/* All of `lapse record --connect`. Returns the exit status. */
int lp_record_attached(const lp_arguments *arguments, const char *path);

#endif
