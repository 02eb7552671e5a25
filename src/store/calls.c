#include "store/calls.h"

#include <stdio.h>

unsigned lp_functions_of(const lapse_trace *trace, lapse_stack_id stack, bool with_inlined,
                         lapse_function_id functions[LP_MAX_CALLS]) {
    unsigned count = 0;
    for (lp_call call = lp_innermost_call(trace, stack); call.symbol;
         call = lp_outer_call(trace, call)) {
        call = with_inlined ? call : lp_real_call(call);
        functions[count++] = call.symbol->function;
    }
    if (!count)
        functions[count++] = 0;
    return count;
}

bool lp_stack_is_cut(const lapse_trace *trace, lapse_stack_id id) {
    const lapse_stack *stack = lapse_trace_stack(trace, id);
    while (stack && stack->caller)
        stack = lapse_trace_stack(trace, stack->caller);
    return stack && (lapse_trace_location(trace, stack->location)->flags & LAPSE_LOCATION_IS_CUT);
}

const lapse_symbol *lp_symbol_at(const lapse_trace *trace, lp_call_place place) {
    const lapse_location *location = lapse_trace_location(trace, place.location);
    const lapse_symbol *symbol = location ? location->symbol : NULL;
    for (; symbol && place.level; place.level--)
        symbol = symbol->inlined_into;
    return symbol;
}

const lapse_function *lp_function_of(const lapse_trace *trace, lapse_function_id id) {
    static const lapse_function unknown = {"(no stack)", "", 0, 0};
    const lapse_function *function = lapse_trace_function(trace, id);
    return function ? function : &unknown;
}

static void put_string(lp_buffer *out, const char *text) {
    lp_put_bytes(out, text, strlen(text));
}

const char *lp_call_name(const lapse_trace *trace, lp_call_place place, lp_offset_name *room) {
    const lapse_location *location = lapse_trace_location(trace, place.location);
    const lapse_symbol *symbol = lp_symbol_at(trace, place);
    if (!symbol || !(location->flags & LAPSE_LOCATION_IS_STRIPPED))
        return lp_function_of(trace, symbol ? symbol->function : 0)->name;
    *room =
        lp_name_by_offset(lapse_trace_definition(trace, location->module)->name, location->address);
    return room->text;
}

void lp_put_call(lp_buffer *out, const lapse_trace *trace, lp_call call, const char *file) {
    const lapse_symbol *symbol = call.symbol;
    lp_offset_name room;
    put_string(out, lp_call_name(trace, call.place, &room));
    put_string(out, symbol->inlined_into ? " (inlined)" : "");
    if (!*file)
        return;
    char line[16] = "";
    if (symbol->line > 0)
        (void)snprintf(line, sizeof line, ":%d", (int)symbol->line);
    put_string(out, " at ");
    put_string(out, file);
    put_string(out, line);
}

void lp_put_stack(lp_buffer *out, const lapse_trace *trace, lapse_stack_id stack) {
    for (lp_call call = lp_innermost_call(trace, stack); call.symbol;
         call = lp_outer_call(trace, call)) {
        put_string(out, call.index ? "\n" : "");
        lp_put_call(out, trace, call, call.symbol->file);
    }
}
