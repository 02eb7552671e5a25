/* Writing a file through stdio so that it appears whole or not at all. Any number of threads may
 * use this. Functions return 0 or an errno value, as in os/os.h. */
#ifndef LAPSE_COMMON_WHOLE_FILE_H
#define LAPSE_COMMON_WHOLE_FILE_H

#include "os/os.h"

#include <stdio.h>

/* `file` must stay in place until lp_close_whole_file or lp_os_abandon_file. */
int lp_open_whole_file(lp_os_file *file, const char *path, bool overwrite, FILE **stream);
/* Gives the file its name, or removes it if `write_error` is not 0 or a write has failed. */
int lp_close_whole_file(lp_os_file *file, FILE *stream, int write_error);

/* Both, with `write` in between. EINVAL if what has the name is not a regular file. */
int lp_write_whole_file(const char *path, bool overwrite, int (*write)(void *context, FILE *file),
                        void *context);

#endif
