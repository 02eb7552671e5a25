/* Reads what `perf script` prints of these fields. A sample is a line, which goes on with its one
 * place, or is followed by those of its stack, each after a tab:
 *
 *     NAME PID/TID SECONDS: PERIOD EVENT: ADDRESS FUNCTION (MODULE)
 *
 * One event's samples stand for time: a clock's, or else those of cycles, or else of the first that
 * Lapse has no counter for. Their weights are in the proportion of their periods, as in `perf
 * report`. Lapse's counters take the other events that they can. */
#ifndef LAPSE_CONVERT_PERF_SCRIPT_H
#define LAPSE_CONVERT_PERF_SCRIPT_H

#include "convert/importer.h"

#include <stdio.h>

#define LP_PERF_FIELDS "comm,pid,tid,time,period,event,ip,sym,dso"

/* Returns how many samples it has, of all events. */
uint64_t lp_perf_read_script(lp_importer *importer, FILE *text);

#endif
