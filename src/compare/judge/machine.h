/* What the zones together tell of the machine.
 *
 * It disturbs in two ways. It runs slower for a while, with a shared core or a lower clock, which
 * lengthens all zones alike; slower code leaves unrelated zones alone. And it interrupts, which
 * switches show, and which otherwise lengthens other calls in each run. */
#ifndef LAPSE_COMPARE_JUDGE_MACHINE_H
#define LAPSE_COMPARE_JUDGE_MACHINE_H

#include "compare/judge/grid.h"

/* Fills in the comparison's machine. */
bool lp_measure_machine(lp_comparing *self, lp_grid *grid);

#endif
