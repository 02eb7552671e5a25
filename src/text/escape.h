/* Makes a program's text, which may be any bytes, safe for where it is going.
 *
 * Each function appends valid UTF-8: a byte that is not part of a valid sequence becomes the four
 * characters \xNN. "Controls" are C0, DEL, C1 and the characters that reorder or break lines. */
#ifndef LAPSE_TEXT_ESCAPE_H
#define LAPSE_TEXT_ESCAPE_H

#include "text/text.h"

/* Reads the character at the start of `text`, which is not empty. Returns its length in bytes, or
 * 0 if it is not valid UTF-8. */
size_t lp_utf8_decode(lapse_text text, uint32_t *character);

/* Changes nothing but invalid bytes. */
void lp_escape_utf8(lp_buffer *out, lapse_text text);
/* A JSON string, quotes included. Controls become \u escapes, which a parser undoes. */
void lp_escape_json(lp_buffer *out, lapse_text text);
/* One line for a terminal: controls are spelled out, as \n or \x1b. */
void lp_escape_terminal(lp_buffer *out, lapse_text text);
/* The same, and no character is taken as Markdown or HTML, in a table cell or outside. */
void lp_escape_markdown(lp_buffer *out, lapse_text text);
/* An RFC 4180 field. Tabs and line breaks are kept and other controls are spelled out. Text whose
 * first character after any apostrophes and blanks is = + - or @ gets one more apostrophe in
 * front, which a spreadsheet reads as "this is text" and a script can take off by the same rule. */
void lp_escape_csv(lp_buffer *out, lapse_text text);
/* The same, for a reader that splits only on the characters in `separators`. */
void lp_escape_field(lp_buffer *out, lapse_text text, const char *separators);

#endif
