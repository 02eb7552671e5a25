#include "device_clock.h"

#include "../../base/bytes.h"
#include "../../os/os.h"

/* How far a rate may be from the stated one. Crystals are within a tenth of this. */
#define LP_STATED_RATE_ERROR 1e-3
/* How far it may wander from the measured one, as the device warms up or the host is slewed. */
#define LP_RATE_WANDER 5e-6
#define LP_RATE_BASE_NS (4 * LP_SECOND)
/* What is further off than its errors and this is of another clock. Drivers understate theirs. */
#define LP_DEVICE_TOLERANCE_NS (LP_SECOND / 2000)
/* Leaves room for sums, whatever a program says. */
#define LP_DEVICE_LIMIT 1e18

static int64_t device_round(double number) {
    number = LP_MAX(LP_MIN(number, LP_DEVICE_LIMIT), -LP_DEVICE_LIMIT);
    return (int64_t)(number + (number < 0 ? -0.5 : 0.5));
}

static int64_t device_distance(int64_t a, int64_t b) {
    return a > b ? a - b : b - a;
}

lp_device_clock lp_device_clock_start(double ns_per_tick, unsigned bits, uint64_t reading,
                                      int64_t time, int64_t error_ns) {
    lp_calibration first = {0, time, error_ns};
    lp_device_clock clock = {true,
                             UINT64_MAX >> (64 - bits),
                             reading,
                             ns_per_tick,
                             LP_STATED_RATE_ERROR,
                             first,
                             first,
                             first,
                             0};
    return clock;
}

int64_t lp_device_clock_time(const lp_device_clock *clock, int64_t ticks) {
    return clock->last.time + clock->correction_ns +
           device_round((double)(ticks - clock->last.ticks) * clock->ns_per_tick);
}

int64_t lp_device_clock_error(const lp_device_clock *clock, int64_t time) {
    return clock->last.error_ns + device_distance(clock->correction_ns, 0) +
           device_round((double)device_distance(time, clock->last.time) * clock->rate_error);
}

/* Of the ticks that give this reading, those nearest to a time. */
static int64_t device_unwrap(const lp_device_clock *clock, uint64_t reading, int64_t time) {
    int64_t expected =
        device_round((double)clock->last.ticks +
                     (double)(time - clock->last.time - clock->correction_ns) / clock->ns_per_tick);
    uint64_t ahead = (reading - clock->first_reading - (uint64_t)expected) & clock->mask;
    int64_t step = (int64_t)(ahead > clock->mask / 2 ? ahead | ~clock->mask : ahead);
    return expected + LP_MAX(LP_MIN(step, (int64_t)LP_DEVICE_LIMIT), -(int64_t)LP_DEVICE_LIMIT);
}

static void device_measure_rate(lp_device_clock *clock) {
    double span = (double)(clock->last.time - clock->older.time);
    double errors = (double)(clock->last.error_ns + clock->older.error_ns) + clock->ns_per_tick;
    if (clock->last.ticks <= clock->older.ticks || errors >= span * LP_STATED_RATE_ERROR)
        return;
    clock->ns_per_tick = span / (double)(clock->last.ticks - clock->older.ticks);
    clock->rate_error = errors / span + LP_RATE_WANDER;
}

bool lp_device_clock_calibrate(lp_device_clock *clock, uint64_t reading, int64_t time,
                               int64_t error_ns) {
    if (!clock->is_set)
        return false;
    lp_calibration next = {device_unwrap(clock, reading, time), time, error_ns};
    int64_t own_error = lp_device_clock_error(clock, time);
    int64_t miss = device_distance(lp_device_clock_time(clock, next.ticks), time);
    double since = (double)device_distance(time, clock->last.time);
    if (miss >
        own_error + error_ns + LP_DEVICE_TOLERANCE_NS + device_round(since * LP_STATED_RATE_ERROR))
        return false;
    if (time < clock->last.time || (error_ns > own_error && miss <= own_error + error_ns))
        return true;
    clock->last = next;
    clock->correction_ns = 0;
    if (time - clock->newer.time >= LP_RATE_BASE_NS) {
        clock->older = clock->newer;
        clock->newer = next;
    }
    device_measure_rate(clock);
    return true;
}

/* If the timestamps took longer than a wrap to come, the work is taken to have run at once. */
bool lp_device_clock_fit(lp_device_clock *clock, uint64_t reading, int64_t earliest, int64_t latest,
                         int64_t *ticks) {
    if (!clock->is_set)
        return false;
    int64_t most_of_half_a_wrap = device_round(0.45 * (double)clock->mask * clock->ns_per_tick);
    *ticks = device_unwrap(clock, reading,
                           earliest + LP_MIN((latest - earliest) / 2, most_of_half_a_wrap));
    int64_t time = lp_device_clock_time(clock, *ticks);
    int64_t miss = LP_MAX(LP_MIN(time, latest), earliest) - time;
    if (device_distance(miss, 0) > lp_device_clock_error(clock, earliest) + LP_DEVICE_TOLERANCE_NS)
        return false;
    clock->correction_ns += miss;
    return true;
}
