/* The encoder's locations, stacks and symbols, and which of them it has yet to write.
 *
 * Locations are bounded by the size of the code, but there is no end to stacks. So those come in
 * generations: when one is full, the next starts empty and numbers on. The one before is kept, only
 * to be said again to an output that starts late with data from the past, as a snapshot does. */
#ifndef LAPSE_FORMAT_STACK_TABLE_H
#define LAPSE_FORMAT_STACK_TABLE_H

#include "../base/map.h"
#include "encoder.h"
#include "sections.h"

#define LP_STACKS_PER_GENERATION (1u << 20)
#define LP_MAX_LOCATIONS (1u << 20)

/* How far an output has been told. */
typedef struct lp_stack_progress {
    lapse_location_id locations;
    lapse_stack_id stacks;
    size_t symbol_bytes;
} lp_stack_progress;

typedef struct lp_stack_table {
    lp_records locations, stacks;
    lapse_stack_id stacks_before; /* in earlier generations */
    lapse_stack *older;           /* the last of those */
    size_t older_count;
    /* The last stack at each depth, and its id, which spares the search for outer frames. */
    lapse_stack last[LAPSE_MAX_STACK_DEPTH];
    lapse_stack_id last_ids[LAPSE_MAX_STACK_DEPTH];
    lp_buffer symbols;
    lp_map has_symbols; /* by location */
} lp_stack_table;

/* For a zeroed struct. */
void lp_stack_table_init(lp_stack_table *table);

/* As their namesakes in encoder.h. */
lapse_location_id lp_stack_table_location(lp_stack_table *table, lapse_id module, uint64_t address);
lapse_stack_id lp_stack_table_stack(lp_stack_table *table, const lapse_location_id *locations,
                                    size_t count);
void lp_stack_table_symbols(lp_stack_table *table, lapse_location_id location,
                            const lp_symbol_list *list);

/* Whether the generation has no room for another stack. */
bool lp_stack_table_is_full(const lp_stack_table *table);
void lp_stack_table_start_generation(lp_stack_table *table);

/* Adds to the block in `packer` as much as fits of what comes after `*progress`, and moves that on.
 */
void lp_stack_table_pack(const lp_stack_table *table, lp_stack_progress *progress,
                         lp_packer *packer);
bool lp_stack_table_has_more(const lp_stack_table *table, const lp_stack_progress *progress);

void lp_stack_table_free(lp_stack_table *table);

#endif
