/* Tells why frames were slow: the causes from the analysis, and what else happened in each frame.
 */
#ifndef LAPSE_KINDS_FRAMES_COMMAND_CAUSES_H
#define LAPSE_KINDS_FRAMES_COMMAND_CAUSES_H

#include "cli/report.h"
#include "kinds/frames/slow_frame.h"

/* Writes the array "worst" of the open JSON object, or prose, or a CSV row for each cause.
 * Then come the warnings of misused locks, which may have changed who waited for whom. */
void lp_write_frame_stories(lp_report *report, lapse_trace *trace, const lp_typical_frame *typical,
                            const lp_frame *frames, size_t count);

extern const lp_column lp_worst_frame_columns[];

#endif
