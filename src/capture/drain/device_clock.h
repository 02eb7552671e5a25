/* A device's counter, from its start or its last reset, as a line on the trace's clock.
 *
 * The line goes through the latest calibration that improved on it, and its rate comes from one
 * that is several seconds older. Both have a known error, so every time on the line has one. Zones
 * correct it too, since none runs before it is submitted or after its timestamps have come. */
#ifndef LAPSE_CAPTURE_DRAIN_DEVICE_CLOCK_H
#define LAPSE_CAPTURE_DRAIN_DEVICE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct lp_calibration {
    int64_t ticks; /* since the clock's first, with the wraps counted */
    int64_t time, error_ns;
} lp_calibration;

/* A zeroed struct is not set, and fits nothing. */
typedef struct lp_device_clock {
    bool is_set;
    uint64_t mask, first_reading;
    double ns_per_tick, rate_error; /* the second as a part of the first */
    lp_calibration older, newer, last;
    int64_t correction_ns; /* by zones, since `last` */
} lp_device_clock;

/* Readings are the counter's own, and ticks are as in a calibration. */

lp_device_clock lp_device_clock_start(double ns_per_tick, unsigned bits, uint64_t reading,
                                      int64_t time, int64_t error_ns);
/* False if it cannot be a reading of this clock, which then stays as it is. */
bool lp_device_clock_calibrate(lp_device_clock *clock, uint64_t reading, int64_t time,
                               int64_t error_ns);
/* The same for a reading that was made between two times. */
bool lp_device_clock_fit(lp_device_clock *clock, uint64_t reading, int64_t earliest, int64_t latest,
                         int64_t *ticks);

int64_t lp_device_clock_time(const lp_device_clock *clock, int64_t ticks);
int64_t lp_device_clock_error(const lp_device_clock *clock, int64_t time);

#endif
