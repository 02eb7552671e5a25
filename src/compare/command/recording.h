/* Records one run of a shell command, for `lapse diff --run`. Errors end the program. */
#ifndef LAPSE_COMPARE_COMMAND_RECORDING_H
#define LAPSE_COMPARE_COMMAND_RECORDING_H

#include <lapse/reader.h>

/* Returns the open trace, which has context switches where the system allows. Its file is `name` in
 * `folder`, or with no folder is gone already. What the command prints goes to standard error. */
lapse_trace *lp_record_run(const char *command, const char *folder, const char *name);

#endif
