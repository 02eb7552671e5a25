/* A trace's stacks, locations and functions, each once however many files and processes have it.
 *
 * They are taken from the blocks of definitions and stay in memory: about 25 bytes a stack, and 150
 * a location. Whatever a file says, a caller's id is lower than its stack's, the depth is within
 * the limit, and every location has a symbol. */
#ifndef LAPSE_STORE_STACKS_H
#define LAPSE_STORE_STACKS_H

#include "format/id_map.h"
#include "format/record_set.h"

#include <lapse/model.h>

typedef struct lp_trace_stacks {
    lp_record_set stacks; /* of lapse_stack */
    uint8_t *callers;     /* by stack: how many it has above it */
    size_t callers_capacity;
    lp_record_set places;      /* of lp_location_record */
    lapse_location *locations; /* one for each of those; its symbols are one allocation */
    size_t locations_capacity;
    lp_record_set functions; /* of lapse_function */
    lp_map strings;          /* hash to a string from malloc; a collision moves on to the next */
} lp_trace_stacks;

/* From a file's ids to the trace's. */
typedef struct lp_file_stacks {
    lp_id_map stacks, locations;
} lp_file_stacks;

struct lp_workspace;
struct lp_trace_file;

/* For an intact block of definitions whose own records have been taken. False if it is malformed.
 */
bool lp_take_stacks(struct lp_workspace *work, struct lp_trace_file *file, const uint8_t *block);
void lp_trace_stacks_free(lp_trace_stacks *stacks);

#endif
