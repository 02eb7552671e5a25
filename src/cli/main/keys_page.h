/* Prints docs/keys.md, from the columns of the commands. */
#ifndef LAPSE_CLI_MAIN_KEYS_PAGE_H
#define LAPSE_CLI_MAIN_KEYS_PAGE_H

#include "cli/command.h"

/* `commands` ends in a null. Fails if a key has no meaning. */
void lp_print_keys_page(const lp_command *const *commands);

#endif
