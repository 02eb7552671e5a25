#include "compare/judge/amount_changes.h"

#include "text/text.h"

#include <stdlib.h>

/* What is expected of the noise between runs, as deviations. */
#define FRAME_DEVIATION 0.02
#define TAIL_DEVIATION 0.06
#define FUNCTION_DEVIATION 0.02
#define MEMORY_DEVIATION 0.02

#define LEAST_SHARE 0.01 /* of all samples or all memory */
#define LEAST_BYTES 4096
/* Of the risk of the whole comparison, for each of the three kinds. */
#define RISK_SHARE (0.2 / 3)

/* Amounts of one name add up. Texts are from the result's pool. */
typedef struct amount_row {
    struct amount_key {
        uint64_t kind;
        lapse_text name, part;
    } key;
    double fraction, error;
    double inclusive[2]; /* by side, a mean */
    double values[];     /* by run */
} amount_row;

typedef struct amount_judge {
    lp_comparing *comparing;
    lp_records rows;
    size_t runs_with[LP_PEAK_MEMORY + 1]; /* by kind */
    double all[LP_PEAK_MEMORY + 1][2];    /* by kind and side, a mean of the sums */
} amount_judge;

static amount_row *row_at(const amount_judge *self, size_t index) {
    return (amount_row *)((char *)self->rows.all + index * self->rows.record_size);
}

static double runs_of_side(const lp_comparing *comparing, bool is_after) {
    return (double)(is_after ? comparing->diff->after_runs : comparing->diff->before_runs);
}

/* A longer run has more samples without being slower. */
static double scale_of(const lp_comparing *comparing, size_t run) {
    const lp_measurement *const *runs = comparing->request->runs;
    return runs[0]->frames && runs[run]->frames
               ? (double)runs[0]->frames / (double)runs[run]->frames
               : 1;
}

static bool add_run(amount_judge *self, size_t index) {
    lp_comparing *comparing = self->comparing;
    const lp_measurement *run = comparing->request->runs[index];
    bool is_after = lp_is_after(comparing, index), has[LP_PEAK_MEMORY + 1] = {0};
    for (size_t i = 0; i < run->amount_count; i++) {
        const lp_amount *amount = &run->amounts[i];
        struct amount_key key = {amount->kind, amount->name, amount->part};
        amount_row *row = lp_text_pool_keep(&comparing->diff->texts, &key.name) &&
                                  lp_text_pool_keep(&comparing->diff->texts, &key.part)
                              ? lp_records_get(&self->rows, &key)
                              : NULL;
        if (!row)
            return false;
        double scale = amount->kind == LP_SAMPLED_TIME ? scale_of(comparing, index) : 1;
        double runs = runs_of_side(comparing, is_after);
        row->values[index] += amount->value * scale;
        row->inclusive[is_after] += amount->inclusive * scale / runs;
        row->error += amount->error / (double)comparing->request->count;
        row->fraction = amount->fraction;
        self->all[amount->kind][is_after] += key.part.size ? 0 : amount->value * scale / runs;
        self->runs_with[amount->kind] += !has[amount->kind];
        has[amount->kind] = true;
    }
    return true;
}

static double mean_of(const lp_comparing *comparing, const amount_row *row, bool is_after) {
    double sum = 0;
    for (size_t run = 0; run < comparing->request->count; run++)
        sum += lp_is_after(comparing, run) == is_after ? row->values[run] : 0;
    return sum / runs_of_side(comparing, is_after);
}

/* `least_value` stands in for none at all. */
static lp_diff_other *start(const amount_judge *self, const amount_row *row, lp_aspect aspect,
                            const char *prefix, double least_value, lp_question *question) {
    const lp_diff_request *request = self->comparing->request;
    *question = (lp_question){.evidence = {.before = request->before, .count = request->count},
                              .risk = RISK_SHARE * request->risk};
    for (size_t run = 0; run < request->count; run++) {
        question->runs[run] = run;
        question->evidence.values[run] = log(fmax(row->values[run], fmax(least_value, 1)));
    }
    lp_buffer label = {0};
    lp_put_chars(&label, prefix);
    lp_put_bytes(&label, row->key.name.bytes, row->key.name.size);
    lp_diff_other *other =
        label.failed ? NULL : lp_add_other(self->comparing->diff, aspect, lp_buffer_text(&label));
    lp_buffer_free(&label);
    if (other) {
        other->before = mean_of(self->comparing, row, false);
        other->after = mean_of(self->comparing, row, true);
        other->found.share =
            fmax(other->before, other->after) / fmax(self->all[row->key.kind][0], 1);
    }
    return other;
}

/* Frames are elapsed time, so all that disturbs any of the program's threads is in them. And they
 * need not follow the machine's speed, as when they wait for the display. */
static bool judge_frames(const amount_judge *self, const amount_row *row) {
    const lp_machine *machine = &self->comparing->machine;
    for (size_t run = 0; run < self->comparing->request->count; run++)
        if (row->values[run] == 0)
            return true;
    lp_question question;
    lp_diff_other *other = start(self, row, LP_OF_FRAMES, "frame ", 1, &question);
    if (!other)
        return false;
    bool is_tail = row->fraction > 0.5;
    question.risk /= 3;
    /* Frames that vary may do so by their work, unless threads are seen to lack a core. */
    const lp_diff_request *request = self->comparing->request;
    double least = INFINITY, most = 0;
    for (size_t run = 0; run < request->count; run++) {
        least = fmin(least, request->runs[run]->frame_spread);
        most = fmax(most, request->runs[run]->frame_spread);
    }
    for (size_t run = 0; run < request->count; run++)
        question.evidence.doubts[run] = hypot((request->runs[run]->frame_spread - least) / 4,
                                              most * fmin(2 * lp_disturbance(machine), 0.25));
    question.evidence.expected =
        hypot(hypot(machine->is_known ? FRAME_DEVIATION : LP_MACHINE_DEVIATION, row->error),
              (is_tail ? TAIL_DEVIATION : 0) + lp_disturbance(machine) / (is_tail ? 2 : 6));
    question.evidence.bias = (is_tail ? 3 : 1.5) * lp_more_disturbed(machine) +
                             (machine->is_real ? 0 : fmax(machine->drift.change, 0));
    lp_judge(self->comparing, &question, &other->found);
    lp_doubt_only_if_slower(&other->found, self->comparing->request->threshold);
    other->found.share = 1;
    return true;
}

static bool judge_function(const amount_judge *self, const amount_row *row) {
    const lp_comparing *comparing = self->comparing;
    const lp_machine *machine = &comparing->machine;
    const double *all = self->all[LP_SAMPLED_TIME];
    double before = mean_of(comparing, row, false), after = mean_of(comparing, row, true);
    if (fmax(before, after) < LEAST_SHARE * all[0])
        return true;
    double sample_ns = fmax(comparing->request->runs[0]->sample_ns, 1);
    lp_question question;
    lp_diff_other *other = start(self, row, LP_OF_SAMPLES, "", sample_ns, &question);
    if (!other)
        return false;
    question.follows_machine = machine->is_known;
    question.risk *= fmax(before, after) / (all[0] + all[1]);
    question.least = LEAST_SHARE * all[0] / fmax(before, sample_ns);
    /* Samples come by chance, so their number varies by its root. */
    question.evidence.expected =
        hypot(machine->is_known ? fmax(FUNCTION_DEVIATION, machine->spread) : LP_MACHINE_DEVIATION,
              sqrt(2 * sample_ns / (before + after)));
    for (size_t run = 0; run < comparing->request->count; run++)
        question.evidence.bias = fmax(question.evidence.bias, fabs(log(scale_of(comparing, run))));
    lp_finding *found = &other->found;
    lp_judge(comparing, &question, found);
    /* Time may only have moved here, as when the compiler inlines otherwise. */
    double gain = before > 0 ? row->inclusive[1] - row->inclusive[0] : all[1] - all[0];
    if (found->verdict == LP_SLOWER && gain < (after - before) / 2)
        found->verdict = LP_UNDECIDED;
    /* Where there are zones, they are what can prove a program unchanged. */
    if (comparing->diff->count)
        lp_doubt_only_if_slower(found, comparing->request->threshold);
    return true;
}

static bool judge_memory(const amount_judge *self, const amount_row *row) {
    const lp_comparing *comparing = self->comparing;
    lp_question question;
    lp_diff_other *other = start(self, row, LP_OF_MEMORY, "peak memory of ", 1, &question);
    if (!other)
        return false;
    double least = fmax(LEAST_SHARE * self->all[LP_PEAK_MEMORY][0], LEAST_BYTES), most_grown = 0;
    question.risk *= fmin(other->found.share, 1);
    question.least = least / fmax(other->before, 1);
    question.evidence.expected = MEMORY_DEVIATION;
    lp_judge(comparing, &question, &other->found);
    if (other->after - other->before < least && other->found.verdict == LP_UNDECIDED)
        other->found.verdict = LP_SAME;
    /* It may have been there all along, unrecorded. */
    if (other->before == 0 && other->found.verdict == LP_SLOWER)
        other->found.verdict = LP_UNDECIDED;
    for (size_t i = 0; i < self->rows.count; i++) {
        const amount_row *part = row_at(self, i);
        if (part->key.name.bytes != row->key.name.bytes || !part->key.part.size)
            continue;
        double grown = mean_of(comparing, part, true) - mean_of(comparing, part, false);
        other->grown_in = grown > most_grown ? part->key.part : other->grown_in;
        most_grown = fmax(grown, most_grown);
    }
    return true;
}

bool lp_judge_amounts(lp_comparing *self) {
    static bool (*const judges[])(const amount_judge *,
                                  const amount_row *) = {[LP_FRAME_TIME] = judge_frames,
                                                         [LP_SAMPLED_TIME] = judge_function,
                                                         [LP_PEAK_MEMORY] = judge_memory};
    size_t count = self->request->count;
    amount_judge judge = {
        self, .rows = lp_records_of(sizeof(struct amount_key),
                                    (uint32_t)(sizeof(amount_row) + count * sizeof(double)))};
    bool judged = true;
    for (size_t run = 0; judged && run < count; run++)
        judged = add_run(&judge, run);
    for (size_t i = 0; judged && i < judge.rows.count; i++) {
        const amount_row *row = row_at(&judge, i);
        if (judge.runs_with[row->key.kind] == count && !row->key.part.size)
            judged = judges[row->key.kind](&judge, row);
    }
    lp_records_free(&judge.rows);
    return judged;
}
