#include "query/column.h"

#include "query/names.h"
#include "store/calls.h"

#include <inttypes.h>
#include <stdio.h>

lp_cell lp_scratch_cell(lp_cell_context *context, lp_cell_type type) {
    const char *chars = lp_buffer_chars(&context->scratch);
    return (lp_cell){type, .text = {chars, context->scratch.failed ? 0 : context->scratch.size}};
}

lp_cell lp_format_cell(lp_cell_context *context, lp_cell_type type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lp_put_vformat(&context->scratch, format, arguments);
    va_end(arguments);
    return lp_scratch_cell(context, type);
}

lp_cell lp_read_field(const void *field, size_t form) {
    switch (form) {
    case LP_FIELD_CELL:
        return *(const lp_cell *)field;
    case sizeof(uint8_t):
        return lp_int_cell(*(const uint8_t *)field);
    case sizeof(uint16_t):
        return lp_int_cell(*(const uint16_t *)field);
    case sizeof(uint32_t):
        return lp_int_cell(*(const uint32_t *)field);
    case LP_FIELD_INT32:
        return lp_int_cell(*(const int32_t *)field);
    case LP_FIELD_DOUBLE:
        return lp_real_cell(*(const double *)field);
    case LP_FIELD_STRING:
        return lp_string_cell(*(const char *const *)field);
    case LP_FIELD_TEXT:
        return lp_text_cell(*(const lapse_text *)field);
    default:
        return lp_int_cell(*(const int64_t *)field);
    }
}

static lp_cell thread_of(const lapse_trace *trace, lapse_id track, lp_buffer *scratch) {
    const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, track));
    if (!owner || !lp_is_track(owner))
        return LP_NULL_CELL;
    const char *name = lp_thread_name(trace, owner);
    if (*name)
        return lp_string_cell(name);
    if (owner->kind == LAPSE_DEFINES_THREAD && (owner->flags & LAPSE_THREAD_IS_MAIN))
        return lp_string_cell("main");
    lp_put_format(scratch, "%" PRId64,
                  owner->kind == LAPSE_DEFINES_THREAD ? owner->number : (int64_t)owner->id);
    return lp_text_cell(lp_buffer_text(scratch));
}

static const lapse_definition *definition_of(const lapse_trace *trace, lapse_id id) {
    static const lapse_definition none = {.detail = "", .file = ""};
    const lapse_definition *found = lapse_trace_definition(trace, id);
    return found ? found : &none;
}

static lp_cell os_id_of(const lapse_trace *trace, lapse_id id) {
    const lapse_definition *owner = definition_of(trace, lp_owner_of(trace, id));
    return lp_int_cell_if(
        owner->kind == LAPSE_DEFINES_THREAD || owner->kind == LAPSE_DEFINES_PROCESS, owner->number);
}

static lp_cell look_up(lp_column_type type, lapse_id id, const lapse_trace *trace, lp_buffer *out) {
    switch (type) {
    case LP_AS_NAME:
        return lp_string_cell(id ? lp_name_of(trace, id) : NULL);
    case LP_AS_NAME_AND_PLACE:
        lp_put_name_and_place(out, trace, id);
        return lp_text_cell(lp_buffer_text(out));
    case LP_AS_PLACE:
        lp_put_place(out, trace, id);
        return lp_text_cell(lp_buffer_text(out));
    case LP_AS_SITE:
        lp_put_distinct_name(out, trace, id);
        break;
    case LP_AS_TRACK:
        lp_put_track_name(out, trace, id);
        break;
    case LP_AS_DETAIL:
        return lp_string_cell(definition_of(trace, id)->detail);
    case LP_AS_FILE:
        return lp_string_cell(definition_of(trace, id)->file);
    case LP_AS_THREAD:
        return thread_of(trace, id, out);
    case LP_AS_STACK:
        lp_put_stack(out, trace, id);
        break;
    case LP_AS_LINE:
        return lp_int_cell(definition_of(trace, id)->line);
    case LP_AS_THREAD_ID:
        return lp_int_cell_if(lp_process_of(trace, id) != id, id);
    case LP_AS_PROCESS_ID:
        return lp_int_cell(lp_process_of(trace, id));
    case LP_AS_OS_ID:
        return os_id_of(trace, id);
    case LP_AS_PID:
        return os_id_of(trace, lp_process_of(trace, id));
    default:
        return lp_int_cell_if(id, (int64_t)id - 1);
    }
    return id ? lp_text_cell(lp_buffer_text(out)) : LP_NULL_CELL;
}

const lp_column *lp_column_named(const lp_column *columns, const char *name) {
    for (const lp_column *column = columns; column->type; column++)
        if (column->name && strcmp(column->name, name) == 0)
            return column;
    return NULL;
}

lp_cell lp_column_show(const lp_column *column, lp_cell value, lp_cell_context *context) {
    if (column->type >= LP_AS_NAME && value.type == LP_CELL_INTEGER) {
        context->scratch.size = 0;
        value = look_up(column->type, (lapse_id)value.integer, context->trace, &context->scratch);
    }
    if ((column->flags & LP_OR_NULL) &&
        (value.type == LP_CELL_TEXT ? !value.text.size : !value.integer))
        value.type = LP_CELL_NULL;
    return value;
}

lp_cell lp_column_look_up(const lp_column *column, const void *row, lp_cell_context *context) {
    lp_cell value = lp_column_value(column, row, context);
    if (value.type == LP_CELL_INTEGER && !(column->flags & LP_OR_NULL))
        return look_up(column->type, (lapse_id)value.integer, context->trace, &context->scratch);
    return lp_column_show(column, value, context);
}

lp_label lp_integer_label(lp_column_type type, int64_t value, bool for_people) {
    if (type == LP_AS_BOOL && for_people)
        return value ? (lp_label){"yes"} : (lp_label){"no"};
    if (type == LP_AS_BOOL)
        return value ? (lp_label){"true"} : (lp_label){"false"};
    if (for_people && type == LP_AS_COUNT)
        return lp_count_label((uint64_t)value);
    if (for_people && type == LP_AS_BYTES)
        return lp_bytes_label(value < 0 ? INT64_MAX : value);
    if (for_people && (type == LP_AS_DURATION || type == LP_AS_TIME))
        return type == LP_AS_TIME ? lp_time_label(value) : lp_duration_label(value);
    lp_label label;
    (void)snprintf(label.text, sizeof label.text,
                   type == LP_AS_COUNT || type == LP_AS_BYTES ? "%" PRIu64 : "%" PRId64, value);
    return label;
}

void lp_json_cell(lp_json *json, const char *key, lp_column_type type, lp_cell cell) {
    if (cell.type == LP_CELL_NULL)
        lp_json_null(json, key);
    else if (cell.type == LP_CELL_TEXT)
        lp_json_text(json, key, cell.text);
    else if (cell.type == LP_CELL_REAL)
        lp_json_real(json, key, cell.real);
    else if (type == LP_AS_BOOL)
        lp_json_bool(json, key, cell.integer);
    else if (type == LP_AS_COUNT || type == LP_AS_BYTES)
        lp_json_uint(json, key, (uint64_t)cell.integer);
    else
        lp_json_int(json, key, cell.integer);
}

lp_cell_type lp_column_cell_type(const lp_column *column) {
    if (column->type < LP_AS_INTEGER)
        return column->type == LP_AS_ANY ? LP_CELL_NULL : LP_CELL_REAL;
    return column->type >= LP_AS_TEXT && column->type < LP_AS_LINE ? LP_CELL_TEXT : LP_CELL_INTEGER;
}

const char *lp_column_type_name(const lp_column *column) {
    static const char *const names[] = {"", "INTEGER", "REAL", "TEXT"};
    return names[lp_column_cell_type(column)];
}
