#include "query/sql/cells.h"

#include "query/names.h"
#include "query/sql/cell_values.h"
#include "text/values.h"

#include <inttypes.h>
#include <math.h>

static lp_query_value name_of(const lapse_trace *trace, lapse_id id) {
    return id ? text(lp_text_of(lp_name_of(trace, id))) : null;
}

static lp_query_value thread_of(const lapse_trace *trace, lapse_id track, lp_buffer *scratch) {
    const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, track));
    if (!owner || !lp_is_track(owner))
        return null;
    if (*owner->name)
        return text(lp_text_of(owner->name));
    if (owner->kind == LAPSE_DEFINES_THREAD && (owner->flags & LAPSE_THREAD_IS_MAIN))
        return text(lp_text_of("main"));
    lp_put_format(scratch, "%" PRId64,
                  owner->kind == LAPSE_DEFINES_THREAD ? owner->number : (int64_t)owner->id);
    return text(lp_buffer_text(scratch));
}

static lp_query_value plot_value(const lapse_event *event, lp_buffer *scratch) {
    lp_query_value value = {.type = LP_QUERY_REAL};
    if (lp_value_integer(event, &value.integer))
        return integer(value.integer);
    if (lp_value_number(event, &value.real))
        return isnan(value.real) ? null : value;
    lp_value_format(scratch, event);
    return text(lp_buffer_text(scratch));
}

static lp_query_value of_subject(const lapse_trace *trace, const lp_sql_row *row,
                                 lp_sql_field field) {
    const lapse_definition *subject = lapse_trace_definition(trace, row->subject);
    if (field == LP_SQL_COLOR && row->color)
        return integer(row->color);
    if (!subject)
        return null;
    switch (field) {
    case LP_SQL_DETAIL:
        return string_if_any(subject->detail);
    case LP_SQL_FILE:
        return string_if_any(subject->file);
    case LP_SQL_LINE:
        return integer_if(subject->kind == LAPSE_DEFINES_PROCESS
                              ? subject->flags & LAPSE_PROCESS_HAS_RANK
                              : subject->line || lp_is_track(subject),
                          subject->line);
    case LP_SQL_COLOR:
        return integer_if(subject->color, subject->color);
    default:
        return integer_if(subject->parent, subject->parent);
    }
}

lp_query_value lp_sql_cell(const lapse_trace *trace, const lp_sql_row *row,
                           const lp_sql_column *column, lp_buffer *scratch) {
    scratch->size = 0;
    switch (column->field) {
    case LP_SQL_NAME:
        return row->run_time_name.size ? text(row->run_time_name) : name_of(trace, row->subject);
    case LP_SQL_SUBJECT_NAME:
        return name_of(trace, row->subject);
    case LP_SQL_SUBJECT_ID:
        return integer(row->subject);
    case LP_SQL_DETAIL:
    case LP_SQL_FILE:
    case LP_SQL_LINE:
    case LP_SQL_COLOR:
    case LP_SQL_PARENT_ID:
        return of_subject(trace, row, column->field);
    case LP_SQL_THREAD:
        return thread_of(trace, row->track, scratch);
    case LP_SQL_THREAD_ID:
        return integer_if(lp_process_of(trace, row->track) != row->track, row->track);
    case LP_SQL_PROCESS_ID:
        return integer(lp_process_of(trace, row->track));
    case LP_SQL_ZONE:
        return name_of(trace, row->zone_site);
    case LP_SQL_ZONE_SITE_ID:
        return integer_if(row->zone_site, row->zone_site);
    case LP_SQL_START:
        return integer(row->start);
    case LP_SQL_END:
        return integer(row->end);
    case LP_SQL_DURATION:
        return integer(row->end - row->start);
    case LP_SQL_TEXT:
        return row->text.size ? text(row->text) : null;
    case LP_SQL_NUMBER:
        return integer((int64_t)row->number);
    case LP_SQL_SIZE:
        return integer((int64_t)row->size);
    case LP_SQL_DEPTH:
        return integer(row->depth);
    case LP_SQL_WORD:
        return string_if_any(row->word);
    case LP_SQL_FLAG:
        return integer((row->flags & column->flag) != 0);
    case LP_SQL_OTHER_THREAD:
        return thread_of(trace, row->other_track, scratch);
    case LP_SQL_OTHER_ZONE:
        return name_of(trace, row->other_site);
    case LP_SQL_SELF:
        return integer(lp_self_ns(row->from.zone));
    case LP_SQL_DISCARDED_CHILDREN:
        return integer(row->from.zone->discarded_ns);
    case LP_SQL_ZONE_VALUE:
        return row->from.zone->notes && row->from.zone->notes->has_value
                   ? integer(row->from.zone->notes->value)
                   : null;
    case LP_SQL_PLOT_VALUE:
        return plot_value(row->from.event, scratch);
    case LP_SQL_GAP_ZONES:
        return integer_if(row->from.event->type == LAPSE_EVENT_GAP, (int64_t)row->number);
    case LP_SQL_GAP_EVENTS:
        return integer_if(row->from.event->type == LAPSE_EVENT_GAP, (int64_t)row->size);
    case LP_SQL_CRASH_SIGNAL:
        return integer_if(row->from.event->type == LAPSE_EVENT_CRASH, (int64_t)row->number);
    case LP_SQL_CRASH_ADDRESS:
        return integer_if(row->from.event->type == LAPSE_EVENT_CRASH, (int64_t)row->size);
    case LP_SQL_OBTAINED:
        return integer(row->from.hold->obtain);
    case LP_SQL_WAIT:
        return integer(row->from.hold->obtain - row->start);
    case LP_SQL_HOLD:
        return integer(row->end - row->from.hold->obtain);
    case LP_SQL_MARK:
        if (!row->from.hold->marked_site)
            return null;
        lp_put_name_and_place(scratch, trace, row->from.hold->marked_site);
        return text(lp_buffer_text(scratch));
    case LP_SQL_FREED:
        return integer_if(row->from.allocation->fate == LP_FREED, row->from.allocation->freed_time);
    case LP_SQL_ZONE_COUNT:
        return integer((int64_t)lapse_trace_count_zones(trace, row->track));
    default:
        return lp_sql_sampling_cell(trace, row, column->field, scratch);
    }
}
