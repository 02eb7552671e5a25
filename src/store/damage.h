/* Puts what is wrong with a file into warnings that say what is missing. */
#ifndef LAPSE_STORE_DAMAGE_H
#define LAPSE_STORE_DAMAGE_H

#include "store/trace.h"

/* Any thread may call these five, and reporting the same damage again changes nothing. */
void lp_report_damage(lapse_trace *trace, const lp_trace_file *file, const lp_damage *damage);
/* These two follow a read straight away, and blame memory instead if errno says so. */
void lp_report_failed_read(lapse_trace *trace, const lp_trace_file *file, const lp_damage *damage);
void lp_report_damaged_ref(lapse_trace *trace, const lp_track_stream *source, const lp_ref *ref);
/* For what a reader leaves out to stay within its memory. */
void lp_report_limit(lapse_trace *trace, const char *text);
void lp_report_out_of_memory(lapse_trace *trace);

/* Reports what loading found, and whether the file stops short. True if it is complete. */
bool lp_report_file_state(lapse_trace *trace, lp_trace_file *file);

/* The header that the index says a block has, but for its size and codec. */
lp_block_header lp_header_of(const lp_track_stream *source, const lp_ref *ref);

#endif
