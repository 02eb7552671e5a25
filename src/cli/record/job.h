/* Where `lapse record` writes, which under mpirun or srun depends on its rank. Errors end the
 * program with one line. */
#ifndef LAPSE_CLI_RECORD_JOB_H
#define LAPSE_CLI_RECORD_JOB_H

#include "capture/outputs/destination.h"
#include "cli/command.h"

typedef struct lp_record_job {
    lp_destination place; /* its path is the file, or for now a rank's folder */
    bool is_left_out;     /* the program runs, and nothing is written */
    bool speaks;          /* of many ranks, only the first recorded one says that all went well */
} lp_record_job;

/* Changes nothing on disk. */
void lp_record_job_start(lp_record_job *job, const lp_arguments *arguments, const char *pattern);
/* Call it once the settings are in the environment. */
void lp_record_job_create_file(lp_record_job *job, const lp_arguments *arguments, lp_os_file *file);

#endif
