/* Contention that does not depend on timing: a thread is started, and is seen to sleep. */
#ifndef TESTS_PRELOAD_BLOCKING_H
#define TESTS_PRELOAD_BLOCKING_H

#include "subject.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HELD_US 20000

typedef struct waiter {
    void (*wait)(void);
    pthread_t thread;
    int id;
} waiter;

static void *run_waiter(void *context) {
    waiter *self = context;
    pthread_setname_np(pthread_self(), "waiter");
    __atomic_store_n(&self->id, gettid(), __ATOMIC_RELAXED);
    self->wait();
    return NULL;
}

static int is_in_futex(int id) {
    char path[64], text[32] = "";
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/syscall", id);
    FILE *file = id ? fopen(path, "r") : NULL;
    if (!file)
        return 0;
    const int is_read = fgets(text, sizeof text, file) != NULL;
    (void)fclose(file);
    return is_read && strtol(text, NULL, 10) == SYS_futex;
}

/* Returns once it has been blocked for HELD_US. */
static void start_waiter(waiter *self, void (*wait)(void)) {
    *self = (waiter){.wait = wait};
    MUST(pthread_create(&self->thread, NULL, run_waiter, self) == 0);
    while (!is_in_futex(__atomic_load_n(&self->id, __ATOMIC_RELAXED)))
        usleep(500);
    usleep(HELD_US);
}

#endif
