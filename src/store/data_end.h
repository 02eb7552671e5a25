/* For the warning about a file that was cut short. Times are the trace's. */
#ifndef LAPSE_STORE_DATA_END_H
#define LAPSE_STORE_DATA_END_H

#include "store/trace.h"

/* The latest time that anything in the file has. */
int64_t lp_file_data_end(const lp_trace_file *file);
/* The thread whose data ends first, as lp_store_data_end has it; 0 if there is none. */
lapse_id lp_file_first_to_end(const lapse_trace *trace, const lp_trace_file *file, int64_t *time);

#endif
