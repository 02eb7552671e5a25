/* What `lapse record` says while it records and when it is done, however it reaches the program. */
#ifndef LAPSE_CLI_RECORD_REPORT_H
#define LAPSE_CLI_RECORD_REPORT_H

#include "index/writer.h"
#include "os/os.h"

#define LP_STATUS_LINE_PERIOD_NS (250 * LP_MILLISECOND)

/* For a terminal that is capable. */
void lp_show_status_line(bool is_suspended, int64_t elapsed_ns, const lp_writer_totals *totals);
void lp_clear_status_line(void);

void lp_notify_of_lost_zones(const char *path, const lp_writer_totals *totals);
void lp_notify_of_written_trace(const char *path, const lp_writer_totals *totals);

#endif
