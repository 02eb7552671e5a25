/* Decimal numbers, read without a double in between, which at the size of the Unix epoch would
 * step by 250 ns. */
#ifndef LAPSE_CONVERT_JSON_NUMBERS_H
#define LAPSE_CONVERT_JSON_NUMBERS_H

#include <lapse/model.h>
#include <stdbool.h>

/* Gives text * 10^decimals, rounded to the nearest. False if the text, blanks aside, is no number
 * or the result does not fit. */
bool lp_parse_scaled(lapse_text text, int decimals, int64_t *value);

/* A whole number in any notation: 16, 16.0, 1.6e1. */
bool lp_parse_whole(lapse_text text, int64_t *value);

/* The same, or digits up to 2^64 - 1, or 0x and hexadecimal digits. */
bool lp_parse_id(lapse_text text, uint64_t *value);

/* Whatever the locale. */
bool lp_parse_real(lapse_text text, double *value);

#endif
