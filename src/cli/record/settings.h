/* The flags that choose what a program records. They are the client's own table of environment
 * variables: a flag is checked by the client's parser, and handed on as the variable. */
#ifndef LAPSE_CLI_RECORD_SETTINGS_H
#define LAPSE_CLI_RECORD_SETTINGS_H

#include "capture/settings.h"
#include "cli/command.h"

enum {
    LP_MAX_RECORD_SETTINGS = 48
};

/* Appends an option for each to a list that has room for LP_MAX_RECORD_SETTINGS more. */
void lp_add_record_settings(lp_option *options);

/* Puts the given flags into this process's environment, for a program to inherit, or fails. Returns
 * what they and the variables that were there already set; the defaults are not filled in. */
lp_settings lp_export_record_settings(const lp_arguments *arguments);

#endif
