/* Locations, stacks and symbols as blocks of definitions hold them.
 *
 * A stack is a location and the stack of its caller, so all stacks together are a tree, and a new
 * one costs only the frames in which it differs. Symbols refer to a location and take no ids of
 * their own, so whoever has the binaries can add them to somebody else's stream of blocks. */
#ifndef LAPSE_FORMAT_STACK_RECORDS_H
#define LAPSE_FORMAT_STACK_RECORDS_H

#include "../base/bytes.h"

#include "../../include/lapse/model.h"

/* In no module, this address is the outermost location of a stack whose other callers are missing.
 */
#define LP_CUT_ADDRESS ((uint64_t)INT64_MAX)

/* The name and file of a module whose locations were named as they were recorded. */
#define LP_KERNEL_MODULE "[kernel]"

typedef struct lp_location_record {
    uint64_t address;
    uint64_t module; /* a lapse_id, widened so that there is no padding */
} lp_location_record;

/* One of the functions that a location lies in. */
typedef struct lp_symbol_record {
    const char *function;
    const char *function_file; /* where the function is defined */
    const char *file;
    int32_t function_line, line;
} lp_symbol_record;

/* All of a location's, the innermost inlined function first. */
typedef struct lp_symbol_list {
    uint32_t count;
    lp_symbol_record symbols[LAPSE_MAX_INLINE_DEPTH];
} lp_symbol_list;

/* These write a whole section: `count` records, the first of which has the id `first`. */
void lp_put_locations(lp_buffer *section, lapse_location_id first,
                      const lp_location_record *locations, size_t count);
void lp_put_stacks(lp_buffer *section, lapse_stack_id first, const lapse_stack *stacks,
                   size_t count);
/* Null strings are written as empty. */
void lp_put_symbols(lp_buffer *section, lapse_location_id location, const lp_symbol_list *list);

/* These replace `*id` and the record, which start zeroed, with the section's next. False at the
 * end, or if it is malformed, which fails the input. */
bool lp_next_location(lp_input *section, lapse_location_id *id, lp_location_record *location);
bool lp_next_stack(lp_input *section, lapse_stack_id *id, lapse_stack *stack);
/* The strings point into the input. */
bool lp_next_symbols(lp_input *section, lapse_location_id *location, lp_symbol_list *list);

#endif
