/* GPU zones. They are zones like any other, on the tracks of queues, and an event adds what only
 * they have: when they were submitted, and how well their time is known. */
#include "query/kind.h"
#include "query/table.h"

extern const struct lp_dependency_source lp_gpu_dependencies;
extern const lp_table lp_gpu_tables[];

const lp_kind lp_gpu_kind = {
    .family = LAPSE_FAMILY_GPU,
    .counts = {{"gpu_zones", "GPU zones", .type = LAPSE_EVENT_GPU_ZONE}},
    .dependencies = &lp_gpu_dependencies,
    .tables = lp_gpu_tables,
};
