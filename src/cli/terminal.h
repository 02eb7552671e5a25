/* What the program says on stderr, and what it knows of the terminal.
 *
 * Every message is one line that starts with "lapse: ". Control characters in it are spelled out,
 * so names from a trace may be passed as they are. */
#ifndef LAPSE_CLI_TERMINAL_H
#define LAPSE_CLI_TERMINAL_H

#include <lapse/model.h>
#include <stdbool.h>

/* The exit status for every failure of lapse itself; 1 is left for answers, as in `lapse diff`. */
#define LP_EXIT_ERROR 2

void lp_notify(const char *format, ...) LAPSE_PRINTF(1, 2);
/* Tells, removes an unfinished output file, and exits with LP_EXIT_ERROR. */
_Noreturn void lp_fail(const char *format, ...) LAPSE_PRINTF(1, 2);
/* Fails with "out of memory" unless `succeeded`. */
static inline void lp_require_memory(bool succeeded) {
    if (!succeeded)
        lp_fail("out of memory");
}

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
