/* How people write durations, sizes, frame ranges and name patterns, in flags and environment
 * variables alike. Each parser takes the whole text or returns false, whatever the locale; the
 * _FORMS strings are for the message that then tells what is accepted. */
#ifndef LAPSE_BASE_NOTATION_H
#define LAPSE_BASE_NOTATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LP_DURATION_FORMS "a number with ns, us, ms, s, min or h, as in 3us or 1.5s"
bool lp_parse_duration(const char *text, int64_t *ns);

#define LP_SIZE_FORMS "bytes, or a number with K, M or G (powers of 1024), as in 512K or 64MiB"
bool lp_parse_size(const char *text, uint64_t *bytes);

#define LP_COUNT_FORMS "a whole number"
bool lp_parse_count(const char *text, uint64_t *count);

/* Both ends are included. An open end gives 0 or UINT64_MAX. */
#define LP_RANGE_FORMS "FIRST:LAST, FIRST:, :LAST or one number, as in 500:510"
bool lp_parse_range(const char *text, uint64_t *first, uint64_t *last);

#define LP_PATTERN_FORMS \
    "a name in which * is any text, ? one character, and \\ makes the next plain"
bool lp_pattern_is_valid(const char *pattern);
/* Whether the whole name matches. */
bool lp_pattern_matches(const char *pattern, const char *name, size_t name_size);

#endif
