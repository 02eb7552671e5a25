/* Tells the slowdowns that are causes from those that only follow from them.
 *
 * A zone follows from its children if they account for its change, and from its parent if it is
 * only called more often because that is. Waits and frames follow from whichever zone gained most,
 * since it may be on another thread. A new zone is a cause if it makes its parent or the whole
 * program slower, and not if it only gives a name to time that was there. */
#ifndef LAPSE_COMPARE_JUDGE_CAUSES_H
#define LAPSE_COMPARE_JUDGE_CAUSES_H

#include "compare/judge/comparison.h"

bool lp_find_causes(lp_comparing *self);

#endif
