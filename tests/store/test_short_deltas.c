/* The vector path of this processor, and the portable one, against a plain loop. It needs only
 * libc, so that it can also be built for aarch64 and run under qemu. */
#include "base/map.h"
#include "format/short_deltas.h"
#include "format/zone_block.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST = 70
};

/* The arrays are exactly as long as stated, so that a sanitizer sees any step past them. */
static bool sums_rightly(lp_delta_coder coder, const uint8_t *column, size_t count, int64_t time) {
    uint8_t *deltas = malloc(count);
    int64_t *times = malloc(count * sizeof *times);
    bool is_right = deltas && times;
    size_t done = is_right ? coder.sum(memcpy(deltas, column, count), count, time, times) : 0,
           at = 0;
    for (; is_right && at < count && (at == 0 || column[at - 1] != LP_LONG_DELTA); at++)
        is_right = at < done && times[at] == (time += column[at]);
    free(deltas);
    free(times);
    return is_right && done == at;
}

/* Each long delta stands for a jump of another kind. */
static bool takes_rightly(lp_delta_coder coder, const uint8_t *column, size_t count, int64_t time) {
    const int64_t jumps[] = {255,       256,       65536,     65537,
                             INT32_MAX, 1ll << 31, 1ll << 32, (1ll << 32) + 1,
                             1ll << 48, -1,        -256,      -(1ll << 32)};
    uint8_t *deltas = malloc(count);
    int64_t *times = malloc(count * sizeof *times);
    bool is_right = deltas && times;
    for (size_t i = 0; is_right && i < count; i++) {
        int64_t jump = jumps[(count + i) % (sizeof jumps / sizeof *jumps)];
        times[i] = (i ? times[i - 1] : time) + (column[i] == LP_LONG_DELTA ? jump : column[i]);
    }
    if (is_right)
        coder.take(times, count, time, deltas);
    is_right = is_right && memcmp(deltas, column, count) == 0;
    free(deltas);
    free(times);
    return is_right;
}

static bool codes_rightly(lp_delta_coder coder, const uint8_t *column, size_t count, int64_t time) {
    return takes_rightly(coder, column, count, time) && sums_rightly(coder, column, count, time);
}

/* One column in four has the largest deltas there are. */
static void fill(uint8_t *deltas, size_t count, size_t first_long) {
    for (size_t i = 0; i < count; i++) {
        uint8_t any = count % 4 ? (uint8_t)lp_hash_number(count * MOST + first_long, i) : UINT8_MAX;
        deltas[i] = i < first_long ? LP_MIN(any, LP_LONG_DELTA - 1) : any;
    }
    if (first_long < count)
        deltas[first_long] = LP_LONG_DELTA;
}

int main(void) {
    const int64_t starts[] = {0, -1000, UINT32_MAX - 1000, -LP_MAX_TIME, LP_MAX_TIME};
    for (size_t count = 1; count <= MOST; count++) {
        for (size_t first_long = 0; first_long <= count; first_long++) {
            uint8_t deltas[MOST];
            fill(deltas, count, first_long);
            int64_t start = starts[first_long % (sizeof starts / sizeof *starts)];
            if (!codes_rightly(lp_portable_delta_coder(), deltas, count, start) ||
                !codes_rightly(lp_quickest_delta_coder(), deltas, count, start)) {
                printf("%zu deltas with the first long one at %zu come out wrong\n", count,
                       first_long);
                return 1;
            }
        }
    }
    return 0;
}
