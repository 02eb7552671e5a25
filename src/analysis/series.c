#include "analysis/series.h"

#include "analysis/arithmetic.h"

static void add_to_pixel(lp_pixel *pixel, int64_t time, double value) {
    if (pixel->count++ == 0) {
        pixel->min = pixel->max = pixel->first = value;
        pixel->first_time = time;
    }
    pixel->min = fmin(pixel->min, value);
    pixel->max = fmax(pixel->max, value);
    pixel->last = value;
    pixel->last_time = time;
}

bool lp_series_add(lp_series *series, int64_t time, double value) {
    if (time > series->to) {
        if (series->after.count == 0)
            add_to_pixel(&series->after, time, value);
        return false;
    }
    if (time < series->from) {
        series->before.count = 0;
        add_to_pixel(&series->before, time, value);
    } else if (series->pixel_count > 0) {
        double span = (double)lp_length(series->from, series->to);
        double at = (double)lp_length(series->from, time) * (double)series->pixel_count;
        size_t pixel = span > 0 ? (size_t)(at / span) : 0;
        add_to_pixel(&series->pixels[LP_MIN(pixel, series->pixel_count - 1)], time, value);
    }
    return true;
}
