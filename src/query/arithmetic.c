#include "query/arithmetic.h"

#include "base/allocation.h"

static int compare_numbers(const void *a, const void *b, void *context) {
    (void)context;
    return LP_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t lp_median(int64_t *values, size_t count) {
    lp_sort(values, count, sizeof *values, compare_numbers, NULL);
    return count ? values[(count - 1) / 2] : 0;
}
