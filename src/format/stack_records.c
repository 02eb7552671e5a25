#include "stack_records.h"

#include "../base/cut_text.h"

void lp_put_locations(lp_buffer *section, lapse_location_id first,
                      const lp_location_record *locations, size_t count) {
    lp_put_varint(section, first);
    for (size_t i = 0; i < count; i++) {
        lp_put_varint(section, locations[i].module);
        lp_put_signed(section,
                      (int64_t)(locations[i].address - (i ? locations[i - 1].address : 0)));
    }
}

void lp_put_stacks(lp_buffer *section, lapse_stack_id first, const lapse_stack *stacks,
                   size_t count) {
    lp_put_varint(section, first);
    for (size_t i = 0; i < count; i++) {
        lp_put_varint(section, stacks[i].caller ? first + i - stacks[i].caller : 0);
        lp_put_varint(section, stacks[i].location);
    }
}

void lp_put_symbols(lp_buffer *section, lapse_location_id location, const lp_symbol_list *list) {
    lp_put_varint(section, location);
    lp_put_varint(section, list->count);
    for (const lp_symbol_record *symbol = list->symbols; symbol < list->symbols + list->count;
         symbol++) {
        lp_put_c_string(section, symbol->function);
        lp_put_c_string(section, symbol->function_file);
        lp_put_signed(section, symbol->function_line);
        lp_put_c_string(section, symbol->file);
        lp_put_signed(section, symbol->line);
    }
}

static bool stack_records_next_id(lp_input *section, uint32_t *id) {
    if (!section->left)
        return false;
    *id = *id ? *id + 1 : lp_get_u32(section);
    if (*id == 0)
        lp_input_fail(section);
    return !section->failed;
}

bool lp_next_location(lp_input *section, lapse_location_id *id, lp_location_record *location) {
    if (!stack_records_next_id(section, id))
        return false;
    location->module = lp_get_u32(section);
    location->address += (uint64_t)lp_get_signed(section);
    return !section->failed;
}

bool lp_next_stack(lp_input *section, lapse_stack_id *id, lapse_stack *stack) {
    if (!stack_records_next_id(section, id))
        return false;
    uint32_t back = (uint32_t)lp_get_at_most(section, *id - 1);
    stack->caller = back ? *id - back : 0;
    stack->location = lp_get_u32(section);
    return !section->failed;
}

bool lp_next_symbols(lp_input *section, lapse_location_id *location, lp_symbol_list *list) {
    if (!section->left)
        return false;
    *location = lp_get_u32(section);
    list->count = (uint32_t)lp_get_at_most(section, LAPSE_MAX_INLINE_DEPTH);
    for (lp_symbol_record *symbol = list->symbols; symbol < list->symbols + list->count; symbol++) {
        symbol->function = lp_get_c_string(section);
        symbol->function_file = lp_get_c_string(section);
        symbol->function_line = (int32_t)lp_get_signed(section);
        symbol->file = lp_get_c_string(section);
        symbol->line = (int32_t)lp_get_signed(section);
    }
    return !section->failed;
}
