/* The terminal's side of `lapse view` on a running program: it tells what happens to each run, and
 * where its recording is. */
#ifndef LAPSE_CLI_VIEW_LIVE_VIEW_H
#define LAPSE_CLI_VIEW_LIVE_VIEW_H

#include "cli/command.h"
#include "server/live.h"

/* Returns when an interrupt, which must be held, asks the server to stop. */
void lp_watch_live_view(const lp_arguments *arguments, lp_live *live);
/* Destroys it, and returns the exit status. */
int lp_finish_live_view(lp_live *live);

#endif
