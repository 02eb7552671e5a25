#include "compare/judge/zone_changes.h"

#include "compare/judge/machine.h"
#include "query/progress.h"
#include "text/text.h"

#include <stdlib.h>

/* What is expected of the noise between runs, as deviations. */
#define ZONE_DEVIATION 0.012
#define HITCH_DEVIATION 0.04
#define FEW_CALLS_DEVIATION 0.04
#define STRAY_SHARE 0.001 /* of all time, which falls here or there, as with page faults */
#define CACHE_MISS_NS 2.0
#define INTERRUPT_NS 5e4    /* which counts as running */
#define INTERRUPTION_NS 2e6 /* by another thread */
#define UNEVEN_DRIFT 0.2    /* a slow spell does not hit all kinds of code alike */

#define FEW_COLUMNS 5
#define UNSTEADY 0.15
#define TIME_SLICE_NS 1e6 /* on a busy machine, what is longer may never escape interruption */
/* The least changes that count, as parts of the time of all zones. */
#define LEAST_SHARE 0.002
#define LEAST_BLOCKED_SHARE 0.01
/* Of the risk of the whole comparison. */
#define RISK_SHARE 0.7

typedef struct zone_judge {
    lp_comparing *comparing;
    lp_grid *grid;
    double summed_ns, tested; /* of the rows that are large enough to fail */
    double saved_ns;          /* by all zones together */

    const lp_row_facts *facts;
    double risk;
    bool is_tested;
    lp_question calls; /* as the grid gave it */
} zone_judge;

static double interruption_ns(const lp_grid *grid) {
    return grid->has_waits ? INTERRUPTION_NS : INTERRUPT_NS;
}

static double before_ns(const zone_judge *self) {
    return fmax(self->facts->ns[0], 1);
}

/* From 0 to 1. A zone that is steady through every run shows that little of it falls there. */
static double exposure_to_strays(const lp_grid *grid) {
    double most = grid->is_burst || grid->effective_columns < 4 * FEW_COLUMNS;
    for (size_t run = 0; run < grid->count; run++)
        most = fmax(most, pow(grid->unsteadiness[run] / UNSTEADY, 2));
    return fmin(most, 1);
}

/* What holds for any question about a zone's time. */
static void expect_noise(const zone_judge *self, lp_question *question, double risk_share) {
    const lp_machine *machine = &self->comparing->machine;
    const lp_grid *grid = self->grid;
    double step_ns =
        fmax(self->comparing->request->runs[0]->clock_step_ns,
             self->comparing->request->runs[self->comparing->request->before]->clock_step_ns);
    question->follows_machine = machine->is_known && !grid->is_apart;
    question->risk = self->risk * risk_share;
    /* Of a zone that mostly blocks, the running time is too small a part to be judged by itself. */
    question->least = fmax(LEAST_SHARE * self->comparing->all_ns,
                           self->comparing->request->threshold * self->facts->blocked_ns) /
                      before_ns(self);
    double expected = question->follows_machine
                          ? hypot(fmax(ZONE_DEVIATION, machine->spread),
                                  machine->is_real ? 0 : UNEVEN_DRIFT * machine->drift.change)
                          : LP_MACHINE_DEVIATION;
    expected =
        hypot(expected, (CACHE_MISS_NS + step_ns / sqrt(self->facts->calls[0])) / grid->call_ns);
    expected = hypot(expected, exposure_to_strays(grid) * STRAY_SHARE * self->comparing->all_ns /
                                   sqrt(before_ns(self) * fmax(self->facts->ns[1], 1)));
    if (grid->effective_columns < FEW_COLUMNS)
        expected += FEW_CALLS_DEVIATION + interruption_ns(grid) / before_ns(self) +
                    (grid->has_waits ? lp_disturbance(machine) / 4 : 0);
    else if (grid->is_burst)
        expected += FEW_CALLS_DEVIATION * (1 + lp_disturbance(machine));
    question->evidence.expected = expected;
}

/* Without switches, a long zone may have no call that escaped interruption. */
static void allow_for_interruptions(const zone_judge *self, lp_evidence *evidence) {
    const lp_grid *grid = self->grid;
    const lp_machine *machine = &self->comparing->machine;
    if (!grid->has_waits || grid->is_apart ||
        self->facts->ns[1] / self->facts->calls[1] < TIME_SLICE_NS)
        return;
    evidence->expected = hypot(evidence->expected, fmax(lp_disturbance(machine) - LP_BUSY, 0) / 8);
    evidence->bias = 1.5 * lp_more_disturbed(machine);
}

static lp_finding judge_call(const zone_judge *self) {
    lp_finding found = {.aspect = LP_OF_CALL};
    lp_question question = self->calls;
    expect_noise(self, &question, 0.5);
    allow_for_interruptions(self, &question.evidence);
    lp_judge(self->comparing, &question, &found);
    return found;
}

/* A second look at a call that seems slower but is noisy. Its own code need not be seen through the
 * noise of its children, nor its work through unknown waits. The first look must agree, or the time
 * may only have lost a zone of its own. This spoils the grid. */
static void look_again(const zone_judge *self, lp_finding *found) {
    const lp_row_facts *facts = self->facts;
    lp_grid *grid = self->grid;
    double threshold = self->comparing->request->threshold;
    double more_own_ns = facts->own_ns[1] / facts->calls[1] - facts->own_ns[0] / facts->calls[0];
    bool by_shortest =
        grid->has_waits && grid->is_even && facts->calls[0] >= 3 * (double)grid->full_count;
    bool by_own =
        facts->own_ns[0] < facts->ns[0] / 2 && more_own_ns > threshold * grid->call_ns / 2;
    if (found->verdict != LP_UNDECIDED || found->aspect != LP_OF_CALL ||
        found->change < threshold / 2 || !(by_shortest || by_own))
        return;
    lp_finding again = {.aspect = LP_OF_CALL};
    lp_question question;
    (by_shortest ? lp_grid_take_shortest : lp_grid_hold_children)(grid);
    lp_grid_calls(grid, &question);
    expect_noise(self, &question, 0.1);
    allow_for_interruptions(self, &question.evidence);
    if (!by_shortest) {
        question.follows_machine = false;
        question.evidence.bias += fmax(self->comparing->machine.drift.change, 0) / 2;
    }
    lp_judge(self->comparing, &question, &again);
    if (again.verdict == LP_SLOWER)
        *found = again;
}

/* `more` is the change in their number alone. */
static lp_finding judge_number_of_calls(const zone_judge *self, double *more) {
    lp_finding found = {.aspect = LP_OF_CALLS};
    const lp_evidence *calls = &self->calls.evidence;
    lp_question question;
    lp_grid_counts(self->grid, &question);
    lp_evidence *evidence = &question.evidence;
    *more = expm1(lp_change_of(evidence));
    for (size_t run = 0; run < evidence->count; run++) {
        evidence->values[run] += calls->values[run];
        evidence->doubts[run] = calls->doubts[run];
        for (size_t batch = 0; batch < LP_BATCHES; batch++)
            evidence->batches[run][batch] += calls->batches[run][batch];
    }
    question.is_level = true;
    expect_noise(self, &question, 0.1);
    /* Only frames show how steady the number is. */
    if (!self->grid->is_by_frame)
        evidence->expected = hypot(evidence->expected, 0.5 / sqrt(self->facts->calls[0]));
    allow_for_interruptions(self, evidence);
    lp_judge(self->comparing, &question, &found);
    return found;
}

static lp_finding judge_total(const zone_judge *self) {
    const lp_machine *machine = &self->comparing->machine;
    lp_finding found = {.aspect = LP_OF_TOTAL};
    lp_question question;
    lp_grid_totals(self->grid, &question);
    expect_noise(self, &question, 0.1);
    lp_evidence *evidence = &question.evidence;

    if (self->grid->has_waits && !self->grid->is_apart) {
        evidence->expected = hypot(evidence->expected, lp_disturbance(machine) / 4);
        evidence->bias = 1.5 * lp_more_disturbed(machine);
    }
    lp_judge(self->comparing, &question, &found);
    return found;
}

static lp_finding judge_blocking(const zone_judge *self) {
    const lp_comparing *comparing = self->comparing;
    const lp_machine *machine = &comparing->machine;
    lp_finding found = {.aspect = LP_OF_BLOCKED};
    lp_question question;
    double share = lp_grid_blocking(self->grid, &question);
    lp_evidence *evidence = &question.evidence;
    double whole_ns = fmax(exp(evidence->values[0]) * self->facts->calls[0], 1);
    question.risk = self->risk * 0.1;
    question.least = LEAST_BLOCKED_SHARE * comparing->all_ns / whole_ns;
    /* What it waits for is as slow as the machine, and so is getting a core afterwards. */
    evidence->expected = share * (LP_MACHINE_DEVIATION + lp_disturbance(machine) / 4) +
                         share * INTERRUPTION_NS / whole_ns / 4;
    evidence->bias = share * (1.5 * lp_more_disturbed(machine) + fmax(machine->drift.change, 0));
    lp_judge(comparing, &question, &found);
    /* As when it waits for the display, or for work: it has only got the time that was saved. */
    bool waited_before = whole_ns > 2 * before_ns(self);
    if (found.change < 0 || (waited_before && found.change * whole_ns < 2 * self->saved_ns))
        found.verdict = LP_SAME;
    found.share = whole_ns / comparing->all_ns;
    return found;
}

static lp_finding judge_hitches(const zone_judge *self) {
    const lp_comparing *comparing = self->comparing;
    lp_grid *grid = self->grid;
    lp_finding found = {.aspect = LP_OF_HITCHES, .verdict = LP_SAME};
    lp_question question;
    double usual_ns = lp_grid_hitches(grid, &question);
    if (usual_ns == 0)
        return found;
    lp_evidence *evidence = &question.evidence;
    double threshold = comparing->request->threshold,
           frame_ns = comparing->request->runs[0]->frame_ns;
    /* On a busy machine, much of a frame is not the program's. */
    if (frame_ns && lp_disturbance(&comparing->machine) > LP_BUSY)
        frame_ns = fmin(frame_ns, comparing->all_ns / (double)comparing->request->runs[0]->frames);
    /* A hitch matters by what it does to a frame, or else to the time between two of them. */
    double least_ns = threshold * (frame_ns ? frame_ns : comparing->all_ns / (double)grid->columns);
    double chance_ns =
        interruption_ns(grid) *
        (grid->has_waits ? fmin(0.02 + 4 * comparing->machine.interruptions, 1) : 0.5);
    double scale_ns = usual_ns + least_ns + chance_ns;
    for (size_t run = 0; run < evidence->count; run++) {
        evidence->values[run] = log1p(evidence->values[run] / scale_ns);
        evidence->doubts[run] *= usual_ns / scale_ns;
    }
    evidence->expected = HITCH_DEVIATION + chance_ns / scale_ns / 2;
    /* The program's own hitches are in every run. */
    double least = INFINITY, mean = 0;
    for (size_t run = grid->before; run < grid->count; run++) {
        least = fmin(least, evidence->values[run]);
        mean += evidence->values[run] / (double)(grid->count - grid->before);
    }
    evidence->bias = mean - least;
    lp_estimate estimate = lp_estimate_change(evidence, self->risk * 0.1);
    /* Back from that scale to the usual call's. */
    double stretch = scale_ns / usual_ns,
           change = log1p(fmax(expm1(estimate.change) * stretch, -0.9));
    estimate = (lp_estimate){
        change, log1p(fmax(expm1(estimate.change + estimate.reach) * stretch, -0.9)) - change,
        log1p(expm1(estimate.noise) * stretch)};
    /* One run cannot show how often the machine itself has a short one. */
    bool is_alone = grid->before == 1 || grid->count - grid->before == 1;
    lp_judge_estimate(estimate, change, fmax(least_ns, is_alone ? TIME_SLICE_NS : 0) / usual_ns,
                      threshold, &found);
    if (found.change * usual_ns < least_ns)
        found.verdict = LP_SAME;
    found.share = usual_ns * (double)grid->columns / LP_HITCH_RARITY / comparing->all_ns;
    return found;
}

static bool is_louder(const lp_finding *found, const lp_finding *than) {
    return (found->verdict == LP_SLOWER && than->verdict != LP_SLOWER) ||
           (found->verdict == LP_UNDECIDED && !found->is_aside && than->verdict == LP_SAME);
}

/* A finding's share is at first that of the time which its change is a part of, if that is not the
 * zone's own. */
static lp_finding judge_all_aspects(const zone_judge *self) {
    double threshold = self->comparing->request->threshold, more = 0;
    const lp_grid *grid = self->grid;
    lp_finding found = judge_call(self);
    if (!grid->lacks_calls) {
        lp_finding calls = judge_number_of_calls(self, &more);
        bool is_number = fabs(more) > threshold / 2;
        if (is_number && calls.verdict == LP_SLOWER &&
            (found.verdict != LP_SLOWER || more > found.change))
            found = calls;
        /* The same work in a frame, in fewer and longer calls or the other way round. */
        else if (is_number && grid->is_by_frame && more * found.change < 0)
            found = calls;
        else if (is_number && (found.verdict == LP_SAME || found.verdict == LP_FASTER) &&
                 calls.verdict != LP_SAME)
            found = calls;
    }
    lp_finding (*const others[])(const zone_judge *) = {judge_hitches, judge_blocking, judge_total};
    size_t count = !self->is_tested ? 0 : grid->lacks_calls ? 2 : 3;
    for (size_t i = 0; i < count && found.verdict != LP_SLOWER; i++) {
        lp_finding other = others[i](self);
        lp_doubt_only_if_slower(&other, threshold);
        found = is_louder(&other, &found) ? other : found;
    }
    look_again(self, &found);
    return found;
}

static bool is_tested(const lp_comparing *self, const lp_row_facts *facts) {
    return facts->is_chosen && facts->runs[0] && facts->runs[1] &&
           fmax(facts->ns[0], facts->ns[1] + facts->blocked_ns) >= LEAST_SHARE * self->all_ns;
}

static void judge_row(zone_judge *self, lp_row_facts *facts, lp_finding *result) {
    const lp_comparing *comparing = self->comparing;
    const lp_diff_request *request = comparing->request;
    lp_finding found = {.verdict = facts->runs[0] ? LP_REMOVED : LP_ADDED,
                        .change = NAN,
                        .low = NAN,
                        .high = NAN,
                        .noise = NAN};
    facts->gain_ns = facts->ns[1] - facts->ns[0];
    if (facts->runs[0] && facts->runs[1]) {
        self->facts = facts;
        self->is_tested = is_tested(comparing, facts);
        self->risk =
            RISK_SHARE * request->risk * (1 / self->tested + facts->ns[0] / self->summed_ns) / 2;
        lp_grid_fill(self->grid, comparing, facts);
        lp_grid_calls(self->grid, &self->calls);
        found = !request->has_one_aspect        ? judge_all_aspects(self)
                : request->aspect == LP_OF_CALL ? judge_call(self)
                                                : judge_total(self);
        /* Noise that is an amount of time makes no sense as a factor of a tiny zone. */
        double stray_ns = 3 * STRAY_SHARE * comparing->all_ns + interruption_ns(self->grid);
        found.high = fmin(found.high, 2 * (1 + found.change) - 1 + stray_ns / before_ns(self));
        facts->gain_ns =
            found.change * (found.share ? found.share * comparing->all_ns : facts->ns[0]);
        double drift = comparing->machine.drift.change;
        facts->is_alike = comparing->machine.is_real && !self->grid->is_apart &&
                          log1p(found.change) - drift < log1p(request->threshold);
    }
    found.label = result->label;
    found.share = fmax(fmax(facts->ns[0], facts->ns[1]), facts->gain_ns) / comparing->all_ns;
    *result = found;
}

static bool judge_all_alike(lp_comparing *self) {
    const lp_machine *machine = &self->machine;
    self->diff->drift = expm1(machine->drift.change);
    self->diff->discounts_drift = !machine->is_real;
    /* Whoever names zones asks about no others. */
    bool has_all = machine->is_known;
    for (size_t i = 0; i < self->diff->count; i++)
        has_all &= self->facts[i].is_chosen;
    if (!has_all)
        return true;
    lp_diff_other *all = lp_add_other(self->diff, LP_OF_ALL_ZONES, lp_text_of("most zones alike"));
    if (!all)
        return false;
    lp_judge_estimate(machine->drift, machine->drift.change, 0, self->request->threshold,
                      &all->found);
    all->found.share = 1;
    all->before = self->all_ns;
    for (size_t i = 0; i < self->diff->count; i++)
        all->after += self->facts[i].own_ns[1];
    return true;
}

bool lp_judge_zones(lp_comparing *self) {
    size_t count = self->diff->count;
    zone_judge judge = {self, malloc(sizeof(lp_grid)), .summed_ns = 1};
    for (const lp_row_facts *facts = self->facts; facts < self->facts + count; facts++) {
        self->all_ns += facts->is_chosen ? facts->own_ns[0] : 0;
        judge.saved_ns += facts->own_ns[0] - facts->own_ns[1];
    }
    self->all_ns = fmax(self->all_ns, 1);
    for (const lp_row_facts *facts = self->facts; facts < self->facts + count; facts++) {
        judge.tested += is_tested(self, facts);
        judge.summed_ns += is_tested(self, facts) ? facts->ns[0] : 0;
    }
    judge.tested = fmax(judge.tested, 1);
    bool judged = judge.grid && lp_measure_machine(self, judge.grid) && judge_all_alike(self);
    for (size_t i = 0; judged && i < count; i++) {
        if (self->facts[i].is_chosen)
            judge_row(&judge, &self->facts[i], &self->diff->rows[i].found);
        judged = lp_progress_of_rows(i, count);
    }
    free(judge.grid);
    return judged;
}
