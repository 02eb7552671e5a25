/* Putting the text of source files into a trace, and the option that says where they are. Errors
 * end the program with one line. */
#ifndef LAPSE_CLI_SOURCE_EMBEDDING_H
#define LAPSE_CLI_SOURCE_EMBEDDING_H

#include "cli/command.h"
#include "query/sources.h"

/* clang-format off */
#define LP_OPTION_SOURCE_MAP \
    {"source-map", 0, "FROM=TO", "look under the folder TO for the sources that the trace names " \
                                 "under FROM; an empty FROM is for relative paths; may be repeated"}
#define LP_OPTION_ANY_SOURCE \
    {"any-source", 0, NULL, "take any text file that the trace names, not only source code; for " \
                            "traces that you trust"}
#define LP_OPTION_WITH_CODE \
    {"with-code", 0, NULL, "also embed the instructions of the functions that were sampled most"}
/* clang-format on */

/* The caller frees its `rules`. */
lp_source_map lp_option_source_map(const lp_arguments *arguments);

/* Writes the trace at `path` to `output`, which may be the same file, with each source file that
 * it names and that can be read, and with LP_OPTION_WITH_CODE the instructions of its hot
 * functions. Says on stderr what was embedded and what was not: file by file, unless `is_quiet`. */
void lp_embed_sources(const lp_arguments *arguments, const char *path, const char *output,
                      bool overwrite, bool is_quiet);

#endif
