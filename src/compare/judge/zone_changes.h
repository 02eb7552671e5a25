/* Gives each zone its finding.
 *
 * A zone is asked about each aspect, and the one that shows most speaks for it. The risk of a false
 * alarm is divided among all these questions, half evenly and half by the zones' time, so that a
 * thousand trifling zones do not blunt the test of a heavy one. */
#ifndef LAPSE_COMPARE_JUDGE_ZONE_CHANGES_H
#define LAPSE_COMPARE_JUDGE_ZONE_CHANGES_H

#include "compare/judge/comparison.h"

/* Also measures the machine, and adds the finding about all zones alike. */
bool lp_judge_zones(lp_comparing *self);

#endif
