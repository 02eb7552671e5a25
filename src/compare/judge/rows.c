#include "compare/judge/rows.h"

#include "compare/judge/site_matching.h"
#include "kinds/zones/stats/stats.h"
#include "query/arithmetic.h"
#include "query/progress.h"
#include "text/text.h"

#include <stdlib.h>

typedef struct row_maker {
    lp_comparing *comparing;
    lp_row_member *sorted; /* by name, side, site and run */
    size_t count, placed;
    lp_matched_site *sites; /* of one name; their `user` is the first of their sorted members */
    size_t site_count, site_capacity;
} row_maker;

static int compare_sites(const lp_comparing *self, const lp_row_member *a, const lp_row_member *b) {
    const lapse_definition *x = &a->zone->site, *y = &b->zone->site;
    int order = lp_text_compare(a->zone->name, b->zone->name);
    if (order)
        return order;
    int orders[] = {LP_COMPARE(lp_is_after(self, a->run), lp_is_after(self, b->run)),
                    strcmp(x->file, y->file), strcmp(x->detail, y->detail),
                    LP_COMPARE(x->line, y->line)};
    return LP_FIRST_ORDER(orders);
}

static int compare_members(const void *a, const void *b, void *self) {
    return compare_sites(self, a, b);
}

LP_ORDER(compare_runs, lp_row_member, LP_COMPARE(a->run, b->run));

static const lp_row_member *end_of_site(const row_maker *self, const lp_row_member *first) {
    const lp_row_member *end = first + 1;
    while (end < self->sorted + self->count && !compare_sites(self->comparing, first, end))
        end++;
    return end;
}

static bool start_row(row_maker *self, const lp_row_member *member, bool with_place) {
    lp_diff *diff = self->comparing->diff;
    self->comparing->facts[diff->count] = (lp_row_facts){self->placed, .end = self->placed};
    lp_diff_row *row = &diff->rows[diff->count++];
    lp_buffer label = {0};
    row->name = member->zone->name;
    lp_put_bytes(&label, row->name.bytes, row->name.size);
    lp_put_bytes(&label, member->zone->place.bytes, with_place ? member->zone->place.size : 0);
    row->found.label = lp_buffer_text(&label);
    bool kept = !label.failed && lp_text_pool_keep(&diff->texts, &row->name) &&
                lp_text_pool_keep(&diff->texts, &row->found.label);
    lp_buffer_free(&label);
    return kept;
}

static void add_site_to_row(row_maker *self, const lp_row_member *first) {
    lp_comparing *comparing = self->comparing;
    size_t row = comparing->diff->count - 1;
    for (const lp_row_member *member = first, *end = end_of_site(self, first); member < end;
         member++) {
        comparing->members[self->placed++] = *member;
        const lp_measurement *run = comparing->request->runs[member->run];
        comparing->rows_of_zones[member->run][member->zone - run->zones] = row;
    }
    comparing->facts[row].end = self->placed;
}

/* As an imported trace may have it: one site without a place, for all those of the other side. */
static bool lacks_places(const lp_matched_site *sites, size_t count) {
    size_t on_side[2] = {0}, placed[2] = {0};
    for (size_t i = 0; i < count; i++) {
        on_side[sites[i].is_after]++;
        placed[sites[i].is_after] += *sites[i].site->file != '\0';
    }
    return (on_side[0] == 1 && !placed[0]) || (on_side[1] == 1 && !placed[1]);
}

static bool add_rows_of_name(row_maker *self) {
    lp_matched_site *sites = self->sites;
    size_t count = self->site_count;
    bool is_one_row = count == 1 || (count == 2 && sites[0].is_after != sites[1].is_after) ||
                      lacks_places(sites, count);
    if (!(is_one_row ? start_row(self, sites->user, false) : lp_match_sites(sites, count)))
        return false;
    for (const lp_matched_site *site = sites; site < sites + count; site++) {
        if (site->partner && !site->is_after)
            continue;
        if (!is_one_row && !start_row(self, site->user, true))
            return false;
        add_site_to_row(self, site->user);
        if (site->partner)
            add_site_to_row(self, site->partner);
    }
    return true;
}

static bool match(row_maker *self) {
    const lp_row_member *end = self->sorted + self->count;
    for (const lp_row_member *first = self->sorted, *next; first < end; first = next) {
        lp_matched_site *site = LP_APPEND(self->sites, self->site_count, self->site_capacity);
        if (!site)
            return false;
        const lp_durations *durations = &first->zone->durations;
        *site = (lp_matched_site){.site = &first->zone->site,
                                  .is_after = lp_is_after(self->comparing, first->run),
                                  .count = (double)durations->count,
                                  .median_ns = (double)lp_durations_percentile(durations, 0.5),
                                  .user = (void *)first};
        next = end_of_site(self, first);
        if (next < end && !lp_text_compare(first->zone->name, next->zone->name))
            continue;
        if (!add_rows_of_name(self) ||
            !lp_progress_of_rows(self->comparing->diff->count, self->count))
            return false;
        self->site_count = 0;
    }
    return true;
}

/* What each run of a side has of a row, for the medians. */
typedef struct side_lists {
    int64_t counts[LP_MOST_RUNS], totals[LP_MOST_RUNS], selves[LP_MOST_RUNS], means[LP_MOST_RUNS],
        medians[LP_MOST_RUNS];
} side_lists;

static bool add_run(lp_row_facts *facts, bool side, const lp_row_member *first,
                    const lp_row_member *end, side_lists *lists) {
    size_t place = facts->runs[side]++;
    lp_durations merged = {0};
    bool added = true;
    lists->totals[place] = lists->selves[place] = 0;
    for (const lp_row_member *member = first; member < end; member++) {
        const lp_measured_zone *zone = member->zone;
        added = added && (end - first == 1 || lp_durations_merge(&merged, &zone->durations));
        lp_accumulate(&lists->totals[place], zone->total_ns);
        lp_accumulate(&lists->selves[place], zone->self_ns);
        facts->ns[side] += zone->ns;
        facts->own_ns[side] += zone->own_ns;
        facts->blocked_ns += side ? zone->blocked_ns : 0;
        facts->calls[side] += (double)zone->durations.count;
        facts->is_chosen |= zone->is_chosen;
    }
    const lp_durations *all = end - first == 1 ? &first->zone->durations : &merged;
    lists->counts[place] = (int64_t)all->count;
    lists->means[place] = lp_mean_ns(all);
    lists->medians[place] = lp_durations_percentile(all, 0.5);
    lp_durations_free(&merged);
    return added;
}

static bool fill_side(lp_comparing *self, lp_row_facts *facts, bool is_after, lp_diff_side *side) {
    const lp_row_member *last = self->members + facts->end;
    const lapse_definition *site = NULL;
    side_lists lists;
    for (const lp_row_member *first = self->members + facts->first, *end; first < last;
         first = end) {
        for (end = first + 1; end < last && end->run == first->run;)
            end++;
        if (lp_is_after(self, first->run) != is_after)
            continue;
        site = site ? site : &first->zone->site;
        if (!add_run(facts, is_after, first, end, &lists))
            return false;
    }
    size_t runs = facts->runs[is_after];
    size_t all_runs = is_after ? self->diff->after_runs : self->diff->before_runs;
    facts->ns[is_after] /= (double)all_runs;
    facts->own_ns[is_after] /= (double)all_runs;
    facts->calls[is_after] /= (double)all_runs;
    facts->blocked_ns /= (double)all_runs;
    lapse_text file = lp_text_of(site ? site->file : "");
    if (!lp_text_pool_keep(&self->diff->texts, &file))
        return false;
    *side = (lp_diff_side){site ? site->id : 0,           file.size ? file.bytes : "",
                           site ? site->line : 0,         (uint64_t)lp_median(lists.counts, runs),
                           lp_median(lists.totals, runs), lp_median(lists.selves, runs),
                           lp_median(lists.means, runs),  lp_median(lists.medians, runs)};
    return true;
}

static bool fill_rows(lp_comparing *self) {
    for (size_t i = 0; i < self->diff->count; i++) {
        lp_row_facts *facts = &self->facts[i];
        lp_diff_row *row = &self->diff->rows[i];
        lp_sort(self->members + facts->first, facts->end - facts->first, sizeof *self->members,
                compare_runs, NULL);
        if (!fill_side(self, facts, false, &row->before) ||
            !fill_side(self, facts, true, &row->after) ||
            !lp_progress_of_rows(i, self->diff->count))
            return false;
    }
    return true;
}

bool lp_make_rows(lp_comparing *self) {
    const lp_diff_request *request = self->request;
    size_t all = 1;
    bool made = true;
    for (size_t run = 0; run < request->count; run++) {
        size_t zones = request->runs[run]->zone_count;
        all += zones;
        made = made && (self->rows_of_zones[run] = calloc(zones + 1, sizeof(size_t)));
    }
    row_maker maker = {self, .sorted = calloc(all, sizeof(lp_row_member))};
    self->members = calloc(all, sizeof *self->members);
    self->facts = calloc(all, sizeof *self->facts);
    self->diff->rows = calloc(all, sizeof *self->diff->rows);
    made = made && maker.sorted && self->members && self->facts && self->diff->rows;
    for (size_t run = 0; made && run < request->count; run++)
        for (size_t i = 0; i < request->runs[run]->zone_count; i++)
            maker.sorted[maker.count++] = (lp_row_member){&request->runs[run]->zones[i], run};
    lp_sort(maker.sorted, maker.count, sizeof *maker.sorted, compare_members, self);
    made = made && match(&maker) && fill_rows(self);
    free(maker.sorted);
    free(maker.sites);
    return made;
}
