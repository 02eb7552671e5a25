/* Waits: what blocked threads waited for, and who ended the wait. */
#include "query/kind.h"
#include "kinds/waits/stats.h"
#include "query/table.h"

extern const struct lp_command lp_waits_command;
extern const struct lp_dependency_source lp_waits_dependencies;
extern const lp_table lp_waits_tables[];

static bool weigh_waits(lapse_trace *trace, uint64_t *weights) {
    lp_wait_cursor *waits = lp_wait_cursor_open(trace, &LP_FILTER_ALL);
    for (const lp_listed_wait *listed; waits && (listed = lp_wait_cursor_next(waits));)
        weights[listed->wait.stack] += (uint64_t)listed->ns;
    return lp_wait_cursor_close(waits);
}

const lp_kind lp_waits_kind = {
    .family = LAPSE_FAMILY_WAITS,
    .recorded = {LAPSE_EVENT_WAIT, LAPSE_EVENT_CONDITION_WAIT, LAPSE_EVENT_CONDITION_NOTIFY},
    .counts = {{"wait_stacks", "Wait stacks", LAPSE_EVENT_WAIT, "waits", "Waits with"}},
    .warnings = " waits_missing ",
    .command = &lp_waits_command,
    .weigh_stacks = weigh_waits,
    .dependencies = &lp_waits_dependencies,
    .tables = lp_waits_tables,
};
