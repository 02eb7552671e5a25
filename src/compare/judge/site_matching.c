#include "compare/judge/site_matching.h"

#include "common/containers.h"
#include "query/names.h"

#include <math.h>
#include <stdlib.h>

#define MOST_CELLS (1u << 20)
/* A move by so many lines weighs as much as a call that takes 5/3 as long. */
#define NEAR_LINES 30

enum likeness {
    SAME_FUNCTION = 1,
    SAME_FILE_NAME = 2,
    SAME_PATH = 4
};

static int compare_likeness(const lp_matched_site *a, const lp_matched_site *b, unsigned by) {
    const lapse_definition *x = a->site, *y = b->site;
    int orders[] = {LP_COMPARE(a->partner != NULL, b->partner != NULL),
                    by & SAME_FUNCTION ? strcmp(x->detail, y->detail) : 0,
                    by & SAME_FILE_NAME ? strcmp(lp_base_name(x->file), lp_base_name(y->file)) : 0,
                    by & SAME_PATH ? strcmp(x->file, y->file) : 0};
    return LP_FIRST_ORDER(orders);
}

static int compare_for_grouping(const void *a, const void *b, void *by) {
    return compare_likeness(a, b, *(const unsigned *)by);
}

/* Ids are given out at the first call. */
static int compare_within_group(const void *left, const void *right, void *by_lines) {
    const lp_matched_site *a = left, *b = right;
    bool lines = *(const bool *)by_lines;
    int orders[] = {
        LP_COMPARE(a->is_after, b->is_after), lines ? strcmp(a->site->file, b->site->file) : 0,
        lines ? LP_COMPARE(a->site->line, b->site->line) : 0, LP_COMPARE(a->site->id, b->site->id)};
    return LP_FIRST_ORDER(orders);
}

/* From 0 to 1. */
static double apart(double a, double b) {
    return fabs(a - b) / fmax(a + b, 1);
}

static double misfit(const lp_matched_site *a, const lp_matched_site *b) {
    double lines = fabs((double)a->site->line - b->site->line);
    return apart(a->count, b->count) + apart(a->median_ns, b->median_ns) +
           lines / (lines + NEAR_LINES) / 2;
}

/* Pairs each of the fewer with one of the more, in order, with the least misfit in all. A cell of
 * `least` has that for the first i + 1 of them when up to so many of the more are passed over. */
typedef struct alignment {
    lp_matched_site *group;
    size_t count, before;
    size_t fewer, width;
    double *least;
} alignment;

static double align(const alignment *plan, bool by_lines, bool pairs) {
    lp_sort(plan->group, plan->count, sizeof *plan->group, compare_within_group, &by_lines);
    bool before_has_fewer = plan->before == plan->fewer;
    lp_matched_site *few = plan->group + (before_has_fewer ? 0 : plan->before);
    lp_matched_site *more = plan->group + (before_has_fewer ? plan->before : 0);
    size_t width = plan->width;
    double *least = plan->least;
    for (size_t i = 0; i < plan->fewer; i++) {
        for (size_t passed = 0; passed < width; passed++) {
            size_t cell = i * width + passed;
            double paired = (i ? least[cell - width] : 0) + misfit(&few[i], &more[i + passed]);
            least[cell] = passed ? fmin(paired, least[cell - 1]) : paired;
        }
    }
    for (size_t i = plan->fewer, passed = width - 1; pairs && i-- > 0;) {
        while (passed && least[i * width + passed - 1] <= least[i * width + passed])
            passed--;
        few[i].partner = more[i + passed].user;
        more[i + passed].partner = few[i].user;
    }
    return least[plan->fewer * width - 1];
}

static bool match_group(lp_matched_site *group, size_t count) {
    alignment plan = {.group = group, .count = count};
    for (size_t i = 0; i < count; i++)
        plan.before += !group[i].is_after;
    plan.fewer = LP_MIN(plan.before, count - plan.before);
    if (plan.fewer == 0)
        return true;
    plan.width = LP_MIN(count - 2 * plan.fewer, MOST_CELLS / plan.fewer) + 1;
    plan.least = malloc(plan.fewer * plan.width * sizeof *plan.least);
    if (!plan.least)
        return false;
    align(&plan, count == 2 || align(&plan, true, false) <= align(&plan, false, false), true);
    free(plan.least);
    return true;
}

bool lp_match_sites(lp_matched_site *sites, size_t count) {
    static const unsigned rounds[] = {SAME_FUNCTION | SAME_PATH, SAME_FUNCTION | SAME_FILE_NAME,
                                      SAME_FILE_NAME, SAME_FUNCTION, 0};
    for (const unsigned *by = rounds; by < rounds + sizeof rounds / sizeof *rounds; by++) {
        lp_sort(sites, count, sizeof *sites, compare_for_grouping, by);
        while (count && sites[count - 1].partner)
            count--;
        for (size_t first = 0, end; first < count; first = end) {
            for (end = first + 1;
                 end < count && !compare_likeness(&sites[first], &sites[end], *by);)
                end++;
            if (!match_group(sites + first, end - first))
                return false;
        }
    }
    return true;
}
