#include "query/table.h"

/* clang-format off */
static const char *const steps[] = {"begin", "step", "end"};
LP_GETTER(step_of, lapse_event, lp_string_cell(steps[row->type - LAPSE_EVENT_FLOW_BEGIN]))

const lp_table lp_flows_tables[] = {
    {"flow_events", "a begin, step or end", LP_COLUMNS(
        {"flow", LP_AS_INTEGER, LP_EVENT(number), "its number, which is unique while it lasts"},
        LP_EVENT_TIME("time_ns"),
        {"kind", LP_AS_TEXT, LP_GOT_BY(step_of), "begin, step or end"},
        LP_WHERE_COLUMNS(lapse_event), LP_ZONE_ID_COLUMN(lapse_event)),
     LP_EVENT_ROWS(FLOW_BEGIN, FLOW_END)},
    {0}};
/* clang-format on */
