/* The man pages, in roff on standard output. They come from the same tables as --help. */
#ifndef LAPSE_CLI_MAIN_MAN_PAGE_H
#define LAPSE_CLI_MAIN_MAN_PAGE_H

#include "cli/command.h"

/* `commands` ends in a null. */
void lp_man_page_for_program(const lp_command *const *commands);
void lp_man_page_for_command(const lp_command *command);

#endif
