/* lapse samples --instructions: the cost of each instruction of one function, beside its source. */
#ifndef LAPSE_KINDS_SAMPLES_COMMAND_INSTRUCTIONS_H
#define LAPSE_KINDS_SAMPLES_COMMAND_INSTRUCTIONS_H

#include "cli/report.h"
#include "kinds/samples/profile.h"

/* For the hottest function that matches. False if none does. */
bool lp_write_instructions(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                           lp_patterns names, const lp_profile *profile);

#endif
