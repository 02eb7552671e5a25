/* The file that a command makes. It is written under a temporary name beside its own and renamed
 * when it is whole, so a failure or Ctrl-C leaves nothing new and an older file as it was.
 * There is one at a time. Every error ends the program through lp_fail. */
#ifndef LAPSE_CLI_OUTPUT_FILE_H
#define LAPSE_CLI_OUTPUT_FILE_H

#include "os/os.h"

#include <stdio.h>

/* "-" is standard output. Devices and pipes are written directly. */
FILE *lp_output_file_open(const char *path, bool overwrite);
/* Closes the stream and gives the file its name. `write_error` is the errno value of a write that
 * failed, or 0. A pipe that its reader closed is no error. */
void lp_output_file_finish(FILE *stream, int write_error);

/* For an error that came from `refused`, be that this file or a trace that is to be recorded. */
_Noreturn void lp_fail_to_write(const char *path, const lp_os_file *refused, int error);

#endif
