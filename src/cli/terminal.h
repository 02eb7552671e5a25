/* What the program knows of the terminal. */
#ifndef LAPSE_CLI_TERMINAL_H
#define LAPSE_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>

/* Whether this is a terminal that understands escape sequences. */
bool lp_terminal_is_capable(int descriptor);
/* The same, unless NO_COLOR is set. */
bool lp_terminal_has_color(int descriptor);
/* In columns; 0 if it is no terminal. */
unsigned lp_terminal_width(int descriptor);
/* Whether the user's locale is UTF-8, so that bars may be drawn with block characters. */
bool lp_terminal_is_utf8(void);
/* The columns that a character takes up. */
unsigned lp_character_width(uint32_t character);

#endif
