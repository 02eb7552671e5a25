#include "text/units.h"

#include <inttypes.h>
#include <lapse/base.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define NS_PER_SECOND 1000000000u

LAPSE_PRINTF(1, 2) static lp_label label_of(const char *format, ...) {
    lp_label label;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

static uint64_t magnitude_of(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* `units` ends in a null, and each is `step` times the one before. */
static lp_label scaled_label(int64_t value, double step, const char *const *units) {
    double size = (double)magnitude_of(value);
    size_t unit = 0;
    for (; size >= step - 0.5 && units[unit + 1]; unit++)
        size /= step;
    int decimals = unit == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    return label_of("%s%.*f %s", value < 0 ? "-" : "", decimals, size, units[unit]);
}

lp_label lp_duration_label(int64_t ns) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    uint64_t seconds = (magnitude_of(ns) + NS_PER_SECOND / 2) / NS_PER_SECOND;
    const char *sign = ns < 0 ? "-" : "";
    if (seconds < 120)
        return scaled_label(ns, 1000, units);
    if (seconds < 3600)
        return label_of("%s%" PRIu64 "m %02" PRIu64 "s", sign, seconds / 60, seconds % 60);
    uint64_t minutes = (seconds + 30) / 60;
    return label_of("%s%" PRIu64 "h %02" PRIu64 "m", sign, minutes / 60, minutes % 60);
}

lp_label lp_time_label(int64_t ns) {
    uint64_t size = magnitude_of(ns);
    return label_of("%s%" PRIu64 ".%06" PRIu64 " s", ns < 0 ? "-" : "", size / NS_PER_SECOND,
                    size % NS_PER_SECOND / 1000);
}

lp_label lp_bytes_label(int64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    return scaled_label(bytes, 1024, units);
}

lp_label lp_count_label(uint64_t count) {
    lp_label label = {{0}};
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int from = 0, to = 0; from < size; from++) {
        if (from > 0 && (size - from) % 3 == 0)
            label.text[to++] = ',';
        label.text[to++] = digits[from];
    }
    return label;
}

lp_label lp_real_label(double value) {
    if (isnan(value))
        return label_of("nan");
    for (int digits = 15;; digits++) {
        lp_label label = label_of("%.*g", digits, value);
        if (digits == 17 || strtod(label.text, NULL) == value)
            return label;
    }
}
