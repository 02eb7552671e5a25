/* A progress bar on stderr. It shows only on a terminal, and only once the work has gone on for a
 * second with nothing printed. It belongs to the main thread. */
#ifndef LAPSE_CLI_PROGRESS_BAR_H
#define LAPSE_CLI_PROGRESS_BAR_H

#include <stdbool.h>

/* Names the work in hand, such as "Reading". The label must last. */
void lp_progress_bar_start(const char *label);
/* Fits lp_watch_progress; ignores `context` and returns true. */
bool lp_progress_bar_update(void *context, double fraction);
/* Call before printing to the terminal. */
void lp_progress_bar_clear(void);

#endif
