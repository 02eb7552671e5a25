/* Runs before a change against runs after it.
 *
 * Each trace is first reduced to a measurement (measurement.h). Its zones are paired with those of
 * the other runs (rows.h) and judged (zone_changes.h), as are frames, sampled functions and memory
 * (amount_changes.h). Last, each slowdown is traced to its cause (causes.h). docs/comparing.md
 * states the model for users. */
#ifndef LAPSE_COMPARE_DIFF_H
#define LAPSE_COMPARE_DIFF_H

#include "compare/findings.h"
#include "compare/measure/measuring.h"

/* The result does not point into the measurements. */
bool lp_diff_compute(const lp_diff_request *request, lp_diff *diff);

#endif
