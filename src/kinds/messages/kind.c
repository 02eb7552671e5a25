/* Messages and instants: moments of a track, with a text or a name. */
#include "query/kind.h"
#include "query/table.h"

extern const struct lp_event_indexer lp_messages_rows;
extern const struct lp_command lp_messages_command;
lp_event_mapping lp_messages_export;

extern const lp_table lp_messages_tables[];

const lp_kind lp_messages_kind = {
    .family = LAPSE_FAMILY_MESSAGES,
    .recorded = {LAPSE_EVENT_MESSAGE, LAPSE_EVENT_INSTANT},
    .counts = {{"messages", "Messages", .type = LAPSE_EVENT_MESSAGE},
               {"instants", "Instants", .type = LAPSE_EVENT_INSTANT}},
    .is_headline = true,
    .rows = &lp_messages_rows,
    .command = &lp_messages_command,
    .export_event = lp_messages_export,
    .tables = lp_messages_tables,
};
