#include "cli/record/job.h"

#include "cli/live_session.h"
#include "cli/output_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void lp_record_job_start(lp_record_job *job, const lp_arguments *arguments, const char *pattern) {
    *job = (lp_record_job){.speaks = true};
    int error = lp_find_destination(&job->place, pattern);
    if (error)
        lp_fail("cannot write %s: %s", pattern, strerror(error));
    if (lp_option_given(arguments, "connect") || lp_option_given(arguments, "pid"))
        job->place.rank = LP_NO_RANK;
    (void)snprintf(job->place.path, sizeof job->place.path, "%s", job->place.name);
}

/* The program says so itself if the list is bad. */
static bool is_chosen(int32_t rank) {
    const char *list = lp_os_environment("LAPSE_RANKS");
    bool is_included;
    return !list || rank == LP_NO_RANK || !lp_ranks_include(list, rank, &is_included) ||
           is_included;
}

static void join_folder(lp_destination *place, bool overwrite) {
    int error = lp_prepare_destination(place, overwrite);
    if (error == EEXIST && place->other_job[0])
        lp_fail("%s belongs to another job (%s); use -f to replace it, or put %%j in the name",
                place->name, place->other_job);
    if (error == EEXIST)
        lp_fail("%s exists and is no folder; use -f to replace it", place->name);
    if (error == ETIMEDOUT)
        lp_fail("%s was left half made by a job that was killed; remove it", place->name);
    if (error)
        lp_fail("cannot write in %s: %s", place->name, strerror(error));
    char interval[32];
    (void)snprintf(interval, sizeof interval, "%" PRId64 "ns", LP_RANK_WRITE_INTERVAL_NS);
    if (!lp_os_environment("LAPSE_WRITE_INTERVAL"))
        lp_require_memory(setenv("LAPSE_WRITE_INTERVAL", interval, 1) == 0);
}

void lp_record_job_create_file(lp_record_job *job, const lp_arguments *arguments,
                               lp_os_file *file) {
    int32_t rank = lp_launch_rank();
    job->is_left_out = !is_chosen(rank);
    for (int32_t lower = 0; job->speaks && lower < rank; lower++)
        job->speaks = !is_chosen(lower);
    if (job->is_left_out) {
        lp_create_trace_file(arguments, "/dev/null", file);
        return;
    }
    bool overwrite = lp_option_given(arguments, "force");
    if (job->place.rank != LP_NO_RANK)
        join_folder(&job->place, overwrite);
    int error = lp_create_destination_file(&job->place, overwrite, file);
    if (error)
        lp_fail_to_write(job->place.path, file, error);
}
