/* The libraries that `lapse record` has the dynamic linker put into a program.
 */
#ifndef LAPSE_CLI_RECORD_LAYERS_H
#define LAPSE_CLI_RECORD_LAYERS_H

#include "capture/settings.h"
#include "cli/command.h"

/* Sets the environment for the program to come. Fails if a library that is asked for is missing. */
void lp_load_layers(const lp_arguments *arguments);

/* For programs that are to be sampled by the timer. Says so if the library is missing. */
void lp_load_timer_agent(void);

/* For --heap, --locks and --gpu. Says so if the program will not take them. */
void lp_load_interposers(const lp_settings *settings, const char *program);

/* Has programs that were built with gcc run on libomp, if there is one. It makes a temporary
 * folder, which an ordinary exit removes. */
void lp_replace_libgomp(const lp_arguments *arguments);

#endif
