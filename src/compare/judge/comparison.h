/* What the steps of a comparison share. */
#ifndef LAPSE_COMPARE_JUDGE_COMPARISON_H
#define LAPSE_COMPARE_JUDGE_COMPARISON_H

#include "compare/findings.h"

#include <math.h>

/* A zone of one run, as a part of a row. */
typedef struct lp_row_member {
    const lp_measured_zone *zone;
    size_t run;
} lp_row_member;

/* What is known of a row besides what the result has. Times are means over a side's runs. */
typedef struct lp_row_facts {
    size_t first, end; /* its members, in order of run */
    size_t runs[2];    /* how many of each side have it */
    double ns[2], own_ns[2], calls[2];
    double blocked_ns; /* in the later runs */
    bool is_chosen;
    double gain_ns; /* what its finding comes to in a run */
    bool is_alike;  /* it changed as most zones did */
} lp_row_facts;

/* How fast the machine was in each run, by the zones. */
typedef struct lp_machine {
    lp_evidence speeds; /* logarithms of time; all 0 unless it is known */
    bool is_known;
    lp_estimate drift;
    bool is_real;           /* the drift exceeds the noise, and so is the program's */
    double spread;          /* by how much zones stray from it in a run */
    double disturbances[2]; /* by side: time lost to other work, as a part of the program's own */
    double interruptions;   /* the greater of those, without the one zone that lost most */
} lp_machine;

/* By how much interruptions alone may have lengthened the later runs, as a logarithm. */
static inline double lp_more_disturbed(const lp_machine *machine) {
    return fmax(log1p(machine->disturbances[1]) - log1p(machine->disturbances[0]), 0);
}

static inline double lp_disturbance(const lp_machine *machine) {
    return fmin(fmax(machine->disturbances[0], machine->disturbances[1]), 1);
}

typedef struct lp_comparing {
    const lp_diff_request *request;
    lp_diff *diff;
    lp_row_facts *facts; /* one for each row */
    lp_row_member *members;
    size_t *rows_of_zones[LP_MOST_RUNS]; /* by run and zone: the index of its row */
    lp_machine machine;
    double all_ns; /* in the chosen zones of an earlier run */
} lp_comparing;

static inline bool lp_is_after(const lp_comparing *self, size_t run) {
    return run >= self->request->before;
}

/* One way in which one thing may have changed. The evidence has logarithms. */
typedef struct lp_question {
    lp_evidence evidence;
    size_t runs[LP_MOST_RUNS]; /* which each of its values is from */
    bool follows_machine;
    bool is_level; /* its doubts come from unsteadiness, and so only raise its values */
    double risk;
    double least; /* a change, as a part, that is too small to say anything of the program */
} lp_question;

/* Fills in the verdict and the four numbers. It takes the machine's speed out of the evidence. */
void lp_judge(const lp_comparing *self, lp_question *question, lp_finding *found);
/* The same for an estimate in hand. `seen` is the change before anything was taken out of it. */
void lp_judge_estimate(lp_estimate estimate, double seen, double least, double threshold,
                       lp_finding *found);

/* For what is too noisy ever to be proved the same. */
static inline void lp_doubt_only_if_slower(lp_finding *found, double threshold) {
    found->is_aside =
        found->verdict == LP_UNDECIDED && (found->change <= threshold || found->low <= 0);
}

/* Appends one, and keeps its label. Null if memory runs out. */
lp_diff_other *lp_add_other(lp_diff *diff, lp_aspect aspect, lapse_text label);

/* For levels. A run that was disturbed for most of its time is a little slower even in its faster
 * parts, and shows it by being unsteady, as slower code does not. And code that is unsteady within
 * a run, as when it depends on shared caches, also differs more between runs. */
void lp_allow_for_unsteadiness(lp_evidence *evidence);
#define LP_DOUBT_OF_UNSTEADINESS 0.15

/* How much the speed of a machine is expected to vary from run to run. */
#define LP_MACHINE_DEVIATION 0.025

#endif
