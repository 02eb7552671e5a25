/* From a block's column of one-byte deltas back to times, sixteen at once where the processor can:
 * with AVX2 if it turns out to have that, and with NEON on aarch64. */
#ifndef LAPSE_FORMAT_SHORT_DELTAS_H
#define LAPSE_FORMAT_SHORT_DELTAS_H

#include <stddef.h>
#include <stdint.h>

/* Adds the deltas to `time` one after another and stores each sum, up to and including the first
 * that is LP_LONG_DELTA. Returns how many that are. It may write to all `count` times. The caller
 * makes sure that the sums fit. */
typedef size_t lp_delta_summer(const uint8_t *deltas, size_t count, int64_t time, int64_t *times);

lp_delta_summer lp_sum_deltas_portably;
/* The quickest on this processor. */
lp_delta_summer *lp_choose_delta_summer(void);

#endif
