/* The answer of `lapse diff`, in each format. */
#ifndef LAPSE_COMPARE_COMMAND_OUTPUT_H
#define LAPSE_COMPARE_COMMAND_OUTPUT_H

#include "cli/report.h"
#include "compare/command/budgets.h"
#include "compare/findings.h"
#include "query/column.h"

/* Of an lp_diff_row, for the command and the route. */
extern const lp_column lp_diff_columns[];
extern const lp_keys lp_diff_keys[];

/* Into the open JSON object. The comparison is null if there are only budgets. The report has its
 * exit status already. */
void lp_write_diff(lp_report *report, const lp_diff *diff, const lp_limits *limits, size_t limit);

#endif
