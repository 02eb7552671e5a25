/* A bound on the memory that answering may take, in proportion to the size of the input.
 *
 * Zones and events stream, but much that is worked out from them has no bound of its own: frames,
 * live allocations, call paths, groups. A few kilobytes of regular data can hold millions of each.
 * So one guard stands where all tables grow (lp_growth_guard), and looks at the heap of the whole
 * process. To the code that grows, a refusal is memory running out.
 *
 * It is for a program to turn on, not for a library. Any thread may call these. */
#ifndef LAPSE_STORE_BUDGET_H
#define LAPSE_STORE_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#define LP_BUDGET_VARIABLE "LAPSE_READER_MEMORY"

/* The most that so many bytes of a file may unpack to. Real ones stay far below it. */
static inline uint64_t lp_memory_allowance(uint64_t file_bytes) {
    return ((uint64_t)64 << 20) + 256 * file_bytes;
}

/* Call before any thread starts. The budget applies from the first input on. A `fixed_bytes` other
 * than 0 replaces what the input would give. */
void lp_budget_enable(uint64_t fixed_bytes);
/* For good: a process that records must not lose data to a guard for reading. */
void lp_budget_lift(void);

/* Whoever opens a file, or sees it grow, says so. */
void lp_budget_add_input(uint64_t bytes);

/* For what is not made from the input, as the debug information of a program is not. */
void lp_budget_allow_more(uint64_t bytes);

/* What to say in place of "out of memory" if the guard has refused anything, or else null. The
 * text is the calling thread's until its next call. */
const char *lp_budget_refusal(void);

#endif
