/* Starting a thread of Lapse's own, in the client, the reader library or a command. */
#ifndef LAPSE_OS_LINUX_WORKER_H
#define LAPSE_OS_LINUX_WORKER_H

#include <link.h>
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

static inline int lp_add_thread_local_bytes(struct dl_phdr_info *module, size_t size, void *sum) {
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)sum += module->dlpi_phdr[i].p_memsz + module->dlpi_phdr[i].p_align;
    return 0;
}

/* The C library takes these out of each thread's stack, and settles how many at the start. They are
 * counted only once, since in a forked child the loader's lock may be held for ever. */
static inline size_t lp_thread_local_bytes(void) {
    static size_t known;
    size_t sum = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!sum)
        dl_iterate_phdr(lp_add_thread_local_bytes, &sum);
    __atomic_store_n(&known, sum | 1, __ATOMIC_RELAXED);
    return sum;
}

/* Under mlockall the whole of a stack is locked, and the usual one is all that a user may lock. */
static inline int lp_start_small_worker(pthread_t *thread, size_t stack_bytes, void *(*run)(void *),
                                        void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes + lp_thread_local_bytes());
    int error = lp_start_worker_with(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

#endif
