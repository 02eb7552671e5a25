/* The three things that `lapse stats` can show. Each writes the members of the open JSON object,
 * and returns false if no zone passed the filter. */
#ifndef LAPSE_KINDS_ZONES_COMMAND_OUTPUT_H
#define LAPSE_KINDS_ZONES_COMMAND_OUTPUT_H

#include "cli/table.h"
#include "kinds/zones/columns.h"
#include "kinds/zones/stats/stats.h"

typedef struct lp_stats_job {
    const lp_arguments *arguments;
    lp_report *report;
    lapse_trace *trace;
    lp_filter filter;
} lp_stats_job;

/* lp_stats_compute, unless lapse-mpi has put its own in place of that. */
extern bool (*lp_compute_stats_table)(lapse_trace *trace, const lp_stats_request *request,
                                      lp_stats *stats);

bool lp_write_stats_table(const lp_stats_job *job);
bool lp_write_stats_tree(const lp_stats_job *job);
bool lp_write_stats_histogram(const lp_stats_job *job);

/* Whether the table divides times into running and waiting. */
bool lp_stats_uses_switches(const lp_arguments *arguments);

#endif
