#include "store/budget.h"

#include "base/bytes.h"
#include "os/tools/system.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

/* For the cache, the workers and an import's sorting, whatever the size of the input. */
#define FIXED_NEEDS ((uint64_t)192 << 20)
/* Measuring the heap is slow, and after a refusal there is a message to write. */
#define LEAST_BETWEEN_CHECKS ((int64_t)1 << 20)

static uint64_t fixed_budget;
static _Atomic uint64_t input_bytes, other_needs;
static _Atomic int64_t headroom; /* growth that needs no look at the heap */
static atomic_bool is_lifted, has_refused;

static uint64_t budget(void) {
    uint64_t bytes =
        fixed_budget ? fixed_budget : FIXED_NEEDS + other_needs + lp_memory_allowance(input_bytes);
    return LP_MIN(bytes, INT64_MAX / 2);
}

static bool allows_growth(size_t bytes) {
    if (!input_bytes || is_lifted)
        return true;
    int64_t more = (int64_t)LP_MIN(bytes, INT64_MAX / 1024);
    if (atomic_fetch_sub(&headroom, more) >= more)
        return true;
    int64_t left = (int64_t)budget() - (int64_t)lp_os_heap_in_use() - more;
    headroom = LP_MAX(left, LEAST_BETWEEN_CHECKS);
    if (left < 0)
        has_refused = true;
    return left >= 0;
}

void lp_budget_enable(uint64_t fixed_bytes) {
    fixed_budget = fixed_bytes;
    /* Under another allocator the first look sets up the C library's, which two threads must not.
     */
    (void)lp_os_heap_in_use();
    headroom = LEAST_BETWEEN_CHECKS;
    lp_growth_guard = allows_growth;
}

void lp_budget_lift(void) {
    is_lifted = true;
}

void lp_budget_add_input(uint64_t bytes) {
    input_bytes += bytes;
}

void lp_budget_allow_more(uint64_t bytes) {
    other_needs += bytes;
}

const char *lp_budget_refusal(void) {
    static _Thread_local char text[192];
    (void)snprintf(text, sizeof text,
                   "this needs more than %" PRIu64 " MiB of memory, %s; set " LP_BUDGET_VARIABLE
                   " to allow more",
                   budget() >> 20,
                   fixed_budget ? "which is the limit given"
                                : "far more than a real trace of its size would");
    return has_refused ? text : NULL;
}
