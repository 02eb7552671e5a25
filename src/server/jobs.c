#include "server/jobs.h"

#include "os/os.h"
#include "os/tools/connections.h"
#include "query/progress.h"

#define SOCKET_CHECK_INTERVAL_NS (50 * LP_MILLISECOND)
#define EARLY_CANCEL_LIFE_NS (2 * LP_SECOND)

bool lp_job_is_cancelled(void *context) {
    lp_job *job = context;
    int64_t now = lp_os_monotonic_ns();
    if (job->can_be_cancelled && now >= job->next_socket_check) {
        job->next_socket_check = now + SOCKET_CHECK_INTERVAL_NS;
        if (lp_os_peer_has_left(job->socket))
            job->cancelled = true;
    }
    return job->cancelled;
}

static bool report(void *context, double fraction) {
    lp_job *job = context;
    job->fraction = fraction;
    return !lp_job_is_cancelled(job);
}

static bool take_early_cancel(lp_jobs *jobs, int64_t number) {
    int64_t now = lp_os_monotonic_ns();
    for (unsigned i = 0; i < LP_REMEMBERED_CANCELS; i++)
        if (jobs->early_cancels[i].number == number && now < jobs->early_cancels[i].expires) {
            jobs->early_cancels[i].expires = 0;
            return true;
        }
    return false;
}

void lp_jobs_enter(lp_jobs *jobs, lp_job *job) {
    job->fraction = LP_UNKNOWN_FRACTION;
    job->next_socket_check = lp_os_monotonic_ns() + SOCKET_CHECK_INTERVAL_NS;
    lp_os_lock(&jobs->mutex);
    job->cancelled = job->can_be_cancelled && take_early_cancel(jobs, job->number);
    job->next = jobs->first;
    jobs->first = job;
    lp_os_unlock(&jobs->mutex);
    lp_watch_progress(report, job);
}

void lp_jobs_leave(lp_jobs *jobs, lp_job *job) {
    lp_watch_progress(NULL, NULL);
    lp_os_lock(&jobs->mutex);
    lp_job **link = &jobs->first;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    lp_os_unlock(&jobs->mutex);
}

static lp_job *find(const lp_jobs *jobs, int64_t number) {
    lp_job *job = jobs->first;
    while (job && job->number != number)
        job = job->next;
    return job;
}

double lp_jobs_progress(lp_jobs *jobs, int64_t number) {
    lp_os_lock(&jobs->mutex);
    const lp_job *job = find(jobs, number);
    double fraction = job ? job->fraction : -1;
    lp_os_unlock(&jobs->mutex);
    return fraction;
}

void lp_jobs_cancel(lp_jobs *jobs, int64_t number) {
    lp_os_lock(&jobs->mutex);
    lp_job *job = find(jobs, number);
    if (!job) {
        unsigned slot = jobs->early_cancel_count++ % LP_REMEMBERED_CANCELS;
        jobs->early_cancels[slot].number = number;
        jobs->early_cancels[slot].expires = lp_os_monotonic_ns() + EARLY_CANCEL_LIFE_NS;
    } else if (job->can_be_cancelled) {
        job->cancelled = true;
    }
    lp_os_unlock(&jobs->mutex);
}
