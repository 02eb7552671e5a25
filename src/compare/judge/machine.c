#include "compare/judge/machine.h"

#include "query/progress.h"

#include <math.h>
#include <stdlib.h>

#define FEWEST_CALLS 5
#define LEAST_SHARE 0.001 /* of a witness, which also bounds their number */
#define FULL_SHARE 0.02   /* one with less has a smaller vote */
#define SHORT_NS 1e6      /* most calls or frames that are shorter escape an interruption */
#define LEAST_DEVIATION 0.01
/* With one run on a side, so much may be the machine although nothing shows it. */
#define LARGEST_SILENT_DRIFT 0.25
#define FEWEST_FOR_SPREAD 10
#define MEDIAN_TO_DEVIATION 1.48
/* Of the risk of the whole comparison. */
#define RISK_SHARE 0.1

typedef struct witness {
    lp_evidence evidence;
    double change, error, vote;
} witness;

/* The witness that lost most may have hitches of its own. */
typedef struct lost_time {
    double steady_ns, real_ns;
    double worst_steady_ns, worst_real_ns;
} lost_time;

static void add_lost_time(lost_time *sum, double steady_ns, double real_ns) {
    sum->steady_ns += steady_ns;
    sum->real_ns += real_ns;
    if (real_ns - steady_ns > sum->worst_real_ns - sum->worst_steady_ns) {
        sum->worst_steady_ns = steady_ns;
        sum->worst_real_ns = real_ns;
    }
}

/* As a part of the steady time; 0 if there is too little to tell by. */
static double share_lost(const lost_time *sum, bool without_worst) {
    double steady_ns = sum->steady_ns - sum->worst_steady_ns;
    if (without_worst && steady_ns > 2 * SHORT_NS)
        return (sum->real_ns - sum->worst_real_ns) / steady_ns - 1;
    return sum->steady_ns > 2 * SHORT_NS ? sum->real_ns / sum->steady_ns - 1 : 0;
}

typedef struct witnesses {
    witness *all;
    size_t count, capacity;
    /* By whether only short ones count, and by run. */
    lost_time lost[2][LP_MOST_RUNS];
} witnesses;

/* A parent only repeats what its children say. */
static bool is_witness(const lp_comparing *self, const lp_row_facts *facts, double all_ns) {
    bool is = facts->runs[0] + facts->runs[1] == self->request->count &&
              facts->own_ns[0] >= LEAST_SHARE * all_ns;
    for (size_t side = 0; side < 2; side++)
        is = is && facts->calls[side] >= FEWEST_CALLS && facts->own_ns[side] > facts->ns[side] / 2;
    return is && !self->members[facts->first].zone->is_apart;
}

static bool hear_witnesses(const lp_comparing *self, lp_grid *grid, witnesses *heard) {
    double all_ns = 0;
    for (size_t i = 0; i < self->diff->count; i++)
        all_ns += self->facts[i].own_ns[0];
    for (size_t i = 0; i < self->diff->count; i++) {
        const lp_row_facts *facts = &self->facts[i];
        if (!is_witness(self, facts, all_ns))
            continue;
        lp_question question;
        lp_grid_fill(grid, self, facts);
        lp_grid_calls(grid, &question);
        if (grid->full_count == 0) /* as in a damaged trace */
            continue;
        witness *added = LP_APPEND(heard->all, heard->count, heard->capacity);
        if (!added || !lp_progress_report((double)i / (double)self->diff->count))
            return false;
        question.evidence.expected = LEAST_DEVIATION;
        lp_estimate estimate = lp_estimate_change(&question.evidence, RISK_SHARE);
        double error = fmax(estimate.reach, LEAST_DEVIATION);
        *added = (witness){question.evidence, estimate.change, error,
                           fmin(facts->own_ns[0] / all_ns / FULL_SHARE, 1) / error};
        bool is_short = facts->ns[0] / (double)grid->columns < SHORT_NS;
        for (size_t run = 0; !self->diff->uses_switches && run < grid->count; run++) {
            double steady_ns = 0, real_ns = 0;
            lp_grid_steady_time(grid, run, &steady_ns, &real_ns);
            for (size_t only_short = 0; only_short <= is_short; only_short++)
                add_lost_time(&heard->lost[only_short][run], steady_ns, real_ns);
        }
    }
    return true;
}

LP_ORDER(compare_witnesses, witness, LP_COMPARE(a->change, b->change));

/* The median change. If the votes fall into two halves, that of the half that changed less. */
static double find_centre(const witnesses *heard) {
    double all = 0, below = 0, centre = INFINITY;
    for (size_t i = 0; i < heard->count; i++)
        all += heard->all[i].vote;
    for (const witness *each = heard->all; each < heard->all + heard->count; each++) {
        bool is_middle =
            heard->count == 2 || (below < 0.55 * all && below + each->vote > 0.45 * all);
        centre = is_middle && fabs(each->change) < fabs(centre) ? each->change : centre;
        below += each->vote;
    }
    return centre;
}

/* The mean of the witnesses that agree with the centre, by their precision. */
static void find_speeds(lp_machine *machine, const witnesses *heard) {
    lp_evidence *speeds = &machine->speeds;
    double centre = find_centre(heard), all = 0, in_batches[LP_BATCHES] = {0};
    for (const witness *each = heard->all; each < heard->all + heard->count; each++) {
        double weight = fabs(each->change - centre) <= each->error ? pow(each->error, -2) : 0;
        all += weight;
        for (size_t run = 0; run < speeds->count; run++) {
            speeds->values[run] += weight * (each->evidence.values[run] - each->evidence.values[0]);
            speeds->doubts[run] += weight * each->evidence.doubts[run];
        }
        for (size_t batch = 0; batch < LP_BATCHES; batch++) {
            if (!isfinite(each->evidence.batches[0][batch]))
                continue;
            in_batches[batch] += weight;
            for (size_t run = 0; run < speeds->count; run++)
                speeds->batches[run][batch] +=
                    weight * (each->evidence.batches[run][batch] - each->evidence.values[0]);
        }
    }
    for (size_t run = 0; run < speeds->count; run++) {
        speeds->values[run] /= all;
        speeds->doubts[run] /= all;
        for (size_t batch = 0; batch < LP_BATCHES; batch++)
            speeds->batches[run][batch] =
                in_batches[batch] > 0 ? speeds->batches[run][batch] / in_batches[batch] : NAN;
    }
}

static bool find_spread(lp_machine *machine, const witnesses *heard) {
    if (heard->count < FEWEST_FOR_SPREAD)
        return true;
    lp_weighted *strays = malloc(heard->count * sizeof *strays);
    if (!strays)
        return false;
    const lp_evidence *speeds = &machine->speeds;
    for (size_t i = 0; i < heard->count; i++)
        strays[i] = (lp_weighted){fabs(heard->all[i].change - machine->drift.change),
                                  pow(heard->all[i].error, -2)};
    machine->spread =
        MEDIAN_TO_DEVIATION * lp_weighted_quantile(strays, heard->count, 0.5) /
        sqrt(1 / (double)speeds->before + 1 / (double)(speeds->count - speeds->before));
    free(strays);
    return true;
}

static double disturbance_of(const lp_measurement *run, const witnesses *heard, size_t index,
                             bool without_worst) {
    double own_ns = 1, most = 0;
    for (size_t i = 0; i < run->zone_count; i++)
        own_ns += run->zones[i].own_ns;
    if (run->uses_switches)
        return run->preempted_ns / own_ns;
    /* Long zones are the better sample, until none of their calls escapes. */
    for (size_t only_short = 0; only_short < 2; only_short++)
        most = fmax(most, share_lost(&heard->lost[only_short][index], without_worst));
    return most;
}

static void find_disturbances(lp_comparing *self, const witnesses *heard) {
    lp_diff *diff = self->diff;
    double others[2] = {0};
    for (size_t run = 0; run < self->request->count; run++) {
        bool is_after = lp_is_after(self, run);
        double lost = disturbance_of(self->request->runs[run], heard, run, false);
        others[is_after] += disturbance_of(self->request->runs[run], heard, run, true) /
                            (double)(is_after ? diff->after_runs : diff->before_runs);
        self->machine.interruptions = fmax(others[0], others[1]);
        self->machine.disturbances[is_after] +=
            lost / (double)(is_after ? diff->after_runs : diff->before_runs);
        diff->disturbance = fmax(diff->disturbance, lost);
    }
}

bool lp_measure_machine(lp_comparing *self, lp_grid *grid) {
    lp_machine *machine = &self->machine;
    *machine = (lp_machine){.speeds = {self->request->before, self->request->count,
                                       .has_batches = true, .expected = LP_MACHINE_DEVIATION}};
    witnesses heard = {0};
    bool measured = hear_witnesses(self, grid, &heard);
    find_disturbances(self, &heard);
    machine->is_known = measured && heard.count >= 2;
    if (machine->is_known) {
        lp_sort(heard.all, heard.count, sizeof *heard.all, compare_witnesses, NULL);
        find_speeds(machine, &heard);
        lp_allow_for_unsteadiness(&machine->speeds);
        machine->drift = lp_estimate_change(&machine->speeds, RISK_SHARE * self->request->risk);
        if (self->diff->before_runs == 1 || self->diff->after_runs == 1)
            machine->drift.noise = fmax(machine->drift.noise, log1p(LARGEST_SILENT_DRIFT));
        machine->is_real = fabs(machine->drift.change) > machine->drift.noise;
        measured = find_spread(machine, &heard);
    }
    free(heard.all);
    return measured;
}
