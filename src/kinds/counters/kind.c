/* Counters: page faults and the processor's own events, with the stacks that they fell on. */
#include "query/kind.h"
#include "query/table.h"

extern const struct lp_command lp_counters_command;
extern const lp_table lp_counters_tables[];

const lp_kind lp_counters_kind = {
    .family = LAPSE_FAMILY_COUNTERS,
    .recorded = {LAPSE_EVENT_COUNT},
    .counts = {{"counter_samples", "Counter samples", LAPSE_EVENT_COUNT, "counters", "Counters"}},
    .is_headline = true,
    .warnings = " counters_missing counts_lost ",
    .command = &lp_counters_command,
    .tables = lp_counters_tables,
};
