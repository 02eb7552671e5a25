/* Starting a thread inside the reader library. */
#ifndef LAPSE_CONVERT_WORKER_H
#define LAPSE_CONVERT_WORKER_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* The thread takes no signals, which are to stay with the program's own. */
static inline bool lp_start_worker(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

#endif
