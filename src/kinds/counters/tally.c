#include "kinds/counters/tally.h"

#include "common/containers.h"
#include "query/progress.h"
#include "query/scan.h"
#include "store/calls.h"

#include <math.h>
#include <stdlib.h>

typedef struct stack_counts {
    lapse_stack_id stack;
    lp_counted counts;
} stack_counts;

static void add_counts(lp_counted *sum, const lp_counted *counts) {
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        sum->of[i] += counts->of[i];
}

/* `number` tells this charge from the others, and is not 0. */
static bool charge(lp_records *rows, uint32_t id, bool is_innermost, const lp_counted *counts,
                   uint64_t number) {
    lp_tally_row *row = lp_records_get(rows, &id);
    if (!row)
        return false;
    if (is_innermost)
        add_counts(&row->self, counts);
    if (row->last_charge != number)
        add_counts(&row->total, counts);
    row->last_charge = number;
    return true;
}

static bool charge_zones(lp_records *zones, lp_sample_cursor *cursor, const lp_counted *counts,
                         uint64_t number) {
    lp_zone_around around = lp_sample_cursor_innermost(cursor);
    bool going = charge(zones, around.site, true, counts, number);
    while (going && (around = lp_sample_cursor_outer(cursor, around)).site)
        going = charge(zones, around.site, false, counts, number);
    return going;
}

static bool sum_counts(lp_sample_cursor *cursor, lp_records *stacks, lp_records *zones,
                       lp_counter_tally *tally) {
    uint64_t number = 0;
    for (const lp_sample *count; (count = lp_sample_cursor_next(cursor));) {
        if (count->flags >= LP_COUNTERS)
            continue;
        lp_counted counts = {0};
        counts.of[count->flags] = count->count;
        stack_counts *sum = lp_records_get(stacks, &count->stack);
        if (!sum || !charge_zones(zones, cursor, &counts, ++number))
            return false;
        sum->counts.of[count->flags] += count->count;
        tally->all.of[count->flags] += count->count;
        tally->scaled.of[count->flags] += count->scaled;
        tally->recorded |= 1u << count->flags;
    }
    return true;
}

static bool charge_functions(const lapse_trace *trace, const lp_records *stacks, bool shows_inlined,
                             lp_records *functions, lp_counter_tally *tally) {
    for (size_t i = 0; i < stacks->count; i++) {
        const stack_counts *sum = (const stack_counts *)stacks->all + i;
        lapse_function_id called[LP_MAX_CALLS];
        unsigned count = lp_functions_of(trace, sum->stack, shows_inlined, called);
        for (unsigned depth = 0; depth < count; depth++)
            if (!charge(functions, called[depth], depth == 0, &sum->counts, i + 1))
                return false;
        if (lp_stack_is_cut(trace, sum->stack))
            add_counts(&tally->cut, &sum->counts);
        if (lp_progress_is_cancelled())
            return false;
    }
    return true;
}

static uint32_t recorded_counters(const lapse_trace *trace) {
    uint32_t set = 0;
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *definition = lapse_trace_definition(trace, id);
        if (definition && definition->kind == LAPSE_DEFINES_PROPERTY &&
            strcmp(definition->name, "counters") == 0)
            lp_take_counter_names(definition->detail, &set);
    }
    return set;
}

typedef struct loss_tally {
    const lp_filter *filter;
    lp_counted *lost;
} loss_tally;

static bool tally_loss(void *context, const lapse_event *event) {
    const loss_tally *self = context;
    if (event->type == LAPSE_EVENT_COUNTS_LOST && event->flags < LP_COUNTERS &&
        lp_filter_has_track(self->filter, event->track))
        self->lost->of[event->flags] += event->number;
    return true;
}

bool lp_tally_compute(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds inside,
                      bool shows_inlined, lp_counter_tally *tally) {
    *tally = (lp_counter_tally){.recorded = recorded_counters(trace)};
    lp_records stacks = LP_RECORDS_OF(lapse_stack_id, stack_counts),
               functions = LP_RECORDS_OF(uint32_t, lp_tally_row), zones = functions;
    lp_sample_cursor *cursor = lp_count_cursor_open(trace, filter, inside);
    bool going = cursor && sum_counts(cursor, &stacks, &zones, tally);
    going = lp_sample_cursor_close(cursor) && going &&
            charge_functions(trace, &stacks, shows_inlined, &functions, tally) &&
            (!lapse_trace_count_events(trace, 0, LAPSE_EVENT_COUNTS_LOST) ||
             lp_scan_events(trace, LAPSE_FAMILY_COUNTERS, filter->from, filter->to, tally_loss,
                            &(loss_tally){filter, &tally->lost}));
    lp_records_free(&stacks);
    tally->functions.rows = lp_records_take(&functions, &tally->functions.count);
    tally->zones.rows = lp_records_take(&zones, &tally->zones.count);
    if (!going)
        lp_tally_free(tally);
    return going;
}

void lp_tally_free(lp_counter_tally *tally) {
    free(tally->functions.rows);
    free(tally->zones.rows);
    tally->functions = tally->zones = (lp_tally_rows){0};
}

typedef struct tally_order {
    lapse_counter counter;
    bool by_total;
} tally_order;

static int compare_rows(const void *left, const void *right, void *context) {
    const tally_order *by = context;
    const lp_tally_row *a = left, *b = right;
    int self = LP_COMPARE(b->self.of[by->counter], a->self.of[by->counter]);
    int total = LP_COMPARE(b->total.of[by->counter], a->total.of[by->counter]);
    int orders[] = {by->by_total ? total : self, self, total, LP_COMPARE(a->id, b->id)};
    return LP_FIRST_ORDER(orders);
}

void lp_sort_tally_rows(lp_tally_rows rows, lapse_counter counter, bool by_total) {
    lp_sort(rows.rows, rows.count, sizeof *rows.rows, compare_rows,
            &(tally_order){counter, by_total});
}

lapse_counter lp_usual_counter(const lp_counter_tally *tally) {
    if (tally->recorded >> LAPSE_COUNTER_CYCLES & 1)
        return LAPSE_COUNTER_CYCLES;
    return (lapse_counter)(tally->recorded ? __builtin_ctz(tally->recorded) : 0);
}

double lp_instructions_per_cycle(const lp_counted *counts) {
    uint64_t instructions = counts->of[LAPSE_COUNTER_INSTRUCTIONS],
             cycles = counts->of[LAPSE_COUNTER_CYCLES];
    return instructions && cycles ? (double)instructions / (double)cycles : NAN;
}
