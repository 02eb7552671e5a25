/* Files with no name, which the system removes when they are closed, however the process ends. */
#ifndef LAPSE_OS_TOOLS_TEMPORARY_H
#define LAPSE_OS_TOOLS_TEMPORARY_H

#include <stdio.h>

/* TMPDIR, or /tmp. */
const char *lp_temporary_folder(void);

/* A message, to be given the folder and the cause. */
#define LP_TEMPORARY_FAILURE \
    "cannot use a temporary file in %.200s: %s; set TMPDIR to another folder"

/* Open for reading and writing; null with errno set. */
FILE *lp_temporary_file(void);

#endif
