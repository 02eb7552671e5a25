/* Answers the shells' completion scripts (packaging/completion/) from the commands' own tables.
 *
 * The first line says what belongs at the cursor: "words", "files", or "program N" if words from
 * the Nth on, counted from 0, are another program's command line. After "words" come those that
 * fit, one a line, each with a tab and a description. In --option=value only the value is meant. */
#ifndef LAPSE_CLI_MAIN_COMPLETION_H
#define LAPSE_CLI_MAIN_COMPLETION_H

#include "cli/command.h"

/* `words` follow "lapse"; the last is the one at the cursor, and may be empty. `commands` ends in a
 * null. */
void lp_complete(const lp_command *const *commands, int count, char **words);

#endif
