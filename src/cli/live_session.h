/* What the commands that attach to a running program share. */
#ifndef LAPSE_CLI_LIVE_SESSION_H
#define LAPSE_CLI_LIVE_SESSION_H

#include "capture/settings.h"
#include "cli/command.h"
#include "record/session.h"

/* Opens the file for a trace, honouring --force, or fails. */
void lp_create_trace_file(const lp_arguments *arguments, const char *path, lp_os_file *file);

#define LP_OPTION_PID \
    { "pid", 'p', "PID", "attach to this running process, and sample it" }

/* What --pid names, or 0. */
uint32_t lp_option_process(const lp_arguments *arguments);
/* Whether --no-context-switches is given. It fails beside its opposite. */
bool lp_option_refuses_switches(const lp_arguments *arguments);

/* Most settings are read when a program starts, and fail here. Those that can still be changed go
 * into `given`, which starts as zeroes. With --pid, its sampling gets the defaults. */
void lp_check_attach_settings(const lp_arguments *arguments, lp_settings *given);
/* Passes them on to a program that has been reached. False, after saying why, if it refuses one. */
bool lp_send_attach_settings(lp_session *session, const lp_arguments *arguments);

/* Says when the program has stopped, and when it runs again. */
void lp_notify_of_stopping(const lp_session_status *before, const lp_session_status *now);

/* How long to wait on a session before looking for a signal. */
#define LP_LOOK_PERIOD_NS (10 * LP_MILLISECOND)

#endif
