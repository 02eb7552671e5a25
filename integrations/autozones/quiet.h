/* Keeps the rare, slow work of the hooks from the program's sight: no signal handler runs or jumps
 * out of it, instrumented functions that it calls are not recorded, it is no cancellation point,
 * and errno comes out as it went in. */
#ifndef LP_AUTOZONES_QUIET_H
#define LP_AUTOZONES_QUIET_H

#include "shadow_stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

typedef struct lp_quiet {
    lp_shadow_stack *stack;
    sigset_t signals;
    int cancel_state;
    int error;
} lp_quiet;

static inline void lp_quiet_begin(lp_quiet *saved) {
    saved->error = errno;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
    saved->stack = lp_this_shadow_stack;
    lp_this_shadow_stack = LP_HOOKS_CLOSED;
}

static inline void lp_quiet_end(const lp_quiet *saved) {
    lp_this_shadow_stack = saved->stack;
    pthread_setcancelstate(saved->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->signals, NULL);
    errno = saved->error;
}

#endif
