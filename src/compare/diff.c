#include "compare/diff.h"

#include "compare/judge/amount_changes.h"
#include "compare/judge/causes.h"
#include "compare/judge/rows.h"
#include "compare/judge/zone_changes.h"
#include "text/text.h"

#include <stdlib.h>

/* The causes come first. A small zone that is undecided is no news, and goes with the rest. */
static int place_of(const lp_finding *found) {
    return found->is_cause                                             ? -1
           : found->verdict == LP_UNDECIDED && !lp_leaves_doubt(found) ? LP_SAME
                                                                       : (int)found->verdict;
}

/* By self time, so that the zone where a change is comes before the parents that inherit it. */
static int compare_rows(const void *left, const void *right, void *unused) {
    (void)unused;
    const lp_diff_row *a = left, *b = right;
    double a_size = fabs((double)a->after.self_ns - (double)a->before.self_ns);
    double b_size = fabs((double)b->after.self_ns - (double)b->before.self_ns);
    int orders[] = {LP_COMPARE(place_of(&a->found), place_of(&b->found)),
                    place_of(&a->found) >= LP_UNDECIDED ? 0 : LP_COMPARE(b_size, a_size),
                    LP_COMPARE(b->after.total_ns, a->after.total_ns),
                    lp_text_compare(a->found.label, b->found.label)};
    return LP_FIRST_ORDER(orders);
}

LP_ORDER(compare_others, lp_finding, LP_COMPARE(place_of(a), place_of(b)),
         LP_COMPARE(a->aspect, b->aspect), LP_FALLING(share));

static void conclude(const lp_comparing *self) {
    lp_diff *diff = self->diff;
    size_t kept = 0;
    for (size_t i = 0; i < diff->count; i++) {
        const lp_diff_row *row = &diff->rows[i];
        if (!self->facts[i].is_chosen)
            continue;
        diff->matched += row->before.count && row->after.count;
        diff->slower += row->found.verdict == LP_SLOWER;
        diff->faster += row->found.verdict == LP_FASTER;
        diff->undecided += row->found.verdict == LP_UNDECIDED;
        diff->rows[kept++] = *row;
    }
    diff->count = kept;
    lp_sort(diff->rows, diff->count, sizeof *diff->rows, compare_rows, NULL);
    lp_sort(diff->others, diff->other_count, sizeof *diff->others, compare_others, NULL);
    diff->verdict = lp_has_compared(diff) ? LP_SAME : LP_UNDECIDED;
    for (size_t i = 0; i < lp_count_findings(diff) && diff->verdict != LP_SLOWER; i++) {
        const lp_finding *found = lp_finding_at(diff, i);
        if (found->is_cause || found->verdict == LP_SLOWER)
            diff->verdict = LP_SLOWER;
        else if (lp_leaves_doubt(found))
            diff->verdict = LP_UNDECIDED;
    }
}

bool lp_diff_compute(const lp_diff_request *request, lp_diff *diff) {
    *diff = (lp_diff){.threshold = request->threshold,
                      .before_runs = request->before,
                      .after_runs = request->count - request->before,
                      .uses_switches = request->runs[0]->uses_switches};
    lp_comparing self = {request, .diff = diff};
    bool succeeded = lp_make_rows(&self) && lp_judge_zones(&self) &&
                     (request->has_one_aspect || lp_judge_amounts(&self)) && lp_find_causes(&self);
    if (succeeded)
        conclude(&self);
    else
        lp_diff_free(diff);
    for (size_t run = 0; run < request->count; run++)
        free(self.rows_of_zones[run]);
    free(self.members);
    free(self.facts);
    return succeeded;
}
