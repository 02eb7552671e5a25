/* A stack as the calls that a person expects to see: innermost first, with a call of its own for
 * each function that was inlined. */
#ifndef LAPSE_STORE_CALLS_H
#define LAPSE_STORE_CALLS_H

#include "base/bytes.h"
#include "store/stacks.h"

#include <lapse/reader.h>

/* The outer calls of a deeper stack are left out, which bounds the work that a file can cause. */
#define LP_MAX_CALLS 1024

/* Finds a symbol again, also after the trace has been refreshed. */
typedef struct lp_call_place {
    lapse_location_id location;
    uint32_t level; /* steps along `inlined_into` */
} lp_call_place;

typedef struct lp_call {
    const lapse_symbol *symbol; /* null past the outermost */
    lp_call_place place;
    unsigned index; /* 0 for the innermost */
    lapse_stack_id rest;
} lp_call;

static inline lp_call lp_innermost_call(const lapse_trace *trace, lapse_stack_id id) {
    const lapse_stack *stack = lapse_trace_stack(trace, id);
    const lapse_location *location = stack ? lapse_trace_location(trace, stack->location) : NULL;
    return location ? (lp_call){location->symbol, {stack->location, 0}, 0, stack->caller}
                    : (lp_call){0};
}

static inline lp_call lp_outer_call(const lapse_trace *trace, lp_call call) {
    unsigned index = call.index + 1;
    if (index == LP_MAX_CALLS)
        return (lp_call){0};
    call.symbol = call.symbol->inlined_into;
    call.place.level++;
    if (!call.symbol)
        call = lp_innermost_call(trace, call.rest);
    call.index = index;
    return call;
}

/* Moves on to the real function: the one that holds the code, whatever was inlined into it. */
static inline lp_call lp_real_call(lp_call call) {
    for (; call.symbol && call.symbol->inlined_into; call.place.level++)
        call.symbol = call.symbol->inlined_into;
    return call;
}

static inline const lapse_symbol *lp_real_symbol(const lapse_location *location) {
    return lp_real_call((lp_call){.symbol = location->symbol}).symbol;
}

/* Fills in the functions of a stack, innermost first, and returns how many. A stack that is missing
 * has the one function 0. */
unsigned lp_functions_of(const lapse_trace *trace, lapse_stack_id stack, bool with_inlined,
                         lapse_function_id functions[LP_MAX_CALLS]);
/* Whether outer calls are missing, in which case its outermost one says so. */
bool lp_stack_is_cut(const lapse_trace *trace, lapse_stack_id stack);
/* Null if there is none. */
const lapse_symbol *lp_symbol_at(const lapse_trace *trace, lp_call_place place);
/* Never null: function 0 stands for that of a sample without a stack. */
const lapse_function *lp_function_of(const lapse_trace *trace, lapse_function_id id);
/* The processor time that a sample stands for. Whatever a file says, it is positive, and no sum of
 * them overflows in a lifetime. */
static inline int64_t lp_sample_weight(const lapse_event *sample) {
    return (int64_t)LP_MIN(LP_MAX(sample->number, 1), UINT32_MAX);
}

/* Its function's. But stripped code gets the offset of the very instruction, in `room`. */
const char *lp_call_name(const lapse_trace *trace, lp_call_place place, lp_offset_name *room);

/* Appends, for example, "clamp (inlined) at math.h:5". `file` is the symbol's, or a part of it. */
void lp_put_call(lp_buffer *out, const lapse_trace *trace, lp_call call, const char *file);
/* That for each call, as lines with no newline at the end. */
void lp_put_stack(lp_buffer *out, const lapse_trace *trace, lapse_stack_id stack);

#endif
