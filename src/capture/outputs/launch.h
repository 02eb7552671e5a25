/* What the environment of mpirun, srun and their like says of this process, and the settings that
 * are written in those terms. Nothing here allocates. */
#ifndef LAPSE_CAPTURE_OUTPUTS_LAUNCH_H
#define LAPSE_CAPTURE_OUTPUTS_LAUNCH_H

#include "../../os/os.h"

#define LP_NO_RANK (-1)

/* Its rank, or LP_NO_RANK if no launcher started it. */
int32_t lp_launch_rank(void);

enum {
    LP_JOB_KEY_SIZE = 256
};

/* One line that is equal for the ranks of one launch. False if the launcher names no job, so that
 * it may be equal for other launches too. */
bool lp_launch_key(char key[LP_JOB_KEY_SIZE]);

#define LP_RANKS_FORMS \
    "ranks and ranges joined by commas, with /N for every Nth, as in 0,4-7,64-/64"
/* False if `list` has none of the forms. */
bool lp_ranks_include(const char *list, int32_t rank, bool *is_included);

/* Puts the job, host, process id and rank in place of %j, %h, %p and %r, and % in place of %%.
 * `is_own` tells whether the result is this process's alone. Returns 0 or ENAMETOOLONG. */
int lp_expand_path(const char *pattern, char path[LP_PATH_SIZE], bool *is_own);

#endif
