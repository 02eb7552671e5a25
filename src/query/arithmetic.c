#include "query/arithmetic.h"
#include "common/containers.h"

#include "base/allocation.h"

LP_ORDER(compare_numbers, int64_t, LP_COMPARE(*a, *b));

int64_t lp_median(int64_t *values, size_t count) {
    lp_sort(values, count, sizeof *values, compare_numbers, NULL);
    return count ? values[(count - 1) / 2] : 0;
}
