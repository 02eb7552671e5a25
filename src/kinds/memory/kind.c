/* Memory: allocations and frees, in pools. */
#include "query/kind.h"
#include "kinds/memory/memory.h"
#include "query/table.h"

extern const struct lp_event_indexer lp_memory_rows;
extern const struct lp_command lp_memory_command;
lp_export_mapping lp_memory_export;

static bool warn_of_memory_misuse(lapse_trace *trace, lp_warnings *warnings) {
    lp_allocation_cursor *allocations = lp_allocations_open(trace, &LP_FILTER_ALL, warnings);
    while (allocations && lp_allocations_next(allocations))
        continue;
    return lp_allocations_close(allocations);
}

extern const lp_table lp_memory_tables[];

const lp_kind lp_memory_kind = {
    .family = LAPSE_FAMILY_MEMORY,
    .recorded = {LAPSE_EVENT_ALLOCATE, LAPSE_EVENT_FREE, LAPSE_EVENT_FREE_ALL},
    .counts = {{"allocations", "Allocations", .type = LAPSE_EVENT_ALLOCATE}},
    .warn = warn_of_memory_misuse,
    .rows = &lp_memory_rows,
    .command = &lp_memory_command,
    .export_items = lp_memory_export,
    .tables = lp_memory_tables,
};
