/* From times to a block's column of one-byte deltas and back, sixteen at once where the processor
 * can: with AVX2 if it turns out to have that, and with NEON on aarch64. */
#ifndef LAPSE_FORMAT_SHORT_DELTAS_H
#define LAPSE_FORMAT_SHORT_DELTAS_H

#include <stddef.h>
#include <stdint.h>

typedef struct lp_delta_coder {
    /* Stores by how much each time is past the one before it, which for the first is `time`. That
     * is LP_LONG_DELTA if it is so much or more, and if the time goes back. */
    void (*take)(const int64_t *times, size_t count, int64_t time, uint8_t *deltas);
    /* Adds the deltas to `time` one after another and stores each sum, up to and including the
     * first that is LP_LONG_DELTA. Returns how many that are. It may write to all `count` times.
     * The caller makes sure that the sums fit. */
    size_t (*sum)(const uint8_t *deltas, size_t count, int64_t time, int64_t *times);
} lp_delta_coder;

lp_delta_coder lp_portable_delta_coder(void);
lp_delta_coder lp_quickest_delta_coder(void);

#endif
