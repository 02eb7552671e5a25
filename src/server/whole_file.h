/* Writing a file so that it appears whole or not at all. Unlike cli/output_file.h this reports its
 * errors, and any number of threads may use it. */
#ifndef LAPSE_SERVER_WHOLE_FILE_H
#define LAPSE_SERVER_WHOLE_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Both this and `write` return 0 or an errno value: EEXIST if there is such a file and `overwrite`
 * is false, and EINVAL if what is there is not a regular file. */
int lp_write_whole_file(const char *path, bool overwrite, int (*write)(void *context, FILE *file),
                        void *context);
/* Its last step, for a file that the caller has written. */
int lp_give_final_name(const char *temporary, const char *path, bool overwrite);

#endif
