/* A trace's stacks, locations and functions, each once however many files and processes have it.
 *
 * They are taken from the blocks of definitions and stay in memory: about 25 bytes a stack, and 150
 * a location. Whatever a file says, a caller's id is lower than its stack's, the depth is within
 * the limit, and every location has a symbol. */
#ifndef LAPSE_STORE_STACKS_H
#define LAPSE_STORE_STACKS_H

#include "common/containers.h"
#include "format/id_map.h"
#include "format/stack_records.h"

#include <lapse/reader.h>

typedef struct lp_trace_stacks {
    lp_records stacks; /* of lapse_stack */
    uint8_t *callers;  /* by stack: how many it has above it */
    size_t callers_capacity;
    lp_records places;         /* of lp_location_record */
    lapse_location *locations; /* one for each of those; its symbols are one allocation */
    size_t locations_capacity;
    lp_records functions; /* of lapse_function */
    lp_text_pool *strings;
} lp_trace_stacks;

/* From a file's ids to the trace's. */
typedef struct lp_file_stacks {
    lp_id_map stacks, locations;
} lp_file_stacks;

/* Such as "libz.so.1+0x8f31", for code without a name. `module` may be empty. */
typedef struct lp_offset_name {
    char text[320];
} lp_offset_name;
lp_offset_name lp_name_by_offset(const char *module, uint64_t address);

/* These take the trace's ids, and give that of the equal one if there is one; 0 if memory runs out.
 */
lapse_location_id lp_add_location(lapse_trace *trace, lp_location_record place);
lapse_stack_id lp_add_stack(lp_trace_stacks *all, lapse_stack stack);

void lp_trace_stacks_init(lp_trace_stacks *stacks);
void lp_trace_stacks_free(lp_trace_stacks *stacks);

#endif
