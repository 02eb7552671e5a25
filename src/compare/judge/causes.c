#include "compare/judge/causes.h"

#include <stdlib.h>

#define NO_ROW SIZE_MAX
#define DEEPEST 256

/* Means over a side's runs. */
typedef struct call_edge {
    struct edge_key {
        size_t parent, child;
    } key;
    double ns[2], calls[2];
} call_edge;

typedef struct row_links {
    size_t first_edge, end_edge; /* to its children */
    size_t caller;               /* whose calls of it grew most */
    double more_calls;
    size_t source; /* the row where its change arises, or NO_ROW */
    bool is_visited;
    size_t reached_from; /* one more than the row whose descendants were last searched */
} row_links;

typedef struct tracer {
    lp_comparing *comparing;
    call_edge *edges;
    size_t edge_count;
    row_links *links;
    size_t *queue; /* with room for every row */
} tracer;

static lp_finding *finding_of(const tracer *self, size_t row) {
    return &self->comparing->diff->rows[row].found;
}

LP_ORDER(compare_edges, call_edge, LP_COMPARE(a->key.parent, b->key.parent));

static bool add_edges(const lp_comparing *comparing, size_t run, lp_records *edges) {
    const lp_records *calls = &comparing->request->runs[run]->calls;
    const size_t *rows = comparing->rows_of_zones[run];
    bool is_after = lp_is_after(comparing, run);
    double runs = (double)(is_after ? comparing->diff->after_runs : comparing->diff->before_runs);
    for (size_t i = 0; i < calls->count; i++) {
        const lp_measured_call *call = (const lp_measured_call *)calls->all + i;
        call_edge *edge =
            lp_records_get(edges, &(struct edge_key){rows[call->parent], rows[call->child]});
        if (!edge)
            return false;
        edge->ns[is_after] += call->ns / runs;
        edge->calls[is_after] += call->calls / runs;
    }
    return true;
}

static bool link_rows(tracer *self) {
    const lp_comparing *comparing = self->comparing;
    lp_records edges = LP_RECORDS_OF(struct edge_key, call_edge);
    self->links = calloc(comparing->diff->count + 1, sizeof *self->links);
    self->queue = calloc(comparing->diff->count + 1, sizeof *self->queue);
    bool linked = self->links && self->queue;
    for (size_t run = 0; linked && run < comparing->request->count; run++)
        linked = add_edges(comparing, run, &edges);
    self->edges = lp_records_take(&edges, &self->edge_count);
    lp_sort(self->edges, self->edge_count, sizeof *self->edges, compare_edges, NULL);
    for (size_t i = 0; linked && i < self->edge_count; i++) {
        const call_edge *edge = &self->edges[i];
        row_links *parent = &self->links[edge->key.parent], *child = &self->links[edge->key.child];
        parent->first_edge = parent->end_edge ? parent->first_edge : i;
        parent->end_edge = i + 1;
        if (edge->calls[1] - edge->calls[0] > child->more_calls) {
            child->more_calls = edge->calls[1] - edge->calls[0];
            child->caller = edge->key.parent;
        }
    }
    return linked;
}

static bool is_slower(const tracer *self, size_t row) {
    return self->comparing->facts[row].is_chosen && finding_of(self, row)->verdict == LP_SLOWER;
}

static bool is_new(const tracer *self, size_t row) {
    const lp_row_facts *facts = &self->comparing->facts[row];
    return facts->is_chosen && !facts->runs[0] &&
           facts->runs[1] == self->comparing->diff->after_runs;
}

/* A change that is too noisy to count by itself may still lead to one that does. */
static bool looks_slower(const tracer *self, size_t row) {
    return is_new(self, row) ||
           (self->comparing->facts[row].is_chosen &&
            finding_of(self, row)->change > self->comparing->request->threshold);
}

/* How much of a child's gain falls into this parent. */
static double passed_on(const tracer *self, const call_edge *edge) {
    const lp_row_facts *child = &self->comparing->facts[edge->key.child];
    double share = child->gain_ns * edge->ns[1] / fmax(child->ns[1], 1);
    return finding_of(self, edge->key.child)->aspect == LP_OF_CALLS
               ? fmax(share, edge->ns[1] - edge->ns[0])
               : share;
}

/* In a ring of zones that call each other, none is the outermost. */
static size_t source_of_more_calls(const tracer *self, size_t first) {
    size_t row = first;
    for (int steps = 0; steps < DEEPEST; steps++) {
        size_t caller = self->links[row].caller;
        if (self->links[row].more_calls <= 0 ||
            !(is_new(self, caller) ||
              (is_slower(self, caller) && finding_of(self, caller)->aspect == LP_OF_CALLS)))
            return row;
        row = caller;
    }
    return first;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. */
static size_t source_of(tracer *self, size_t row, unsigned depth) {
    row_links *links = &self->links[row];
    const lp_row_facts *facts = &self->comparing->facts[row];
    const lp_finding *found = finding_of(self, row);
    if (links->is_visited)
        return links->source;
    links->is_visited = true;
    links->source = NO_ROW;
    size_t own = is_slower(self, row) || is_new(self, row) ? row : NO_ROW, heaviest = NO_ROW;
    if (own != NO_ROW && (is_new(self, row) || found->aspect == LP_OF_CALLS))
        return links->source = is_new(self, row) ? row : source_of_more_calls(self, row);
    double explained = 0, most = 0;
    for (size_t i = links->first_edge; depth < DEEPEST && i < links->end_edge; i++) {
        const call_edge *edge = &self->edges[i];
        size_t child = edge->key.child;
        size_t source = looks_slower(self, child) ? source_of(self, child, depth + 1) : NO_ROW;
        if (source == NO_ROW || source == row)
            continue;
        /* A hitch is in one call, so all of it is in the parent's too. */
        double part = found->aspect == LP_OF_HITCHES ? self->comparing->facts[child].gain_ns
                                                     : passed_on(self, edge);
        explained += part;
        heaviest = part > most ? source : heaviest;
        most = fmax(part, most);
    }
    double rest = facts->gain_ns - explained;
    double usual_ns = facts->gain_ns / found->change;
    bool follows = explained > 0 &&
                   (rest < facts->gain_ns / 3 ||
                    (rest < explained && rest < self->comparing->request->threshold * usual_ns));
    return links->source = follows ? heaviest : own;
}

/* Most of what it gained is in its children. */
static bool is_hollow(const tracer *self, size_t row) {
    const lp_row_facts *facts = &self->comparing->facts[row];
    lp_aspect aspect = finding_of(self, row)->aspect;
    return !is_new(self, row) && aspect != LP_OF_CALLS && aspect != LP_OF_BLOCKED &&
           facts->own_ns[1] - facts->own_ns[0] < facts->gain_ns / 3;
}

/* Through recursion, as in an interpreter, a change cannot be followed from child to child. So
 * this looks among all descendants for the heaviest source that could account for it. */
static size_t source_below(tracer *self, size_t row) {
    const lp_row_facts *facts = self->comparing->facts;
    size_t best = row, count = 0;
    double most_ns = facts[row].gain_ns / 3;
    self->queue[count++] = row;
    self->links[row].reached_from = row + 1;
    for (size_t next = 0; next < count; next++) {
        size_t each = self->queue[next];
        if ((is_slower(self, each) || is_new(self, each)) && !is_hollow(self, each) &&
            facts[each].gain_ns > most_ns && source_of(self, each, 0) == each) {
            best = each;
            most_ns = facts[each].gain_ns;
        }
        for (size_t i = self->links[each].first_edge; i < self->links[each].end_edge; i++) {
            size_t child = self->edges[i].key.child;
            if (self->links[child].reached_from != row + 1)
                self->queue[count++] = child;
            self->links[child].reached_from = row + 1;
        }
    }
    return best;
}

static void set_cause(lp_finding *found, const lp_finding *cause) {
    found->is_cause = found == cause;
    found->cause = found == cause ? (lapse_text){0} : cause->label;
}

/* Those with no slower parent, as at the top of a thread. If the runs are no longer for them, they
 * may only be newly instrumented. */
static void judge_new_zones(const tracer *self) {
    const lp_comparing *comparing = self->comparing;
    const lp_diff_request *request = comparing->request;
    double new_ns = 0, growth_ns = 0, longer_ns = 0, drift = exp(comparing->machine.drift.change);
    size_t heaviest = NO_ROW;
    for (size_t row = 0; row < comparing->diff->count; row++) {
        const lp_row_facts *facts = &comparing->facts[row];
        growth_ns += facts->own_ns[1] - facts->own_ns[0] * drift;
        if (is_new(self, row) && finding_of(self, row)->is_cause)
            return;
        if (!is_new(self, row))
            continue;
        new_ns += facts->own_ns[1];
        if (heaviest == NO_ROW || facts->own_ns[1] > comparing->facts[heaviest].own_ns[1])
            heaviest = row;
    }
    for (size_t run = 0; run < request->count; run++) {
        const lp_measurement *measured = request->runs[run];
        if (measured->frames != request->runs[0]->frames)
            growth_ns = fmin(growth_ns, new_ns * (double)request->runs[0]->frames /
                                            fmax((double)measured->frames, 1));
        longer_ns += lp_is_after(comparing, run)
                         ? measured->length_ns / (double)comparing->diff->after_runs
                         : -measured->length_ns * drift / (double)request->before;
    }
    double gain_ns = fmin(new_ns, growth_ns);
    if (heaviest != NO_ROW && gain_ns > request->threshold * comparing->all_ns &&
        longer_ns > fmin(gain_ns, request->threshold * request->runs[0]->length_ns) / 2)
        finding_of(self, heaviest)->is_cause = true;
}

static void trace_zones(tracer *self, const lp_finding *all_alike) {
    const lp_comparing *comparing = self->comparing;
    for (size_t row = 0; row < comparing->diff->count; row++)
        if (is_slower(self, row) && source_of(self, row, 0) == row && is_hollow(self, row) &&
            !comparing->facts[row].is_alike)
            self->links[row].source = source_below(self, row);
    for (size_t row = 0; row < comparing->diff->count; row++) {
        if (!is_slower(self, row))
            continue;
        size_t source = source_of(self, source_of(self, row, 0), 0);
        if (all_alike && comparing->facts[source].is_alike) {
            set_cause(finding_of(self, row), all_alike);
            continue;
        }
        set_cause(finding_of(self, row), finding_of(self, source));
        if (is_new(self, source))
            finding_of(self, source)->is_cause = true;
    }
    if (!comparing->request->has_one_aspect)
        judge_new_zones(self);
}

static void trace_waits_and_frames(const tracer *self, const lp_finding *all_alike) {
    lp_diff *diff = self->comparing->diff;
    const lp_row_facts *facts = self->comparing->facts;
    size_t heaviest[2] = {NO_ROW, NO_ROW}; /* by whether it blocks */
    for (size_t row = 0; row < diff->count; row++) {
        size_t *best = &heaviest[diff->rows[row].found.aspect == LP_OF_BLOCKED];
        if (diff->rows[row].found.is_cause &&
            (*best == NO_ROW || facts[row].gain_ns > facts[*best].gain_ns))
            *best = row;
    }
    const lp_finding *cause = heaviest[0] != NO_ROW ? finding_of(self, heaviest[0]) : all_alike;
    for (size_t row = 0; cause && row < diff->count; row++) {
        lp_finding *found = finding_of(self, row);
        if (is_slower(self, row) && found->aspect == LP_OF_BLOCKED &&
            (all_alike || facts[row].gain_ns < 3 * facts[heaviest[0]].gain_ns))
            set_cause(found, cause);
    }
    if (!cause && heaviest[1] != NO_ROW)
        cause = finding_of(self, heaviest[1]);
    for (size_t i = 0; i < diff->other_count; i++) {
        lp_finding *found = &diff->others[i].found;
        if (found->verdict != LP_SLOWER)
            continue;
        bool is_alike =
            all_alike && log1p(found->change) - log1p(all_alike->change) < log1p(diff->threshold);
        set_cause(found, found->aspect == LP_OF_FRAMES && cause       ? cause
                         : found->aspect == LP_OF_SAMPLES && is_alike ? all_alike
                                                                      : found);
    }
}

bool lp_find_causes(lp_comparing *self) {
    lp_diff *diff = self->diff;
    const lp_finding *first = diff->other_count ? &diff->others[0].found : NULL;
    const lp_finding *all_alike =
        first && first->aspect == LP_OF_ALL_ZONES && first->verdict == LP_SLOWER ? first : NULL;
    tracer tracing = {.comparing = self};
    bool found = link_rows(&tracing);
    if (found) {
        trace_zones(&tracing, all_alike);
        trace_waits_and_frames(&tracing, all_alike);
    }
    free(tracing.edges);
    free(tracing.links);
    free(tracing.queue);
    return found;
}
