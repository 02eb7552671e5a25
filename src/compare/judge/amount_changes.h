/* Judges frame percentiles, sampled functions and the peaks of memory, where all runs have them. */
#ifndef LAPSE_COMPARE_JUDGE_AMOUNT_CHANGES_H
#define LAPSE_COMPARE_JUDGE_AMOUNT_CHANGES_H

#include "compare/judge/comparison.h"

/* After the zones, which tell of the machine. */
bool lp_judge_amounts(lp_comparing *self);

#endif
