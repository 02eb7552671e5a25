/* Memory: allocations and frees, in pools. */
#include "query/kind.h"

extern const struct lp_command lp_memory_command;
lp_export_mapping lp_memory_export;

const lp_kind lp_memory_kind = {
    .family = LAPSE_FAMILY_MEMORY,
    .command = &lp_memory_command,
    .export_items = lp_memory_export,
};
