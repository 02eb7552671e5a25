/* The requests that are running, so that another request can ask how far one is or cancel it. */
#ifndef LAPSE_SERVER_JOBS_H
#define LAPSE_SERVER_JOBS_H

#include "os/tools/threads.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LP_NO_JOB_NUMBER (-1)
#define LP_REMEMBERED_CANCELS 64

/* It lives on the stack of the request's thread. */
typedef struct lp_job {
    int64_t number; /* the viewer's choice */
    int socket;     /* a job whose client has gone is cancelled */
    bool can_be_cancelled;
    atomic_bool cancelled;
    _Atomic double fraction; /* negative while unknown */
    int64_t next_socket_check;
    struct lp_job *next;
} lp_job;

typedef struct lp_jobs {
    lp_os_mutex mutex;
    lp_job *first;
    /* A cancel travels on another connection and may overtake its job, so those that found none
     * are kept for a moment. */
    struct {
        int64_t number, expires;
    } early_cancels[LP_REMEMBERED_CANCELS];
    unsigned early_cancel_count;
} lp_jobs;

/* Between these two, the calling thread's scans report to the job and end when it is cancelled. */
void lp_jobs_enter(lp_jobs *jobs, lp_job *job);
void lp_jobs_leave(lp_jobs *jobs, lp_job *job);

/* From 0 to 1, or negative if there is no such job or it cannot tell. */
double lp_jobs_progress(lp_jobs *jobs, int64_t number);
void lp_jobs_cancel(lp_jobs *jobs, int64_t number);

/* For the job's own thread, which may call it often. `job` is an lp_job. */
bool lp_job_is_cancelled(void *job);

#endif
