#include "compare/measure/series.h"

#include <stdlib.h>

unsigned lp_series_shift(uint64_t units, size_t most_slices) {
    unsigned shift = 0;
    while (lp_count_slices(units, shift) > most_slices)
        shift++;
    return shift;
}

bool lp_series_create(lp_series *series, uint64_t units, size_t most_slices) {
    *series = (lp_series){.units = units, .shift = lp_series_shift(units, most_slices)};
    size_t count = lp_count_slices(units, series->shift);
    return count == 0 || (series->slices = calloc(count, sizeof *series->slices));
}

void lp_series_align(const lp_series *series, unsigned shift, lp_slice *sums, size_t count) {
    size_t own = lp_count_slices(series->units, series->shift);
    for (size_t i = 0; i < own && i >> (shift - series->shift) < count; i++)
        lp_slice_add(&sums[i >> (shift - series->shift)], &series->slices[i]);
}

void lp_series_spread(const lp_series *series, lp_slice *sums, size_t count) {
    size_t own = lp_count_slices(series->units, series->shift);
    for (size_t i = 0; i < own; i++)
        lp_slice_add(&sums[i * count / own], &series->slices[i]);
}
