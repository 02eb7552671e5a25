/* Starting programs. The one to record starts in two steps, so that perf events can be opened on it
 * in between. */
#ifndef LAPSE_OS_TOOLS_SPAWN_H
#define LAPSE_OS_TOOLS_SPAWN_H

#include "signal_relay.h"

#include <stdio.h>

typedef struct lp_spawn {
    int child;
    int link;
} lp_spawn;

/* Makes a child that waits. `variables` are NAME=VALUE, end with null, and override the
 * environment. The relay may be null. Returns 0 or an errno value. */
int lp_spawn_prepare(lp_spawn *spawn, char *const *program, char *const *variables,
                     const lp_signal_relay *relay);
/* Lets it run the program. Returns 0, or why it could not; it has then been waited for. */
int lp_spawn_release(lp_spawn *spawn);
void lp_spawn_cancel(lp_spawn *spawn);

/* In one step, and apart: Ctrl-C here does not reach it, and it has no terminal to chatter on. */
bool lp_spawn_apart(char *const *program, char *const *variables);

/* Another tool that works for this one. */
typedef struct lp_coprocess {
    int child;
    FILE *output; /* its standard output, to be read */
} lp_coprocess;

/* Its standard error goes to `errors`, or nowhere for -1. Returns 0 or an errno value. */
int lp_coprocess_start(lp_coprocess *tool, char *const *program, char *const *variables,
                       int errors);
/* Writes a line to its standard input. False if it has ended. */
bool lp_coprocess_ask(const lp_coprocess *tool, const char *line);
/* Ends its input and output, and waits. Returns whether it succeeded. */
bool lp_coprocess_finish(lp_coprocess *tool);

#endif
