/* Warnings in a command's answer. */
#ifndef LAPSE_CLI_REPORT_WARNINGS_H
#define LAPSE_CLI_REPORT_WARNINGS_H

#include "cli/report.h"
#include "query/warnings.h"

/* Those that are part of the answer, as "warnings". CSV has no room, so they then go to stderr. */
void lp_report_warnings(lp_report *report, const lp_warnings *warnings);

/* Those of a trace that may have changed an answer about some topics. The first adds them to an
 * open array of JSON, or to Markdown, which is often read far from stderr. The second tells them on
 * stderr. Call both last, since reading may find damage. */
void lp_report_trace_warnings(lp_report *report, lapse_trace *trace, const char *path,
                              unsigned topics);
void lp_notify_of_warnings(lapse_trace *trace, const char *path, unsigned topics);

#endif
