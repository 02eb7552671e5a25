#include "query/table.h"
#include "text/values.h"
#include "text/words.h"

#include <math.h>

static lp_cell value_of(const void *event, lp_cell_context *context) {
    int64_t integer;
    double real;
    if (lp_value_integer(event, &integer))
        return lp_int_cell(integer);
    if (lp_value_number(event, &real))
        return isnan(real) ? LP_NULL_CELL : lp_real_cell(real);
    lp_value_format(&context->scratch, event);
    return lp_text_cell(lp_buffer_text(&context->scratch));
}

/* clang-format off */
LP_GETTER(type_of, lapse_event, lp_string_cell(lp_value_type_name(row->flags)))
LP_GETTER(format_of, lapse_definition, lp_string_cell(lp_plot_format_word(row->number)))
LP_GETTER(is_stepped, lapse_definition, lp_int_cell((row->flags & LAPSE_PLOT_STEP) != 0))
LP_GETTER(is_filled, lapse_definition, lp_int_cell((row->flags & LAPSE_PLOT_FILL) != 0))

const lp_table lp_plots_tables[] = {
    {"plot_points", "a point or a typed value", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_EVENT(subject), "the plot's name", LP_CHOOSES_NAME},
        LP_EVENT_TIME("time_ns"),
        {"value", LP_AS_ANY, LP_GOT_BY(value_of),
         "a number, a string or a JSON array; NULL for NaN"},
        {"type", LP_AS_TEXT, LP_GOT_BY(type_of), "the value's type in the program", LP_OR_NULL},
        {"plot_id", LP_AS_INTEGER, LP_EVENT(subject), "joins plots.id"},
        LP_WHERE_COLUMNS(lapse_event), LP_ZONE_ID_COLUMN(lapse_event)),
     LP_ABOUT(PLOTS), LP_EVENT_ROWS(VALUE, VALUE)},
    {"plots", "a plot or series of values", LP_COLUMNS(
        LP_DEFINITION_ID, LP_DEFINITION_NAME,
        {"format", LP_AS_TEXT, LP_GOT_BY(format_of), "how its numbers are shown"},
        {"color", LP_AS_INTEGER, LP_DEFINITION(color), "0xRRGGBB", LP_OR_NULL},
        {"step", LP_AS_BOOL, LP_GOT_BY(is_stepped), "whether it is drawn in steps"},
        {"fill", LP_AS_BOOL, LP_GOT_BY(is_filled), "whether it is drawn filled"},
        LP_DEFINITION_PROCESS),
     LP_DEFINITION_ROWS(PLOT, PLOT)},
    {0}};
/* clang-format on */
