/* Numbers as people read them. The results are returned by value, so a call can stand in the
 * arguments of printf: lp_duration_label(ns).text. */
#ifndef LAPSE_TEXT_UNITS_H
#define LAPSE_TEXT_UNITS_H

#include <stdint.h>

typedef struct lp_label {
    char text[40];
} lp_label;

/* Three digits or so: "850 ns", "1.20 us", "16.7 ms", "2.50 s", "3m 05s", "2h 10m". */
lp_label lp_duration_label(int64_t ns);
/* A moment in a trace, to the microsecond: "12.345678 s". */
lp_label lp_time_label(int64_t ns);
/* "512 B", "1.50 KiB". */
lp_label lp_bytes_label(int64_t bytes);
/* "1,234,567". */
lp_label lp_count_label(uint64_t count);
/* The fewest digits that read back as the same double; or "nan", "inf", "-inf". */
lp_label lp_real_label(double value);

/* The ending of a noun that follows the count. */
static inline const char *lp_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
