/* The rows of a table of samples, whether they were taken by time or by a counter. */
#ifndef LAPSE_KINDS_SAMPLES_TABLES_H
#define LAPSE_KINDS_SAMPLES_TABLES_H

#include "kinds/samples/samples.h"
#include "query/table.h"
#include "store/calls.h"

typedef struct lp_sample_row {
    lp_call call;
    lapse_id track;
    lp_sample sample;
    lp_sample_cursor *cursor;
} lp_sample_row;

/* For a table that opens an lp_sample_cursor, and whose data are one such row. */
const void *lp_next_sample_row(lp_rows *rows);
void lp_close_sample_rows(lp_rows *rows);
lp_getter lp_sample_row_zone;

/* clang-format off */
#define LP_SAMPLE_FIELD(member) LP_FIELD(lp_sample_row, sample.member)
#define LP_SAMPLE_TIME {"time_ns", LP_AS_TIME, LP_SAMPLE_FIELD(time), "when it was taken", LP_BOUNDS}
#define LP_SAMPLE_ZONE {"zone", LP_AS_NAME, LP_GOT_BY(lp_sample_row_zone), \
    "the site of the zone around it", LP_COSTLY, LP_ABOUT_ZONES}
/* clang-format on */

#endif
