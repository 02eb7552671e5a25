/* Makes a row of each zone, with its members from every run.
 *
 * The runs of one side are of one build, so there a site is known by its content. Between the sides
 * code may have moved: zones are matched by name, and sites of one name by site_matching.h. */
#ifndef LAPSE_COMPARE_JUDGE_ROWS_H
#define LAPSE_COMPARE_JUDGE_ROWS_H

#include "compare/judge/comparison.h"

/* Also fills in their sides, and what of their facts is no judgement. */
bool lp_make_rows(lp_comparing *self);

#endif
