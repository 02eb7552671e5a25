/* Starting a thread of Lapse's own, in the client, the reader library or a command. */
#ifndef LAPSE_OS_LINUX_WORKER_H
#define LAPSE_OS_LINUX_WORKER_H

#include <pthread.h>
#include <signal.h>

/* As pthread_create, but the thread takes no signals: they stay with the program's own threads,
 * and a failed write raises none. */
static inline int lp_start_worker_with(pthread_t *thread, const pthread_attr_t *attributes,
                                       void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static inline int lp_start_worker(pthread_t *thread, void *(*run)(void *), void *argument) {
    return lp_start_worker_with(thread, NULL, run, argument);
}

#endif
