#include "jobs.h"

#include "scripts.h"

#include <lapse/lapse.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORKERS = 3
};

typedef struct job {
    struct job *next;
    job_function *run;
    int argument;
} job;

static pthread_t workers[WORKERS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, is_idle = PTHREAD_COND_INITIALIZER;
static job *queue, **queue_end = &queue;
static int unfinished = WORKERS; /* a worker's first job is to get ready */
static bool is_stopping;

/* Null when it is time to stop. */
static job *finish_and_take_next(void) {
    pthread_mutex_lock(&lock);
    if (--unfinished == 0)
        pthread_cond_signal(&is_idle);
    while (!queue && !is_stopping)
        pthread_cond_wait(&has_work, &lock);
    job *next = queue;
    if (next && !(queue = next->next))
        queue_end = &queue;
    pthread_mutex_unlock(&lock);
    return next;
}

static void *work(void *number) {
    char name[32];
    snprintf(name, sizeof name, "Worker %d", (int)(intptr_t)number);
    lapse_thread_name(name);
    duk_context *interpreter = scripts_create();
    for (job *next; (next = finish_and_take_next());) {
        LAPSE_ZONE("job");
        lapse_flow_end((uintptr_t)next);
        next->run(interpreter, next->argument);
        LAPSE_FREE_IN("jobs", next);
        free(next);
    }
    duk_destroy_heap(interpreter);
    return NULL;
}

void jobs_start(void) {
    for (intptr_t i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, (void *)(i + 1)) != 0)
            abort();
    jobs_wait();
}

void jobs_stop(void) {
    pthread_mutex_lock(&lock);
    is_stopping = true;
    pthread_cond_broadcast(&has_work);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

void jobs_submit(job_function *run, int argument) {
    LAPSE_ZONE("submit job");
    job *next = malloc(sizeof *next);
    if (!next)
        abort();
    LAPSE_ALLOC_IN("jobs", next, sizeof *next);
    *next = (job){NULL, run, argument};
    lapse_flow_begin((uintptr_t)next);

    pthread_mutex_lock(&lock);
    *queue_end = next;
    queue_end = &next->next;
    unfinished++;
    pthread_cond_signal(&has_work);
    pthread_mutex_unlock(&lock);
}

void jobs_wait(void) {
    LAPSE_ZONE_COLORED("wait for jobs", 0x808890);
    pthread_mutex_lock(&lock);
    while (unfinished)
        pthread_cond_wait(&is_idle, &lock);
    pthread_mutex_unlock(&lock);
}
