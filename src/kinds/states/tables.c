#include "query/table.h"

/* clang-format off */
static const char *const states[] = {
    "suspend", "resume", "gap", "attach", "exit", "crash", "stall"};

#define ONLY_IN(event, member) \
    lp_int_cell_if(row->type == LAPSE_EVENT_##event, (int64_t)row->member)
LP_GETTER(state_of, lapse_event, lp_string_cell(states[row->type - LAPSE_EVENT_SUSPEND]))
LP_GETTER(lost_zones, lapse_event, ONLY_IN(GAP, number))
LP_GETTER(lost_events, lapse_event, ONLY_IN(GAP, size))
LP_GETTER(signal_of, lapse_event, ONLY_IN(CRASH, number))
LP_GETTER(fault_of, lapse_event, ONLY_IN(CRASH, size))

const lp_table lp_states_tables[] = {
    {"state_events", "a suspend, resume, gap, attach, exit, crash or stall", LP_COLUMNS(
        LP_EVENT_TIME("time_ns"),
        {"kind", LP_AS_TEXT, LP_GOT_BY(state_of),
         "suspend, resume, gap, attach, exit, crash or stall"},
        {"duration_ns", LP_AS_DURATION, LP_EVENT(duration), "of a gap or a stall, up to time_ns"},
        {"lost_zones", LP_AS_COUNT, LP_GOT_BY(lost_zones), "in a gap"},
        {"lost_events", LP_AS_COUNT, LP_GOT_BY(lost_events), "other events lost in a gap"},
        {"signal", LP_AS_INTEGER, LP_GOT_BY(signal_of), "of a crash"},
        {"address", LP_AS_ADDRESS, LP_GOT_BY(fault_of), "that a crash faulted on"},
        {"text", LP_AS_TEXT, LP_EVENT(text), "the zones open at a crash", LP_OR_NULL},
        LP_WHERE_COLUMNS(lapse_event), LP_STACK_COLUMNS(LP_EVENT(stack)),
        LP_ZONE_ID_COLUMN(lapse_event)),
     LP_EVENT_ROWS(SUSPEND, STALL)},
    {0}};
/* clang-format on */
