/* Writes a trace in another program's format. docs/import-export.md says what each can hold.
 *
 * They stream, never seek, and return 0 or an errno value. What began before the trace did is
 * written as beginning at 0, since no timeline takes negative times. */
#ifndef LAPSE_EXPORT_EXPORT_H
#define LAPSE_EXPORT_EXPORT_H

#include <lapse/reader.h>
#include <stdio.h>

int lp_export_chrome(lapse_trace *trace, FILE *stream);
int lp_export_perfetto(lapse_trace *trace, FILE *stream);
int lp_export_folded(lapse_trace *trace, FILE *stream);
/* Of the samples or of the waits. */
int lp_export_folded_stacks(lapse_trace *trace, lapse_event_family family, FILE *stream);
/* With a weight for each stack's id; null stands for a lack of memory. */
int lp_export_folded_weights(const lapse_trace *trace, const uint64_t *weights, FILE *stream);

/* easy_profiler's reader refuses a file with deeper zones, so they are left out. */
#define LP_PROF_MAX_DEPTH 253
/* Version 2.1. ENODATA if the trace has nothing that it can hold; EOVERFLOW if it has too much. */
int lp_export_prof(lapse_trace *trace, FILE *stream);

#endif
