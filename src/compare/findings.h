/* What a comparison is asked, and what it finds. */
#ifndef LAPSE_COMPARE_FINDINGS_H
#define LAPSE_COMPARE_FINDINGS_H

#include "compare/judge/estimate.h"
#include "compare/measure/measurement.h"

#define LP_USUAL_THRESHOLD 0.05
/* How often chance may make an unchanged program fail, over all that is tested. */
#define LP_USUAL_RISK 0.02

/* A machine on which a run loses more than this part of its time to other work. */
#define LP_BUSY 0.1

/* In the order of the rows. */
typedef enum lp_verdict {
    LP_SLOWER, /* or, for memory, larger: by more than the threshold and the noise */
    LP_FASTER,
    LP_ADDED,
    LP_REMOVED,
    LP_UNDECIDED, /* it may be slower by more than the threshold, or not */
    LP_SAME       /* it is not */
} lp_verdict;

/* In what way something changed. */
typedef enum lp_aspect {
    LP_OF_CALL,      /* a typical call */
    LP_OF_CALLS,     /* the time of typical calls, because of their number */
    LP_OF_HITCHES,   /* the longest calls of a few frames */
    LP_OF_BLOCKED,   /* a call with the time that it blocks */
    LP_OF_TOTAL,     /* all calls together */
    LP_OF_ALL_ZONES, /* what most of them share */
    LP_OF_FRAMES,
    LP_OF_SAMPLES,
    LP_OF_MEMORY
} lp_aspect;

/* As in JSON: "slower", "calls". */
const char *lp_verdict_name(lp_verdict verdict);
const char *lp_aspect_name(lp_aspect aspect);

typedef struct lp_finding {
    lapse_text label; /* a zone's has the site's place if other rows have its name too */
    lp_aspect aspect;
    lp_verdict verdict;
    double change;    /* 0.3 is 30 % slower; NaN if there is nothing to compare */
    double low, high; /* its 90 % interval */
    double noise;     /* a change up to this size could be chance */
    double share;     /* of the time of all zones, of all samples or of all memory */
    bool
        is_aside; /* it is undecided, but could never be proved the same and does not look slower */
    bool is_cause;    /* it fails the gate, and is no mere result of another */
    lapse_text cause; /* if it is one: that other's label */
} lp_finding;

/* Of several runs, the median. */
typedef struct lp_diff_side {
    lapse_id site; /* in the first trace of the side that has it, or 0 */
    const char *file;
    int32_t line;
    uint64_t count;
    int64_t total_ns, self_ns, mean_ns, median_ns;
} lp_diff_side;

typedef struct lp_diff_row {
    lp_finding found;
    lapse_text name;
    lp_diff_side before, after;
} lp_diff_row;

typedef struct lp_diff_other {
    lp_finding found;
    double before, after; /* in nanoseconds or bytes */
    lapse_text grown_in;  /* for a pool: the zone whose part of its peak grew most */
} lp_diff_other;

typedef struct lp_diff_request {
    const lp_measurement *runs[LP_MOST_RUNS]; /* the earlier side first */
    size_t before, count;                     /* at least one a side */
    double threshold;                         /* the smallest change that gets a verdict */
    double risk;
    bool has_one_aspect; /* then only zones are judged, and only by this: */
    lp_aspect aspect;
} lp_diff_request;

typedef struct lp_diff {
    lp_diff_row *rows; /* causes first, and then by verdict */
    size_t count;
    lp_diff_other *others; /* likewise */
    size_t other_count, other_capacity;

    lp_verdict verdict; /* slower if anything is a cause; else undecided or same */
    size_t matched, slower, faster, undecided; /* of the rows */
    double threshold;
    double drift;         /* the change that most zones share */
    bool discounts_drift; /* it may be the machine's, so it is taken out of all changes */
    size_t before_runs, after_runs;
    bool uses_switches;
    double disturbance; /* time lost to other work in the worst run, as a part of its own */
    lp_text_pool *texts;
} lp_diff;

void lp_diff_free(lp_diff *diff);

/* Whether an undecided finding leaves the whole comparison undecided: it may come to a hundredth of
 * the whole, or it is that large and looks slower. */
static inline bool lp_leaves_doubt(const lp_finding *found) {
    return found->verdict == LP_UNDECIDED && !found->is_aside &&
           (found->share * found->high >= 0.01 || (found->share >= 0.01 && found->low > 0));
}

static inline bool lp_has_compared(const lp_diff *diff) {
    return diff->matched || diff->other_count;
}

/* The rows and then the others. */
static inline size_t lp_count_findings(const lp_diff *diff) {
    return diff->count + diff->other_count;
}

static inline const lp_finding *lp_finding_at(const lp_diff *diff, size_t index) {
    return index < diff->count ? &diff->rows[index].found
                               : &diff->others[index - diff->count].found;
}

#endif
