/* The vector path of this processor, and the portable one, against a plain loop. */
#include "format/map.h"
#include "format/short_deltas.h"
#include "format/zone_block.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MOST = 70
};

/* The arrays are exactly as long as stated, so that a sanitizer sees any step past them. */
static void check(lp_delta_summer *sum, const uint8_t *column, size_t count, int64_t time) {
    uint8_t *deltas = memcpy(malloc(count), column, count);
    int64_t *times = malloc(count * sizeof *times);
    size_t done = sum(deltas, count, time, times), expected = 0;
    while (expected < count && (expected == 0 || deltas[expected - 1] != LP_LONG_DELTA)) {
        time += deltas[expected];
        assert_int_equal(times[expected++], time);
    }
    assert_int_equal(done, expected);
    free(deltas);
    free(times);
}

static void every_path_stops_at_a_long_delta_in_any_place(void **state) {
    (void)state;
    const int64_t starts[] = {0, -1000, UINT32_MAX - 1000, -LP_MAX_TIME, LP_MAX_TIME};
    uint64_t draws = 0;
    for (size_t count = 1; count <= MOST; count++) {
        for (size_t first_long = 0; first_long <= count; first_long++) {
            uint8_t deltas[MOST];
            for (size_t i = 0; i < count; i++) {
                uint8_t any = (uint8_t)(count % 4 ? lp_hash_number(1, draws++) : UINT8_MAX);
                deltas[i] = i == first_long  ? LP_LONG_DELTA
                            : i < first_long ? LP_MIN(any, LP_LONG_DELTA - 1)
                                             : any;
            }
            check(lp_sum_deltas_portably, deltas, count, starts[first_long % 5]);
            check(lp_choose_delta_summer(), deltas, count, starts[first_long % 5]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_stops_at_a_long_delta_in_any_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
