#include "query/names.h"
#include "query/sql/cell_values.h"

static lp_query_value core_number(lapse_core_id core) {
    return integer_if(core, (int64_t)core - 1);
}

static lp_query_value of_call(const lapse_trace *trace, lp_call call, lp_sql_field field) {
    if (!call.symbol)
        return null;
    const lapse_location *location = lapse_trace_location(trace, call.place.location);
    const lapse_definition *module = lapse_trace_definition(trace, location->module);
    switch (field) {
    case LP_SQL_CALL_FUNCTION:
        return text(lp_text_of(lp_function_of(trace, call.symbol->function)->name));
    case LP_SQL_CALL_FILE:
        return string_if_any(call.symbol->file);
    case LP_SQL_CALL_LINE:
        return integer_if(call.symbol->line, call.symbol->line);
    case LP_SQL_CALL_INLINED:
        return integer(call.symbol->inlined_into != NULL);
    case LP_SQL_CALL_MODULE:
        return string_if_any(module ? module->file : NULL);
    default:
        return integer_if(!(location->flags & LAPSE_LOCATION_IS_CUT), (int64_t)location->address);
    }
}

static lp_query_value of_zone_run(const lp_sql_row *row, lp_sql_field field, lp_buffer *scratch) {
    lp_zone_schedule run;
    if (!lp_run_meter_measure(row->meter, row->from.zone, &run)) {
        scratch->failed = true;
        return null;
    }
    const lp_run_times *times = &run.times;
    bool is_known = times->running_ns || times->waiting_ns;
    switch (field) {
    case LP_SQL_RUNNING:
        return integer_if(is_known, times->running_ns);
    case LP_SQL_WAITING:
        return integer_if(is_known, times->waiting_ns);
    case LP_SQL_PREEMPTED:
        return integer_if(is_known, times->preempted_ns);
    case LP_SQL_BLOCKED:
        return integer_if(is_known, times->blocked_ns);
    case LP_SQL_MIGRATIONS:
        return integer_if(is_known, times->migrations);
    default:
        return core_number(field == LP_SQL_BEGIN_CORE ? run.begin_core : run.end_core);
    }
}

lp_query_value lp_sql_sampling_cell(const lapse_trace *trace, const lp_sql_row *row,
                                    lp_sql_field field, lp_buffer *scratch) {
    const lp_sched_interval *wait = row->from.interval;
    switch (field) {
    case LP_SQL_STACK_ID:
        return integer_if(row->stack, row->stack);
    case LP_SQL_STACK:
        lp_put_stack(scratch, trace, row->stack);
        return row->stack ? text(lp_buffer_text(scratch)) : null;
    case LP_SQL_FREED_STACK_ID:
        return integer_if(row->from.allocation->freed_stack, row->from.allocation->freed_stack);
    case LP_SQL_SAMPLE_ZONE:
        return string_if_any(lp_name_of(trace, lp_sample_cursor_zone(row->from.samples)));
    case LP_SQL_CORE:
        return core_number(row->core);
    case LP_SQL_SWITCH_IN:
        return integer_if(!wait->is_cut, wait->end);
    case LP_SQL_SWITCH_IN_CORE:
        return core_number(wait->next_core);
    case LP_SQL_NEXT_TID:
        return integer_if(wait->has_next, wait->next_thread);
    case LP_SQL_NEXT_PID:
        return integer_if(wait->has_next && wait->next_process, wait->next_process);
    default:
        return field >= LP_SQL_RUNNING ? of_zone_run(row, field, scratch)
                                       : of_call(trace, row->call, field);
    }
}
