#include "compare/wording.h"

#include "query/arithmetic.h"
#include "text/text.h"
#include "text/units.h"

#include <math.h>

#define MOST_NAMES 5
#define DRIFT_WORTH_TELLING 0.02
#define FEW_CALLS 20

typedef struct speaker {
    const lp_diff *diff;
    lp_sentence_sink *say;
    void *context;
    lp_buffer text;
    bool failed;
} speaker;

static void end_sentence(speaker *self, lp_sentence_kind kind) {
    self->say(self->context, kind, lp_buffer_chars(&self->text));
    self->failed |= self->text.failed;
    lp_buffer_clear(&self->text);
}

#define SAY(self, kind, ...) (lp_put_format(&(self)->text, __VA_ARGS__), end_sentence(self, kind))

static const char *name_of(const lp_finding *found) {
    return found->label.size ? found->label.bytes : "";
}

static bool is_cause(const lp_finding *found) {
    return found->is_cause;
}

static size_t count_where(const lp_diff *diff, size_t end, bool (*holds)(const lp_finding *)) {
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += holds(lp_finding_at(diff, i));
    return count;
}

static void put_names(speaker *self, bool (*holds)(const lp_finding *)) {
    size_t named = 0;
    for (size_t i = 0; i < lp_count_findings(self->diff); i++) {
        const lp_finding *found = lp_finding_at(self->diff, i);
        if (!holds(found) || named++ >= MOST_NAMES)
            continue;
        lp_put_format(&self->text, "%s %s ", named > 1 ? "," : "", name_of(found));
        if (found->verdict == LP_ADDED)
            lp_put_chars(&self->text, "(new)");
        else if (found->is_cause)
            lp_put_format(&self->text, "(%+.0f%%)", 100 * found->change);
        else
            lp_put_format(&self->text, "(%+.0f%% to %+.0f%%)", 100 * found->low, 100 * found->high);
    }
    lp_put_chars(&self->text, named > MOST_NAMES ? " and more." : ".");
}

static void say_headline(speaker *self) {
    const lp_diff *diff = self->diff;
    double percent = 100 * diff->threshold;
    size_t causes = count_where(diff, lp_count_findings(diff), is_cause);
    if (diff->verdict == LP_SLOWER) {
        bool are_zones = causes == count_where(diff, diff->count, is_cause);
        lp_put_format(&self->text, "%zu %s%s %s by more than %g%% and the noise:", causes,
                      are_zones ? "zone" : "measure", causes == 1 ? " is" : "s are",
                      are_zones ? "slower" : "worse", percent);
        put_names(self, is_cause);
    } else if (!lp_has_compared(diff)) {
        lp_put_chars(&self->text, "Nothing was compared: the traces have no zone in common.");
    } else if (diff->verdict == LP_UNDECIDED) {
        lp_put_format(&self->text,
                      "Cannot decide whether anything is worse by more than %g%%:", percent);
        put_names(self, lp_leaves_doubt);
    } else {
        lp_put_format(&self->text, "%s slower by more than %g%%%s.",
                      diff->matched ? "No zone is" : "Nothing is", percent,
                      diff->undecided ? ", apart perhaps from small ones" : "");
    }
    end_sentence(self, LP_HEADLINE);
}

static void put_zone_cause(lp_buffer *out, const lp_diff_row *row) {
    const lp_finding *found = &row->found;
    static const char *const ways[] = {[LP_OF_CALL] = "a typical call takes",
                                       [LP_OF_CALLS] = "its calls together take",
                                       [LP_OF_HITCHES] = "it has hitches, in which a call takes",
                                       [LP_OF_BLOCKED] = "it blocks more, so a call takes",
                                       [LP_OF_TOTAL] = "its calls together take"};
    if (found->verdict == LP_ADDED) {
        lp_put_format(out, "it is new, and takes %s", lp_duration_label(row->after.total_ns).text);
        return;
    }
    if (found->aspect == LP_OF_CALLS)
        lp_put_format(out, "it is called %s times, from %s, and ",
                      lp_count_label(row->after.count).text,
                      lp_count_label(row->before.count).text);
    lp_put_format(out, "%s %.0f%% longer", ways[found->aspect], 100 * found->change);
}

static void put_other_cause(lp_buffer *out, const lp_diff_other *other) {
    lp_aspect aspect = other->found.aspect;
    lp_label (*label)(int64_t) = aspect == LP_OF_MEMORY ? lp_bytes_label : lp_duration_label;
    if (aspect == LP_OF_SAMPLES)
        lp_put_chars(out, "by its samples, ");
    if (aspect != LP_OF_ALL_ZONES)
        lp_put_format(out, "%s, from %s, ", label(lp_round(other->after)).text,
                      label(lp_round(other->before)).text);
    if (other->grown_in.size)
        lp_put_format(out, "mostly allocated in %s, ", other->grown_in.bytes);
    lp_put_format(out, "%.0f%% %s", 100 * other->found.change,
                  aspect == LP_OF_MEMORY ? "more" : "longer");
}

static void put_results_of(speaker *self, const lp_finding *cause) {
    size_t count = 0;
    for (size_t i = 0; i < lp_count_findings(self->diff); i++)
        count += lp_finding_at(self->diff, i)->cause.bytes == cause->label.bytes;
    if (count && cause->label.size)
        lp_put_format(&self->text, " %s other slowdown%s follow%s from it.",
                      lp_count_label(count).text, lp_plural(count), count == 1 ? "s" : "");
}

static void say_causes(speaker *self) {
    const lp_diff *diff = self->diff;
    for (size_t i = 0, named = 0; i < lp_count_findings(diff) && named < MOST_NAMES; i++) {
        const lp_finding *found = lp_finding_at(diff, i);
        if (!found->is_cause)
            continue;
        named++;
        lp_put_format(&self->text, "%s: ", name_of(found));
        if (i < diff->count)
            put_zone_cause(&self->text, &diff->rows[i]);
        else
            put_other_cause(&self->text, &diff->others[i - diff->count]);
        if (found->verdict != LP_ADDED)
            lp_put_format(&self->text, " (%+.0f%% to %+.0f%%)", 100 * found->low,
                          100 * found->high);
        lp_put_chars(&self->text, ".");
        put_results_of(self, found);
        end_sentence(self, LP_DETAIL);
    }
}

/* An interval narrows with the root of the runs. To be decided, a change has to keep its interval
 * below the threshold, or to stand out from the noise. */
static double runs_to_decide(const lp_diff *diff, const lp_finding *found) {
    double runs = 2 / (1 / (double)diff->before_runs + 1 / (double)diff->after_runs);
    double change = log1p(found->change), limit = log1p(diff->threshold);
    double factor = change > limit ? log1p(found->noise) / change
                                   : (log1p(found->high) - change) / (limit - change);
    return fmax(ceil(runs * factor * factor), floor(runs) + 1);
}

static void say_advice(speaker *self) {
    const lp_diff *diff = self->diff;
    double runs = 3;
    bool has_few_calls = false;
    for (size_t i = 0; i < lp_count_findings(diff); i++) {
        if (!lp_leaves_doubt(lp_finding_at(diff, i)))
            continue;
        runs = fmax(runs, runs_to_decide(diff, lp_finding_at(diff, i)));
        has_few_calls |= i < diff->count && diff->rows[i].after.count < FEW_CALLS;
    }
    if (runs <= LP_MOST_RUNS_A_SIDE)
        SAY(self, LP_ADVICE,
            "About %.0f runs a side would probably decide it; lapse diff --run records them.",
            runs);
    else
        SAY(self, LP_ADVICE,
            "More runs would help, but some changes are too noisy or too near %g%%: "
            "raise the threshold, or choose zones with --name.",
            100 * diff->threshold);
    if (!diff->uses_switches && diff->disturbance > LP_BUSY)
        SAY(self, LP_ADVICE,
            "The runs were interrupted for up to %.0f%% of their own time. Record them "
            "all with --context-switches, to compare running time.",
            100 * diff->disturbance);
    else if (diff->disturbance > LP_BUSY)
        SAY(self, LP_ADVICE,
            "Threads waited for a core for up to %.0f%% of their running time, which blurs "
            "frames and waits. A machine with more free cores would help.",
            100 * diff->disturbance);
    if (has_few_calls)
        SAY(self, LP_ADVICE,
            "Some of those zones have only a few calls; repeat their work within a run.");
}

static void say_basis(speaker *self) {
    const lp_diff *diff = self->diff;
    SAY(self, LP_DETAIL, "%zu run%s before and %zu after, by %s time; intervals are 90%% sure.",
        diff->before_runs, lp_plural(diff->before_runs), diff->after_runs,
        diff->uses_switches ? "running" : "elapsed");
    if (diff->discounts_drift && fabs(diff->drift) >= DRIFT_WORTH_TELLING)
        SAY(self, LP_DETAIL,
            "Most zones share a change of %+.0f%%, which may be the machine's and is taken out of "
            "theirs.",
            100 * diff->drift);
    if (diff->verdict == LP_SAME && !diff->uses_switches && diff->disturbance > LP_BUSY)
        SAY(self, LP_ADVICE,
            "Interruptions would hide hitches. Record with --context-switches to see those too.");
    size_t unmatched = diff->count - diff->matched;
    size_t small = diff->undecided - count_where(diff, diff->count, lp_leaves_doubt);
    if (small)
        SAY(self, LP_DETAIL,
            "Undecided: %s zone%s, where a slowdown would be under a hundredth of the time.",
            lp_count_label(small).text, lp_plural(small));
    if (diff->matched && unmatched)
        SAY(self, LP_DETAIL, "Not compared: %s zone%s that only one %s has.",
            lp_count_label(unmatched).text, lp_plural(unmatched),
            diff->before_runs + diff->after_runs > 2 ? "side" : "trace");
}

bool lp_describe_diff(const lp_diff *diff, lp_sentence_sink *say, void *context) {
    speaker self = {diff, say, .context = context};
    say_headline(&self);
    say_causes(&self);
    if (diff->verdict == LP_UNDECIDED && lp_has_compared(diff))
        say_advice(&self);
    if (lp_has_compared(diff))
        say_basis(&self);
    lp_buffer_free(&self.text);
    return !self.failed;
}
