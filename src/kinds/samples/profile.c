#include "kinds/samples/profile.h"

#include "common/containers.h"
#include "query/names.h"
#include "query/progress.h"
#include "text/text.h"

#include <stdlib.h>

#define STACKS_PER_REPORT 4096

const char *const lp_spot_kinds[] = {"functions", "lines", "files", "modules", "threads", NULL};

LP_ORDER(compare_stacks, lp_stack_cost, LP_FALLING(cost.ns), LP_RISING(stack));

void lp_profile_sort(lp_profile *profile) {
    lp_sort(profile->stacks, profile->count, sizeof *profile->stacks, compare_stacks, NULL);
}

void lp_profile_take_stacks(const lapse_trace *trace, lp_records *stacks, lp_profile *profile) {
    profile->stacks = lp_records_take(stacks, &profile->count);
    for (size_t i = 0; i < profile->count; i++) {
        lp_add_cost(&profile->all, profile->stacks[i].cost);
        if (lp_stack_is_cut(trace, profile->stacks[i].stack))
            lp_add_cost(&profile->cut, profile->stacks[i].cost);
    }
    lp_profile_sort(profile);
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
        lp_add_cost(&sum->cost, (lp_cost){1, sample->weight_ns});
    }
    bool is_whole = !sample;
    if (!lp_sample_cursor_close(samples) || !is_whole) {
        lp_records_free(&stacks);
        return false;
    }
    lp_profile_take_stacks(trace, &stacks, profile);
    return true;
}

static uint64_t key_of(const lapse_trace *trace, const lapse_symbol *symbol, lp_spot_kind kind) {
    const uint64_t is_hash = (uint64_t)1 << 63;
    if (kind == LP_FILES && symbol && *symbol->file)
        return lp_hash_string(0, symbol->file) | is_hash;
    if (kind == LP_LINES && symbol && *symbol->file && symbol->line > 0)
        return lp_hash_string((uint64_t)symbol->line, symbol->file) | is_hash;
    lapse_function_id function = symbol ? symbol->function : 0;
    return kind < LP_FILES ? function : lp_function_of(trace, function)->module;
}

static bool charge_stack(const lapse_trace *trace, const lp_profile *profile, size_t index,
                         lp_spot_kind kind, lp_records *spots) {
    const lp_stack_cost *stack = &profile->stacks[index];
    const size_t number = index + 1;
    lp_call call = lp_innermost_call(trace, stack->stack);
    do {
        call = profile->shows_inlined ? call : lp_real_call(call);
        if (kind >= LP_FILES && call.index &&
            (lapse_trace_location(trace, call.place.location)->flags & LAPSE_LOCATION_IS_CUT))
            break;
        uint64_t key = key_of(trace, call.symbol, kind);
        lp_hot_spot *spot = lp_records_get(spots, &key);
        if (!spot)
            return false;
        if (!spot->last_stack || (call.index == 0 && !spot->self.samples)) {
            spot->function = call.symbol ? call.symbol->function : 0;
            spot->place = call.place;
        }
        if (call.index == 0)
            lp_add_cost(&spot->self, stack->cost);
        if (spot->last_stack != number)
            lp_add_cost(&spot->total, stack->cost);
        spot->last_stack = number;
    } while (call.symbol && (call = lp_outer_call(trace, call)).symbol);
    return true;
}

const char *lp_spot_name(const lapse_trace *trace, const lp_hot_spot *spot, lp_spot_kind kind,
                         lp_buffer *room) {
    if (kind == LP_THREADS) {
        lp_buffer_clear(room);
        lp_put_track_name(room, trace, (lapse_id)spot->key);
        return lp_buffer_chars(room);
    }
    const lapse_function *function = lp_function_of(trace, spot->function);
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    const char *file = lp_spot_source(trace, spot, LP_LINES).file;
    return kind < LP_FILES             ? function->name
           : kind == LP_FILES && *file ? file
           : module                    ? module->name
                                       : "(generated or unknown)";
}

lp_source_line lp_spot_source(const lapse_trace *trace, const lp_hot_spot *spot,
                              lp_spot_kind kind) {
    const lapse_function *function = lp_function_of(trace, spot->function);
    const lapse_symbol *symbol = lp_symbol_at(trace, spot->place);
    if (!symbol || (kind == LP_FUNCTIONS && *function->file))
        return (lp_source_line){function->file, function->line};
    return (lp_source_line){kind == LP_MODULES ? "" : symbol->file,
                            kind < LP_FILES ? symbol->line : 0};
}

typedef struct profile_sorting {
    const lapse_trace *trace;
    lp_spot_kind kind;
    lp_spot_order order;
    lp_buffer rooms[2];
} profile_sorting;

static int compare_spots(const void *left, const void *right, void *context) {
    profile_sorting *by = context;
    const lp_hot_spot *a = left, *b = right;
    int self = LP_COMPARE(b->self.ns, a->self.ns), total = LP_COMPARE(b->total.ns, a->total.ns);
    if (by->order != LP_SPOTS_BY_NAME && (self || total))
        return (by->order == LP_SPOTS_BY_SELF && self) || !total ? self : total;
    int orders[] = {strcmp(lp_spot_name(by->trace, a, by->kind, &by->rooms[0]),
                           lp_spot_name(by->trace, b, by->kind, &by->rooms[1])),
                    LP_COMPARE(lp_spot_source(by->trace, a, by->kind).line,
                               lp_spot_source(by->trace, b, by->kind).line),
                    LP_COMPARE(a->key, b->key)};
    return LP_FIRST_ORDER(orders);
}

static void take_sorted(lp_records *sums, profile_sorting by, lp_hot_spots *spots) {
    spots->spots = lp_records_take(sums, &spots->count);
    lp_sort(spots->spots, spots->count, sizeof *spots->spots, compare_spots, &by);
    lp_buffer_free(&by.rooms[0]);
    lp_buffer_free(&by.rooms[1]);
}

bool lp_thread_spots(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds inside,
                     lp_spot_order order, lp_hot_spots *spots) {
    lp_records sums = LP_RECORDS_OF(uint64_t, lp_hot_spot);
    lp_sample_cursor *samples = lp_sample_cursor_open(trace, filter, inside);
    const lp_sample *sample = NULL;
    while (samples && (sample = lp_sample_cursor_next(samples))) {
        lp_hot_spot *spot = lp_records_get(&sums, &(uint64_t){sample->track});
        if (!spot)
            break;
        lp_add_cost(&spot->self, (lp_cost){1, sample->weight_ns});
        spot->total = spot->self;
    }
    bool is_whole = !sample;
    if (!lp_sample_cursor_close(samples) || !is_whole) {
        lp_records_free(&sums);
        return false;
    }
    take_sorted(&sums, (profile_sorting){.trace = trace, LP_THREADS, order}, spots);
    return true;
}

bool lp_profile_spots(const lapse_trace *trace, const lp_profile *profile, lp_spot_kind kind,
                      lp_spot_order order, lp_hot_spots *spots) {
    lp_records sums = LP_RECORDS_OF(uint64_t, lp_hot_spot);
    for (size_t i = 0; i < profile->count; i++) {
        if ((i % STACKS_PER_REPORT == 0 &&
             !lp_progress_report((double)i / (double)profile->count)) ||
            !charge_stack(trace, profile, i, kind, &sums)) {
            lp_records_free(&sums);
            return false;
        }
    }
    take_sorted(&sums, (profile_sorting){.trace = trace, kind, order}, spots);
    return true;
}
