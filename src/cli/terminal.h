/* What the program knows of the terminal. */
#ifndef LAPSE_CLI_TERMINAL_H
#define LAPSE_CLI_TERMINAL_H

#include "os/tools/system.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether this is a terminal that understands escape sequences. */
bool lp_terminal_is_capable(lp_standard_stream stream);
/* The same, unless NO_COLOR is set. */
bool lp_terminal_has_color(lp_standard_stream stream);
/* Whether the user's locale is UTF-8, so that bars may be drawn with block characters. */
bool lp_terminal_is_utf8(void);

#endif
