/* Which file a recording goes to. For a rank of a launched job, the name that the user gave is a
 * folder, in which it writes rank-N.lapse.
 *
 * Ranks have no way to talk, and file locks are often missing or slow on a shared file system. So
 * the folder belongs to the job that first created its file "job", exclusively, with the job's key
 * in it. To take over another job's folder, the rank that first creates "job.next" removes the old
 * traces and then renames that to "job", for which the other ranks wait. They give their files the
 * permissions of "job", which carries over those of the old traces. */
#ifndef LAPSE_CAPTURE_OUTPUTS_DESTINATION_H
#define LAPSE_CAPTURE_OUTPUTS_DESTINATION_H

#include "launch.h"

/* Ranks gather what they write for this long, unless a megabyte comes sooner. */
#define LP_RANK_WRITE_INTERVAL_NS (5 * LP_SECOND)

typedef struct lp_destination {
    char name[LP_PATH_SIZE]; /* as the user gave it, with the placeholders filled in */
    int32_t rank;            /* LP_NO_RANK if `name` is the file itself */
    bool job_is_known;       /* as lp_launch_key returns */
    char job[LP_JOB_KEY_SIZE];

    /* Set by lp_prepare_destination. */
    char path[LP_PATH_SIZE + 32];
    char other_job[LP_JOB_KEY_SIZE]; /* the key of the job that has the folder, or empty */
} lp_destination;

/* These return 0 or an errno value. */

int lp_find_destination(lp_destination *destination, const char *pattern);
/* Sets `path`, and for a rank makes the folder or joins it. EEXIST if a file or another job has
 * that name, unless `overwrite`. It allocates. */
int lp_prepare_destination(lp_destination *destination, bool overwrite);
/* Creates the file at `path`, as lp_os_create_file does. It allocates. */
int lp_create_destination_file(const lp_destination *destination, bool overwrite, lp_os_file *file);

#endif
