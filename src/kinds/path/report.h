/* An explanation in a command's answer. */
#ifndef LAPSE_KINDS_PATH_REPORT_H
#define LAPSE_KINDS_PATH_REPORT_H

#include "cli/table.h"
#include "kinds/path/explanation.h"

/* clang-format off */
#define LP_EXPLANATION_KEYS \
    LP_KEY("cause", "`code`, `preempted`, `blocked`, `gpu`, `profiler`, `suspended` or `unknown`"), \
    LP_KEY("cause_thread", "where the time went, at the end of any chain of waits"), \
    LP_KEY("cause_zone", LP_LIKEWISE), \
    LP_KEY("bound", "in a trace with a GPU: `gpu`, `processor` or `display`; else null"), \
    LP_KEY("sentence", "the cause in words"), \
    LP_KEY("inferred", "whether it rests on a waker that only timing suggests")
/* clang-format on */

/* People get the sentence, the states and the path's longest steps. JSON gets the keys above, and
 * "states" and "path", as members of the open object. */
void lp_write_explanation(lp_report *report, lapse_trace *trace, const lp_explanation *explanation);

#endif
