#include "compare/judge/comparison.h"

#include <math.h>

#define BIAS_OF_UNSTEADINESS 0.45
#define DEVIATION_OF_UNSTEADINESS 0.4

/* Of each side the steadiest run speaks, as it mostly does in the estimate. */
void lp_allow_for_unsteadiness(lp_evidence *evidence) {
    double least[2] = {INFINITY, INFINITY};
    for (size_t run = 0; run < evidence->count; run++) {
        double *side = &least[run >= evidence->before];
        *side = fmin(*side, evidence->doubts[run] / LP_DOUBT_OF_UNSTEADINESS);
    }
    evidence->bias += BIAS_OF_UNSTEADINESS * fmax(least[1] - least[0], 0);
    evidence->expected = hypot(evidence->expected, DEVIATION_OF_UNSTEADINESS * least[1]);
}

static void discount_machine(const lp_machine *machine, lp_question *question) {
    lp_evidence *evidence = &question->evidence;
    for (size_t i = 0; question->follows_machine && i < evidence->count; i++) {
        evidence->values[i] -= machine->speeds.values[question->runs[i]];
        if (question->is_level)
            evidence->doubts[i] =
                fmax(evidence->doubts[i] - machine->speeds.doubts[question->runs[i]],
                     evidence->doubts[i] / 3);
        for (size_t batch = 0; batch < LP_BATCHES; batch++) {
            double speed = machine->speeds.batches[question->runs[i]][batch];
            evidence->batches[i][batch] -= isfinite(speed) ? speed : 0;
        }
    }
}

void lp_judge_estimate(lp_estimate estimate, double seen, double least, double threshold,
                       lp_finding *found) {
    double noise = fmax(estimate.noise, log1p(least)), limit = log1p(threshold);
    found->change = expm1(estimate.change);
    found->low = expm1(estimate.change - estimate.reach);
    found->high = expm1(estimate.change + estimate.reach);
    found->noise = expm1(noise);
    /* What only stayed behind while the rest got faster has not got slower. */
    if (estimate.change > fmax(limit, noise) && seen > limit / 2)
        found->verdict = LP_SLOWER;
    else if (found->change < -threshold && estimate.change < -noise && seen < -limit / 2)
        found->verdict = LP_FASTER;
    else
        found->verdict = found->high <= threshold && seen <= limit ? LP_SAME : LP_UNDECIDED;
}

void lp_judge(const lp_comparing *self, lp_question *question, lp_finding *found) {
    const lp_machine *machine = &self->machine;
    lp_evidence *evidence = &question->evidence;
    discount_machine(machine, question);
    if (question->is_level)
        lp_allow_for_unsteadiness(evidence);
    lp_estimate estimate = lp_estimate_change(evidence, question->risk);
    double seen = estimate.change + (question->follows_machine ? machine->drift.change : 0);
    if (question->follows_machine && machine->is_real)
        estimate = (lp_estimate){seen, hypot(estimate.reach, machine->drift.reach),
                                 hypot(estimate.noise, machine->drift.noise)};
    lp_judge_estimate(estimate, seen, question->least, self->request->threshold, found);
}

lp_diff_other *lp_add_other(lp_diff *diff, lp_aspect aspect, lapse_text label) {
    lp_diff_other *other = lp_text_pool_keep(&diff->texts, &label)
                               ? LP_APPEND(diff->others, diff->other_count, diff->other_capacity)
                               : NULL;
    if (other)
        other->found = (lp_finding){.label = label, .aspect = aspect};
    return other;
}
