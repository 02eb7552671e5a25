#include "stack_table.h"

#define STACK_TABLE_RECORDS_PER_BLOCK 32768u
#define STACK_TABLE_SYMBOLS_PER_BLOCK (1u << 20) /* in bytes, give or take one location's */

void lp_stack_table_init(lp_stack_table *table) {
    table->locations = LP_RECORDS_OF(lp_location_record, lp_location_record);
    table->stacks = LP_RECORDS_OF(lapse_stack, lapse_stack);
}

lapse_location_id lp_stack_table_location(lp_stack_table *table, lapse_id module,
                                          uint64_t address) {
    lp_location_record location = {address, module};
    if (table->locations.count >= LP_MAX_LOCATIONS &&
        !lp_records_find(&table->locations, &location))
        location.address = 0;
    return lp_records_number(&table->locations, &location);
}

lapse_stack_id lp_stack_table_stack(lp_stack_table *table, const lapse_location_id *locations,
                                    size_t count) {
    lapse_stack stack = {0, 0};
    for (size_t depth = 0, i = LP_MIN(count, LAPSE_MAX_STACK_DEPTH); i-- > 0; depth++) {
        stack.location = locations[i];
        if (table->last[depth].location != stack.location ||
            table->last[depth].caller != stack.caller ||
            table->last_ids[depth] <= table->stacks_before) {
            uint32_t number = stack.location ? lp_records_number(&table->stacks, &stack) : 0;
            if (!number)
                return 0;
            table->last[depth] = stack;
            table->last_ids[depth] = table->stacks_before + number;
        }
        stack.caller = table->last_ids[depth];
    }
    return stack.caller;
}

void lp_stack_table_symbols(lp_stack_table *table, lapse_location_id location,
                            const lp_symbol_list *list) {
    if (location - 1 >= table->locations.count || lp_map_find(&table->has_symbols, location))
        return;
    size_t size = table->symbols.size;
    lp_put_symbols(&table->symbols, location, list);
    if (table->symbols.failed || !lp_map_insert(&table->has_symbols, location)) {
        table->symbols.size = size;
        table->symbols.failed = false;
    }
}

bool lp_stack_table_is_full(const lp_stack_table *table) {
    return table->stacks.count > LP_STACKS_PER_GENERATION - LAPSE_MAX_STACK_DEPTH;
}

void lp_stack_table_start_generation(lp_stack_table *table) {
    lp_free(table->older);
    table->older = (lapse_stack *)lp_records_take(&table->stacks, &table->older_count);
    table->stacks_before += (lapse_stack_id)table->older_count;
}

static void stack_table_pack_locations(const lp_stack_table *table, lapse_location_id *told,
                                       lp_packer *packer) {
    uint32_t count =
        LP_MIN((uint32_t)table->locations.count - *told, STACK_TABLE_RECORDS_PER_BLOCK);
    if (count == 0)
        return;
    lp_put_locations(&packer->column, *told + 1,
                     (const lp_location_record *)table->locations.all + *told, count);
    lp_pack_column(packer, LP_SECTION_LOCATIONS);
    *told += count;
}

static void stack_table_pack_stacks(const lp_stack_table *table, lapse_stack_id *told,
                                    lp_packer *packer) {
    bool is_older = *told < table->stacks_before;
    const lapse_stack *stacks = is_older ? table->older : (const lapse_stack *)table->stacks.all;
    lapse_stack_id before = table->stacks_before - (is_older ? (uint32_t)table->older_count : 0);
    lapse_stack_id last = table->stacks_before + (is_older ? 0 : (uint32_t)table->stacks.count);
    *told = LP_MAX(*told, before);
    uint32_t count = LP_MIN(last - *told, STACK_TABLE_RECORDS_PER_BLOCK);
    if (count == 0)
        return;
    lp_put_stacks(&packer->column, *told + 1, stacks + (*told - before), count);
    lp_pack_column(packer, LP_SECTION_STACKS);
    *told += count;
}

static void stack_table_pack_symbols(const lp_stack_table *table, size_t *told, lp_packer *packer) {
    size_t untold = table->symbols.size - *told;
    if (untold == 0)
        return;
    lp_input rest = lp_input_of(table->symbols.bytes + *told, untold);
    lapse_location_id location;
    lp_symbol_list list;
    while (untold - rest.left < STACK_TABLE_SYMBOLS_PER_BLOCK &&
           lp_next_symbols(&rest, &location, &list)) {
    }
    lp_pack_bytes(packer, LP_SECTION_SYMBOLS, table->symbols.bytes + *told, untold - rest.left);
    *told += untold - rest.left;
}

bool lp_stack_table_has_more(const lp_stack_table *table, const lp_stack_progress *progress) {
    return progress->locations < table->locations.count ||
           progress->stacks < table->stacks_before + table->stacks.count ||
           progress->symbol_bytes < table->symbols.size;
}

void lp_stack_table_pack(const lp_stack_table *table, lp_stack_progress *progress,
                         lp_packer *packer) {
    stack_table_pack_locations(table, &progress->locations, packer);
    if (progress->locations < table->locations.count)
        return;
    stack_table_pack_stacks(table, &progress->stacks, packer);
    stack_table_pack_symbols(table, &progress->symbol_bytes, packer);
}

void lp_stack_table_free(lp_stack_table *table) {
    lp_records_free(&table->locations);
    lp_records_free(&table->stacks);
    lp_free(table->older);
    lp_buffer_free(&table->symbols);
    lp_map_free(&table->has_symbols);
}
