#include "query/table.h"
#include "text/words.h"

/* clang-format off */
LP_GETTER(severity_of, lapse_event, lp_string_cell(LP_WORD_AT(lp_severity_words, row->flags)))
LP_GETTER(color_of, lapse_event, lp_int_cell((uint32_t)row->number))
LP_GETTER(name_of, lapse_event,
          row->text.size ? lp_text_cell(row->text) : lp_int_cell(row->subject))

const lp_table lp_messages_tables[] = {
    {"messages", "a message", LP_COLUMNS(
        LP_EVENT_TIME("time_ns"),
        {"text", LP_AS_TEXT, LP_EVENT(text), "what it says", LP_OR_NULL},
        {"severity", LP_AS_TEXT, LP_GOT_BY(severity_of),
         "trace, debug, info, warning, error or fatal"},
        {"color", LP_AS_INTEGER, LP_GOT_BY(color_of), "0xRRGGBB", LP_OR_NULL},
        LP_WHERE_COLUMNS(lapse_event), LP_STACK_COLUMNS(LP_EVENT(stack)),
        LP_ZONE_ID_COLUMN(lapse_event)),
     LP_EVENT_ROWS(MESSAGE, MESSAGE)},
    {"instants", "an instant event", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_GOT_BY(name_of), "the run-time name, or else the site's",
         LP_CHOOSES_NAME},
        LP_EVENT_TIME("time_ns"),
        {"site_name", LP_AS_NAME, LP_EVENT(subject), "the name in the source", LP_CHOOSES_NAME},
        {"site_id", LP_AS_INTEGER, LP_EVENT(subject), "joins sites.id"},
        LP_WHERE_COLUMNS(lapse_event), LP_ZONE_ID_COLUMN(lapse_event)),
     LP_EVENT_ROWS(INSTANT, INSTANT)},
    {0}};
/* clang-format on */
