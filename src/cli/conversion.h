/* What the commands that make one file out of another share. Errors end the program. */
#ifndef LAPSE_CLI_CONVERSION_H
#define LAPSE_CLI_CONVERSION_H

#include "cli/command.h"

#include <stdio.h>

/* clang-format off */
#define LP_OPTION_NEW_TRACE {"output", 'o', "FILE", "the trace to write; - for standard output"}
/* clang-format on */

/* Opens `path` as lp_output_file_open does, by --force. It refuses a terminal for binary data. */
FILE *lp_conversion_open(const lp_arguments *arguments, const char *path, bool is_binary);
/* The same for LP_OPTION_NEW_TRACE, which must be given. */
FILE *lp_conversion_open_trace(const lp_arguments *arguments);

/* Says on stderr what the finished trace holds, unless it went to a pipe. */
void lp_finish_conversion(const lp_arguments *arguments, bool with_warnings);

#endif
