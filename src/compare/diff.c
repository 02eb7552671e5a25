#include "compare/diff.h"

#include "common/containers.h"
#include "compare/noise.h"
#include "compare/site_matching.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/overview.h"
#include "query/progress.h"
#include "text/text.h"

#include <stdlib.h>

typedef struct matcher {
    lapse_trace *traces[LP_RUNS];
    lp_stats stats[LP_RUNS];
    lp_matched_site *sites; /* their `user` is the row of statistics */
    size_t site_count, site_capacity;
    lp_diff *diff;
    size_t row_capacity;
    lp_pair *pairs; /* one for each row */
    size_t pair_count, pair_capacity;
} matcher;

static bool add_trace(matcher *self, const lp_filter *filter, lp_compared_run run) {
    lp_stats *stats = &self->stats[run];
    if (!lp_stats_compute(self->traces[run], &(lp_stats_request){.filter = *filter}, stats))
        return false;
    for (size_t i = 0; i < stats->count; i++) {
        lp_stats_row *row = &stats->rows[i];
        const lp_durations *durations = &row->summary.durations;
        if (durations->count == 0)
            continue;
        if (!LP_APPEND(self->sites, self->site_count, self->site_capacity))
            return false;
        self->sites[self->site_count - 1] =
            (lp_matched_site){.site = lapse_trace_definition(self->traces[run], row->key.site),
                              .is_after = run == LP_AFTER,
                              .count = (double)durations->count,
                              .median_ns = (double)lp_durations_percentile(durations, 0.5),
                              .user = row};
    }
    return true;
}

static lapse_text name_of(const matcher *self, const lp_matched_site *site) {
    return lp_stats_name(self->traces[site->is_after], &((const lp_stats_row *)site->user)->key);
}

static int compare_names(const void *a, const void *b, void *self) {
    return lp_text_compare(name_of(self, a), name_of(self, b));
}

static bool start_row(matcher *self, const lp_matched_site *site, bool with_place) {
    lp_diff *diff = self->diff;
    lp_diff_row *row = LP_APPEND(diff->rows, diff->count, self->row_capacity);
    if (!row || !LP_APPEND(self->pairs, self->pair_count, self->pair_capacity))
        return false;
    row->name = name_of(self, site);
    lp_buffer label = {0};
    lp_put_bytes(&label, row->name.bytes, row->name.size);
    if (with_place)
        lp_put_place_in_brackets(&label, self->traces[site->is_after], site->site->id);
    row->label = lp_buffer_text(&label);
    bool kept = !label.failed && lp_text_pool_keep(&diff->texts, &row->name) &&
                lp_text_pool_keep(&diff->texts, &row->label);
    lp_buffer_free(&label);
    return kept;
}

static bool add_to_row(matcher *self, lp_stats_row *from, bool is_after) {
    lp_diff_row *row = &self->diff->rows[self->pair_count - 1];
    lp_zone_in_run *sum = &self->pairs[self->pair_count - 1].runs[is_after];
    (is_after ? &row->after : &row->before)->site = from->key.site;
    lp_accumulate(&sum->total_ns, from->summary.total_ns);
    lp_accumulate(&sum->self_ns, from->summary.self_ns);
    return lp_durations_move(&sum->durations, &from->summary.durations);
}

/* As an imported trace may have it: one site without a place, for all those of the other trace. */
static bool lacks_places(const lp_matched_site *sites, size_t count) {
    size_t on_side[LP_RUNS] = {0}, placed[LP_RUNS] = {0};
    for (size_t i = 0; i < count; i++) {
        on_side[sites[i].is_after]++;
        placed[sites[i].is_after] += *sites[i].site->file != '\0';
    }
    return (on_side[LP_BEFORE] == 1 && !placed[LP_BEFORE]) ||
           (on_side[LP_AFTER] == 1 && !placed[LP_AFTER]);
}

static bool add_rows_of_name(matcher *self, lp_matched_site *sites, size_t count) {
    bool is_one_row = count == 1 || (count == 2 && sites[0].is_after != sites[1].is_after) ||
                      lacks_places(sites, count);
    bool added = is_one_row ? start_row(self, sites, false) : lp_match_sites(sites, count);
    for (const lp_matched_site *site = sites; added && site < sites + count; site++) {
        if (site->partner && !site->is_after)
            continue;
        added = (is_one_row || start_row(self, site, true)) &&
                add_to_row(self, site->user, site->is_after) &&
                (!site->partner || add_to_row(self, site->partner, false));
    }
    return added;
}

static bool make_rows(matcher *self, const lp_diff_request *request) {
    bool made =
        add_trace(self, &request->before, LP_BEFORE) && add_trace(self, &request->after, LP_AFTER);
    lp_matched_site *sites = self->sites;
    lp_sort(sites, self->site_count, sizeof *sites, compare_names, self);
    for (size_t first = 0, end; made && first < self->site_count; first = end) {
        for (end = first + 1;
             end < self->site_count && !compare_names(&sites[first], &sites[end], self);)
            end++;
        made = add_rows_of_name(self, sites + first, end - first) &&
               lp_progress_of_rows(self->pair_count, self->site_count);
    }
    free(sites);
    lp_stats_free(&self->stats[LP_BEFORE]);
    lp_stats_free(&self->stats[LP_AFTER]);
    return made;
}

static int64_t clock_step_of(const lapse_trace *trace) {
    const char *step = lp_property(trace, 0, "timer_resolution_ns");
    return step ? lp_round(strtod(step, NULL)) : 0;
}

static void fill_side(lp_diff_side *side, const lp_zone_in_run *sum) {
    side->count = sum->durations.count;
    side->total_ns = sum->total_ns;
    side->self_ns = sum->self_ns;
    side->mean_ns = lp_mean_ns(&sum->durations);
    side->median_ns = lp_durations_percentile(&sum->durations, 0.5);
}

static void judge(lp_diff_row *row, const lp_pair *pair, const lp_machine_noise *machine,
                  const lp_diff_request *request) {
    fill_side(&row->before, &pair->runs[LP_BEFORE]);
    fill_side(&row->after, &pair->runs[LP_AFTER]);
    if (row->before.count == 0 || row->after.count == 0) {
        row->verdict = row->after.count ? LP_ADDED : LP_REMOVED;
        row->change = row->noise = NAN;
        return;
    }
    row->change = request->by_total ? lp_relative_change((double)row->before.total_ns,
                                                         (double)row->after.total_ns)
                                    : lp_median_change(pair);
    bool slower = row->change > 0;
    row->noise = lp_noise_of(pair, machine, slower ? LP_AFTER : LP_BEFORE);
    /* As factors, so that halving stands out as much as doubling does. */
    double size = slower ? row->change : 1 / (1 + row->change) - 1;
    if (fabs(row->change) > request->threshold && size > row->noise)
        row->verdict = slower ? LP_SLOWER : LP_FASTER;
}

/* By self time, so that the zone where the change is comes before the parents that inherit it. */
static int compare_rows(const void *left, const void *right, void *context) {
    (void)context;
    static const int places[] = {
        [LP_SLOWER] = 0, [LP_FASTER] = 1, [LP_ADDED] = 2, [LP_REMOVED] = 3, [LP_SAME] = 4};
    const lp_diff_row *a = left, *b = right;
    double a_size = fabs((double)a->after.self_ns - (double)a->before.self_ns);
    double b_size = fabs((double)b->after.self_ns - (double)b->before.self_ns);
    int orders[] = {LP_COMPARE(places[a->verdict], places[b->verdict]),
                    a->verdict == LP_SAME ? 0 : LP_COMPARE(b_size, a_size),
                    LP_COMPARE(b->after.total_ns, a->after.total_ns),
                    lp_text_compare(a->label, b->label)};
    return LP_FIRST_ORDER(orders);
}

bool lp_diff_compute(lapse_trace *before, lapse_trace *after, const lp_diff_request *request,
                     lp_diff *diff) {
    *diff = (lp_diff){0};
    matcher self = {.traces = {before, after}, .diff = diff};
    lp_machine_noise machine = {0};
    bool succeeded =
        make_rows(&self, request) &&
        lp_machine_noise_measure(self.pairs, self.pair_count,
                                 LP_MAX(clock_step_of(before), clock_step_of(after)), &machine);
    diff->drift = lp_machine_drift(&machine);
    for (size_t i = 0; i < self.pair_count; i++) {
        lp_diff_row *row = &diff->rows[i];
        succeeded = succeeded && lp_progress_of_rows(i, self.pair_count);
        if (succeeded)
            judge(row, &self.pairs[i], &machine, request);
        diff->slower += row->verdict == LP_SLOWER;
        diff->faster += row->verdict == LP_FASTER;
        diff->matched += row->before.count && row->after.count;
        lp_durations_free(&self.pairs[i].runs[LP_BEFORE].durations);
        lp_durations_free(&self.pairs[i].runs[LP_AFTER].durations);
    }
    free(self.pairs);
    lp_machine_noise_free(&machine);
    if (succeeded)
        lp_sort(diff->rows, diff->count, sizeof *diff->rows, compare_rows, NULL);
    else
        lp_diff_free(diff);
    return succeeded;
}

void lp_diff_free(lp_diff *diff) {
    free(diff->rows);
    lp_text_pool_free(diff->texts);
    *diff = (lp_diff){0};
}

const char *lp_verdict_name(lp_verdict verdict) {
    static const char *const names[] = {[LP_SAME] = "same",
                                        [LP_SLOWER] = "slower",
                                        [LP_FASTER] = "faster",
                                        [LP_ADDED] = "added",
                                        [LP_REMOVED] = "removed"};
    return names[verdict];
}
