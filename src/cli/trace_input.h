/* Opening the trace that a command is about, and the options that choose a part of it. Errors end
 * the program with one line. */
#ifndef LAPSE_CLI_TRACE_INPUT_H
#define LAPSE_CLI_TRACE_INPUT_H

#include "cli/report_warnings.h"
#include "query/filter.h"

/* clang-format off */
#define LP_OPTION_NAME(things) \
    {"name", 'n', "PATTERN", "only " things " whose whole name matches; * is any text and ? any " \
                             "character; may be repeated"}
#define LP_OPTION_PROCESS \
    {"process", 'p', "PATTERN", "only these processes, by name or pid; may be repeated"}
#define LP_OPTIONS_TRACKS \
    {"thread", 't', "PATTERN", "only these threads, by name or id; may be repeated"}, \
    LP_OPTION_PROCESS
#define LP_OPTIONS_RANGE \
    {"from", 0, "TIME", "only from this time since the start, such as 1.5s"}, \
    {"to", 0, "TIME", "only up to this time"}, \
    {"frames", 0, "A:B", "only the frames numbered A to B"}, \
    {"frame-set", 0, "NAME", "the set of frames meant (default: the one with the most)"}
/* clang-format on */

/* Turns on store/budget.h, for all that the program reads. */
void lp_trace_input_limit_memory(void);

/* Also starts the progress bar. */
lapse_trace *lp_trace_input_open(const char *path, unsigned flags);
/* Tells the warnings that bear on some topics (warnings.h), and closes it. The second is for a
 * copy, which keeps its warnings: it tells only of what is missing. */
void lp_trace_input_close_about(lapse_trace *trace, const char *path, unsigned topics);
void lp_trace_input_close(lapse_trace *trace, const char *path);

/* The values of a repeatable option. The caller frees `patterns`. */
lp_patterns lp_option_patterns(const lp_arguments *arguments, const char *name);
/* Reads whichever of the options above the command has. It fails if they name a thread, a process
 * or frames that the trace lacks. */
lp_filter lp_trace_input_filter(const lp_arguments *arguments, lapse_trace *trace);
void lp_trace_input_filter_free(lp_filter *filter);

/* Ends the JSON object of a command about one trace with the warnings that bear on its topics,
 * closes all that is open, and returns the exit status. */
int lp_finish_answer(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                     lp_filter *filter, unsigned topics);

#endif
