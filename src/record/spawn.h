/* Starts a program in two steps, so that perf events can be opened on it in between. */
#ifndef LAPSE_RECORD_SPAWN_H
#define LAPSE_RECORD_SPAWN_H

#include <signal.h>
#include <sys/types.h>

typedef struct lp_spawn {
    pid_t child;
    int link;
} lp_spawn;

/* Makes a child that waits. `variables` are NAME=VALUE, end with null, and override the
 * environment. Returns 0 or an errno value. */
int lp_spawn_prepare(lp_spawn *spawn, char *const *program, char *const *variables,
                     const sigset_t *signal_mask);
/* Lets it run the program. Returns 0, or why it could not; it has then been waited for. */
int lp_spawn_release(lp_spawn *spawn);
void lp_spawn_cancel(lp_spawn *spawn);

#endif
