/* The tables that belong to no kind of event, and the list of all tables. */
#include "query/kind.h"
#include "query/overview.h"
#include "query/table.h"
#include "store/calls.h"
#include "text/words.h"

#include <string.h>

#define USUAL_STACK_DEPTH 16

typedef struct call_row {
    lp_call call;
    lapse_stack_id stack;
} call_row;

static void open_calls(lp_rows *rows) {
    lp_open_id_rows(rows);
    *(call_row *)rows->context.data = (call_row){0};
}

static const void *next_call(lp_rows *rows) {
    const lapse_trace *trace = rows->context.trace;
    call_row *row = rows->context.data;
    int64_t last = LP_MIN(rows->filter.to, lapse_trace_get_info(trace)->last_stack);
    if (row->call.symbol)
        row->call = lp_outer_call(trace, row->call);
    while (!row->call.symbol && (int64_t)rows->position < last) {
        row->stack = (lapse_stack_id)++rows->position;
        row->call = lp_innermost_call(trace, row->stack);
    }
    return row->call.symbol ? row : NULL;
}

static uint64_t count_calls(const lapse_trace *trace) {
    return USUAL_STACK_DEPTH * (uint64_t)lapse_trace_get_info(trace)->last_stack;
}

static void open_warnings(lp_rows *rows) {
    *(lp_warnings *)rows->context.data = (lp_warnings){0};
    rows->failed = !lp_collect_warnings(rows->context.trace, rows->context.data);
}

static const void *next_warning(lp_rows *rows) {
    const lp_warnings *all = rows->context.data;
    return rows->position < all->count ? &all->warnings[rows->position++] : NULL;
}

static void close_warnings(lp_rows *rows) {
    lp_warnings_free(rows->context.data);
}

typedef struct schema_row {
    const char *table;
    const lp_column *column;
} schema_row;

static const void *next_column(lp_rows *rows) {
    schema_row *row = rows->context.data;
    if (rows->position > 0 && (++row->column)->type)
        return row;
    const lp_table *table = lp_table_at(rows->position++);
    if (table)
        *row = (schema_row){table->name, table->columns};
    return table ? row : NULL;
}

/* clang-format off */
static const char *const units[] = {
    [LP_AS_DURATION] = "ns", [LP_AS_TIME] = "ns since the start", [LP_AS_BYTES] = "bytes"};

LP_GETTER(rank_of, lapse_definition, lp_int_cell_if(row->flags & LAPSE_PROCESS_HAS_RANK, row->line))
LP_GETTER(track_kind, lapse_definition, lp_string_cell(lp_track_kind_word(row)))
LP_GETTER(is_main, lapse_definition, lp_int_cell((row->flags & LAPSE_THREAD_IS_MAIN) != 0))
LP_GETTER(zone_count, lapse_definition,
          lp_int_cell((int64_t)lapse_trace_count_zones(context->trace, row->id)))
LP_GETTER(column_name, schema_row, lp_string_cell(row->column->name))
LP_GETTER(column_type, schema_row, lp_string_cell(lp_column_type_name(row->column)))
LP_GETTER(column_unit, schema_row, lp_string_cell(LP_WORD_AT(units, row->column->type)))
LP_GETTER(column_meaning, schema_row, lp_string_cell(row->column->meaning))

static const lp_table own_tables[] = {
    {"stacks", "a call in a stack, inlined or not", LP_COLUMNS(
        {"id", LP_AS_INTEGER, LP_FIELD(call_row, stack), "the stack's id in this trace", LP_BOUNDS},
        {"depth", LP_AS_INTEGER, LP_FIELD(call_row, call.index), "0 for the innermost call"},
        LP_CALL_COLUMNS),
     LP_ABOUT_STACKS, sizeof(call_row), open_calls, next_call, .count = count_calls,
     .is_in_memory = true},
    {"modules", "an executable or a library", LP_COLUMNS(
        LP_DEFINITION_ID,
        {"file", LP_AS_TEXT, LP_DEFINITION(file), "its path", LP_OR_NULL},
        {"build_id", LP_AS_TEXT, LP_DEFINITION(detail), "in hexadecimal", LP_OR_NULL}),
     LP_DEFINITION_ROWS(MODULE, MODULE)},
    {"processes", "a process", LP_COLUMNS(
        LP_DEFINITION_ID, LP_DEFINITION_NAME,
        {"pid", LP_AS_INTEGER, LP_DEFINITION(number), "its id in the OS"},
        {"executable", LP_AS_TEXT, LP_DEFINITION(file), "the program's path", LP_OR_NULL},
        {"rank", LP_AS_INTEGER, LP_GOT_BY(rank_of), "its rank in a job"}),
     LP_DEFINITION_ROWS(PROCESS, PROCESS)},
    {"properties", "a fact about a process, such as its host", LP_COLUMNS(
        LP_DEFINITION_NAME,
        {"value", LP_AS_TEXT, LP_DEFINITION(detail), "the fact", LP_OR_NULL},
        LP_DEFINITION_PROCESS),
     LP_DEFINITION_ROWS(PROPERTY, PROPERTY)},
    {"threads", "a thread, fiber, GPU queue or lane", LP_COLUMNS(
        LP_DEFINITION_ID,
        {"name", LP_AS_THREAD, LP_DEFINITION(id), "for a lane, that of the thread beside it"},
        {"kind", LP_AS_TEXT, LP_GOT_BY(track_kind), "thread, fiber, queue or lane"},
        {"number", LP_AS_INTEGER, LP_DEFINITION(number), "the id in the OS, or the lane's place"},
        {"group_number", LP_AS_INTEGER, LP_DEFINITION(line), "the group that it is shown in"},
        {"main", LP_AS_BOOL, LP_GOT_BY(is_main), "whether it is its process's main thread"},
        {"zones", LP_AS_COUNT, LP_GOT_BY(zone_count), "how many it has"},
        {"parent_id", LP_AS_INTEGER, LP_DEFINITION(parent), "its process, or a lane's thread",
         LP_OR_NULL},
        LP_DEFINITION_PROCESS),
     LP_DEFINITION_ROWS(THREAD, LANE)},
    {"warnings", "a warning as in `lapse info`, but damage only as far as it has been seen",
     LP_COLUMNS(
        {"kind", LP_AS_TEXT, LP_FIELD(lapse_warning, kind), "a stable name, such as misnested"},
        {"count", LP_AS_COUNT, LP_FIELD(lapse_warning, count), "how often it happened"},
        {"text", LP_AS_TEXT, LP_FIELD(lapse_warning, text), "what happened", LP_OR_NULL}),
     0, sizeof(lp_warnings), open_warnings, next_warning, close_warnings,
     .count = lp_count_definitions},
    {"schema", "a column of these tables", LP_COLUMNS(
        {"table_name", LP_AS_TEXT, LP_FIELD(schema_row, table), "its table"},
        {"column_name", LP_AS_TEXT, LP_GOT_BY(column_name), "its name"},
        {"type", LP_AS_TEXT, LP_GOT_BY(column_type), "its type, unless that varies", LP_OR_NULL},
        {"unit", LP_AS_TEXT, LP_GOT_BY(column_unit), "of a time, a duration or a size"},
        {"meaning", LP_AS_TEXT, LP_GOT_BY(column_meaning), "what it holds"}),
     0, sizeof(schema_row), .next = next_column, .count = lp_count_definitions},
    {0}};
/* clang-format on */

static const lp_table *take(const lp_table *list, size_t *index) {
    for (; list && list->name; list++)
        if ((*index)-- == 0)
            return list;
    return NULL;
}

const lp_table *lp_table_at(size_t index) {
    const lp_table *found = NULL;
    LP_FOR_EACH_KIND (kind) {
        found = found ? found : take(kind->tables, &index);
    }
    return found ? found : take(own_tables, &index);
}

const lp_table *lp_table_named(const char *name) {
    const lp_table *table;
    for (size_t i = 0; (table = lp_table_at(i)) && strcasecmp(table->name, name) != 0;)
        i++;
    return table;
}
