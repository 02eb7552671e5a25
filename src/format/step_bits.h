/* What kind each of 64 steps is, as the bits of a word: with AVX2 if the processor turns out to
 * have that, and else in loops that compilers make vector code of. */
#ifndef LAPSE_FORMAT_STEP_BITS_H
#define LAPSE_FORMAT_STEP_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define LP_STEPS_IN_A_WORD 64

typedef struct lp_step_bits {
    uint64_t ends;  /* of any kind */
    uint64_t quick; /* those whose delta is below the limit */
} lp_step_bits;

/* Reads LP_STEPS_IN_A_WORD codes and deltas. False if any end is other than a plain one. */
typedef bool lp_step_sorter(const uint16_t *codes, const uint8_t *deltas, uint8_t limit,
                            lp_step_bits *bits);

lp_step_sorter lp_sort_steps_portably;
/* The quickest on this processor. */
lp_step_sorter *lp_choose_step_sorter(void);

#endif
