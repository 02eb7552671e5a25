/* Two traces compared zone by zone. Zones are matched by name, so that moved lines still match, and
 * sites with one name by site_matching.h. */
#ifndef LAPSE_COMPARE_DIFF_H
#define LAPSE_COMPARE_DIFF_H

#include "kinds/zones/stats/stats.h"
#include "query/column.h"

typedef enum lp_verdict {
    LP_SAME, /* within the threshold or the noise */
    LP_SLOWER,
    LP_FASTER,
    LP_ADDED,
    LP_REMOVED
} lp_verdict;

/* As in JSON: "slower". */
const char *lp_verdict_name(lp_verdict verdict);

typedef struct lp_diff_side {
    lapse_id site; /* in that side's trace, or 0 */
    uint64_t count;
    int64_t total_ns, self_ns, mean_ns, median_ns;
} lp_diff_side;

typedef struct lp_diff_row {
    lapse_text name;
    lapse_text label; /* the name, with the site's place if other rows have that name too */
    lp_diff_side before, after;
    double change; /* 0.3 is 30 % slower; NaN if there is nothing to compare */
    double noise;  /* a change up to this size could be chance */
    lp_verdict verdict;
} lp_diff_row;

#define LP_USUAL_THRESHOLD 0.05

typedef struct lp_diff_request {
    lp_filter before, after;
    double threshold; /* the smallest change that gets a verdict */
    bool by_total;    /* judge the time of all calls together, not that of a typical call */
} lp_diff_request;

typedef struct lp_diff {
    lp_diff_row *rows; /* the slower ones first */
    size_t count;
    size_t slower, faster, matched;
    double drift; /* a change that most zones share, which is put down to the machine */
    struct lp_text_pool *texts;
} lp_diff;

bool lp_diff_compute(lapse_trace *before, lapse_trace *after, const lp_diff_request *request,
                     lp_diff *diff);
void lp_diff_free(lp_diff *diff);

/* Of an lp_diff_row, for the command and the route. */
extern const lp_column lp_diff_columns[];

#endif
