#include "store/stacks.h"

#include "store/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(LAPSE_MAX_STACK_DEPTH - 1 <= UINT8_MAX, "a byte counts the callers");

static const char *keep_string(lp_trace_stacks *all, const char *string) {
    static const char empty[] = ""; /* at one address, as equal texts of the pool are */
    if (!string || !*string)
        return empty;
    lapse_text text = {string, strlen(string)};
    return lp_text_pool_keep(&all->strings, &text) ? text.bytes : NULL;
}

static lapse_function_id keep_function(lp_trace_stacks *all, const lp_symbol_record *symbol,
                                       lapse_id module) {
    lapse_function function = {.name = keep_string(all, symbol->function),
                               .file = keep_string(all, symbol->function_file),
                               .line = symbol->function_line,
                               .module = module};
    return function.name && function.file ? lp_records_number(&all->functions, &function) : 0;
}

static bool set_symbols(lp_trace_stacks *all, lapse_location *location,
                        const lp_symbol_record *records, uint32_t count) {
    lapse_symbol *symbols = calloc(count, sizeof *symbols);
    bool is_whole = symbols != NULL;
    for (uint32_t i = 0; is_whole && i < count; i++) {
        symbols[i] = (lapse_symbol){.function = keep_function(all, &records[i], location->module),
                                    .line = records[i].line,
                                    .file = keep_string(all, records[i].file),
                                    .inlined_into = i + 1 < count ? &symbols[i + 1] : NULL};
        is_whole = symbols[i].function && symbols[i].file;
    }
    free(is_whole ? (void *)location->symbol : symbols);
    if (is_whole)
        location->symbol = symbols;
    return is_whole;
}

lp_offset_name lp_name_by_offset(const char *module, uint64_t address) {
    lp_offset_name name;
    (void)snprintf(name.text, sizeof name.text, "%.255s%s0x%" PRIx64, module, *module ? "+" : "",
                   address);
    return name;
}

static bool is_offset_name(const lapse_trace *trace, lapse_id module_id, const char *name) {
    const lapse_definition *module = lp_catalog_get(&trace->catalog, module_id);
    if (!module || !name)
        return false;
    lp_offset_name first = lp_name_by_offset(module->name, 0);
    return strncmp(name, first.text, strlen(first.text) - 1) == 0;
}

bool lp_store_set_symbols(lapse_trace *trace, lapse_location_id id, const lp_symbol_list *list) {
    lp_trace_stacks *all = &trace->stacks;
    if (id - 1 >= all->places.count)
        return true;
    lapse_location *location = &all->locations[id - 1];
    location->flags |= LAPSE_LOCATION_WAS_LOOKED_UP;
    if (list->count == 0 || (location->symbol->line && !list->symbols[0].line))
        return true;
    bool is_stripped = is_offset_name(trace, location->module, list->symbols[0].function);
    if (is_stripped && (location->flags & LAPSE_LOCATION_IS_RESOLVED))
        return true;
    if (!set_symbols(all, location, list->symbols, list->count))
        return false;
    location->flags &= ~LAPSE_LOCATION_IS_STRIPPED;
    location->flags |= is_stripped ? LAPSE_LOCATION_IS_STRIPPED : LAPSE_LOCATION_IS_RESOLVED;
    lp_count_stacks(trace);
    return true;
}

void lp_store_warn_of_symbols(lapse_trace *trace, const char *text) {
    lapse_warning *warning = lp_warnings_entry(&trace->warnings, LP_NO_SYMBOLS_WARNING, text);
    if (warning)
        warning->count = 1;
}

void lp_count_stacks(lapse_trace *trace) {
    lapse_trace_info *infos[] = {&trace->info, &trace->info_if_damaged};
    for (size_t i = 0; i < 2; i++) {
        infos[i]->last_stack = (uint32_t)trace->stacks.stacks.count;
        infos[i]->last_location = (uint32_t)trace->stacks.places.count;
        infos[i]->last_function = (uint32_t)trace->stacks.functions.count;
    }
}

lapse_location_id lp_add_location(lapse_trace *trace, lp_location_record place) {
    lp_trace_stacks *all = &trace->stacks;
    if (lp_records_find(&all->places, &place))
        return lp_records_number(&all->places, &place);
    lapse_location location = {.address = place.address, .module = (lapse_id)place.module};
    const lapse_definition *module = lp_catalog_get(&trace->catalog, location.module);
    lp_offset_name name = lp_name_by_offset(module ? module->name : "", place.address);
    lp_symbol_record unnamed = {.function = name.text, .function_file = "", .file = ""};
    if (!module && place.address == LP_CUT_ADDRESS) {
        location.flags = LAPSE_LOCATION_IS_CUT;
        unnamed.function = "(stack cut short)";
    } else if (!module && !place.address) {
        unnamed.function = "(unknown)";
    }
    lapse_location_id id = 0;
    if (LP_RESERVE(all->locations, all->locations_capacity, all->places.count + 1) &&
        set_symbols(all, &location, &unnamed, 1))
        id = lp_records_number(&all->places, &place);
    if (id)
        all->locations[id - 1] = location;
    else
        free((void *)location.symbol);
    return id;
}

lapse_stack_id lp_add_stack(lp_trace_stacks *all, lapse_stack stack) {
    if (stack.caller && all->callers[stack.caller - 1] == LAPSE_MAX_STACK_DEPTH - 1)
        stack.caller = 0;
    if (!stack.location || !LP_RESERVE(all->callers, all->callers_capacity, all->stacks.count + 1))
        return 0;
    lapse_stack_id id = lp_records_number(&all->stacks, &stack);
    if (id)
        all->callers[id - 1] = stack.caller ? (uint8_t)(all->callers[stack.caller - 1] + 1) : 0;
    return id;
}

void lp_trace_stacks_init(lp_trace_stacks *stacks) {
    *stacks = (lp_trace_stacks){.stacks = LP_RECORDS_OF(lapse_stack, lapse_stack),
                                .places = LP_RECORDS_OF(lp_location_record, lp_location_record),
                                .functions = LP_RECORDS_OF(lapse_function, lapse_function)};
}

void lp_trace_stacks_free(lp_trace_stacks *stacks) {
    for (size_t i = 0; i < stacks->places.count; i++)
        free((void *)stacks->locations[i].symbol);
    lp_text_pool_free(stacks->strings);
    lp_records_free(&stacks->stacks);
    lp_records_free(&stacks->places);
    lp_records_free(&stacks->functions);
    free(stacks->callers);
    free(stacks->locations);
}

const lapse_stack *lapse_trace_stack(const lapse_trace *trace, lapse_stack_id id) {
    const lp_records *stacks = &trace->stacks.stacks;
    return id - 1 < stacks->count ? (const lapse_stack *)stacks->all + (id - 1) : NULL;
}

const lapse_location *lapse_trace_location(const lapse_trace *trace, lapse_location_id id) {
    return id - 1 < trace->stacks.places.count ? &trace->stacks.locations[id - 1] : NULL;
}

const lapse_function *lapse_trace_function(const lapse_trace *trace, lapse_function_id id) {
    const lp_records *functions = &trace->stacks.functions;
    return id - 1 < functions->count ? (const lapse_function *)functions->all + (id - 1) : NULL;
}
