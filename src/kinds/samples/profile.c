#include "kinds/samples/profile.h"

#include "common/containers.h"
#include "query/progress.h"

#include <stdlib.h>

#define STACKS_PER_REPORT 4096

static void add_cost(lp_cost *sum, lp_cost cost) {
    sum->samples += cost.samples;
    sum->ns = lp_wrapping_add(sum->ns, cost.ns);
}

static int compare_stacks(const void *left, const void *right, void *context) {
    (void)context;
    const lp_stack_cost *a = left, *b = right;
    return a->cost.ns != b->cost.ns ? LP_COMPARE(b->cost.ns, a->cost.ns)
                                    : LP_COMPARE(a->stack, b->stack);
}

bool lp_profile_compute(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds inside,
                        lp_profile *profile) {
    *profile = (lp_profile){0};
    lp_records stacks = LP_RECORDS_OF(lapse_stack_id, lp_stack_cost);
    lp_sample_cursor *samples = lp_sample_cursor_open(trace, filter, inside);
    const lp_sample *sample = NULL;
    while (samples && (sample = lp_sample_cursor_next(samples))) {
        lp_stack_cost *sum = lp_records_get(&stacks, &sample->stack);
        if (!sum)
            break;
        add_cost(&sum->cost, (lp_cost){1, sample->weight_ns});
        add_cost(&profile->all, (lp_cost){1, sample->weight_ns});
    }
    bool is_whole = !sample;
    if (!lp_sample_cursor_close(samples) || !is_whole) {
        lp_records_free(&stacks);
        return false;
    }
    profile->stacks = lp_records_take(&stacks, &profile->count);
    for (size_t i = 0; i < profile->count; i++)
        if (lp_stack_is_cut(trace, profile->stacks[i].stack))
            add_cost(&profile->cut, profile->stacks[i].cost);
    lp_sort(profile->stacks, profile->count, sizeof *profile->stacks, compare_stacks, NULL);
    return true;
}

static uint64_t key_of(const lapse_symbol *symbol, lp_spot_kind kind) {
    if (!symbol)
        return 0;
    if (kind == LP_FUNCTIONS || !*symbol->file || symbol->line <= 0)
        return symbol->function;
    return lp_hash_string((uint64_t)symbol->line, symbol->file) | (uint64_t)1 << 63;
}

/* `number` tells this stack from the others, and is not 0. */
static bool charge_stack(const lapse_trace *trace, lp_records *spots, lp_spot_kind kind,
                         const lp_stack_cost *stack, size_t number) {
    lp_call call = lp_innermost_call(trace, stack->stack);
    do {
        uint64_t key = key_of(call.symbol, kind);
        lp_hot_spot *spot = lp_records_get(spots, &key);
        if (!spot)
            return false;
        if (!spot->last_stack || (call.index == 0 && !spot->self.samples)) {
            spot->function = call.symbol ? call.symbol->function : 0;
            spot->place = call.place;
        }
        if (call.index == 0)
            add_cost(&spot->self, stack->cost);
        if (spot->last_stack != number)
            add_cost(&spot->total, stack->cost);
        spot->last_stack = number;
    } while (call.symbol && (call = lp_outer_call(trace, call)).symbol);
    return true;
}

lp_source_line lp_spot_source(const lapse_trace *trace, const lp_hot_spot *spot,
                              lp_spot_kind kind) {
    const lapse_function *function = lp_function_of(trace, spot->function);
    const lapse_symbol *symbol = lp_symbol_at(trace, spot->place);
    if (!symbol || (kind == LP_FUNCTIONS && *function->file))
        return (lp_source_line){function->file, function->line};
    return (lp_source_line){symbol->file, symbol->line};
}

typedef struct profile_sorting {
    const lapse_trace *trace;
    lp_spot_kind kind;
    lp_spot_order order;
} profile_sorting;

static int compare_spots(const void *left, const void *right, void *context) {
    const profile_sorting *by = context;
    const lp_hot_spot *a = left, *b = right;
    int self = LP_COMPARE(b->self.ns, a->self.ns), total = LP_COMPARE(b->total.ns, a->total.ns);
    if (by->order != LP_SPOTS_BY_NAME && (self || total))
        return (by->order == LP_SPOTS_BY_SELF && self) || !total ? self : total;
    int orders[] = {strcmp(lp_function_of(by->trace, a->function)->name,
                           lp_function_of(by->trace, b->function)->name),
                    LP_COMPARE(lp_spot_source(by->trace, a, by->kind).line,
                               lp_spot_source(by->trace, b, by->kind).line),
                    LP_COMPARE(a->key, b->key)};
    return LP_FIRST_ORDER(orders);
}

bool lp_profile_spots(const lapse_trace *trace, const lp_profile *profile, lp_spot_kind kind,
                      lp_spot_order order, lp_hot_spots *spots) {
    lp_records sums = LP_RECORDS_OF(uint64_t, lp_hot_spot);
    for (size_t i = 0; i < profile->count; i++) {
        if ((i % STACKS_PER_REPORT == 0 &&
             !lp_progress_report((double)i / (double)profile->count)) ||
            !charge_stack(trace, &sums, kind, &profile->stacks[i], i + 1)) {
            lp_records_free(&sums);
            return false;
        }
    }
    spots->spots = lp_records_take(&sums, &spots->count);
    lp_sort(spots->spots, spots->count, sizeof *spots->spots, compare_spots,
            &(profile_sorting){trace, kind, order});
    return true;
}
