/* A value over time, reduced to what a row of pixels can show. */
#ifndef LAPSE_ANALYSIS_SERIES_H
#define LAPSE_ANALYSIS_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lp_pixel {
    uint64_t count; /* of points; the rest means nothing if it is 0 */
    double min, max, first, last;
    int64_t first_time, last_time;
} lp_pixel;

/* The caller sets the first four fields, with the pixels zeroed, and zeroes the rest. */
typedef struct lp_series {
    int64_t from, to;
    lp_pixel *pixels;
    size_t pixel_count;
    lp_pixel before, after; /* the nearest point on each side of the range, to draw lines to */
} lp_series;

/* Points come in order of time. Returns false once later ones can change nothing. */
bool lp_series_add(lp_series *series, int64_t time, double value);

#endif
