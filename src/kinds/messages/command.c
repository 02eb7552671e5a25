/* lapse messages: what the program said, and its instants, in order of time. */
#include "cli/trace_cells.h"
#include "cli/trace_input.h"
#include "query/names.h"
#include "query/scan.h"
#include "text/words.h"

typedef struct message_lister {
    const lapse_trace *trace;
    const lp_filter *filter;
    const char *contains;
    unsigned least_severity;
    bool instants, shows_stacks;
    size_t column_count;
    uint64_t left;
    lp_table *table;
} message_lister;

static bool list_message(void *context, const lapse_event *event) {
    message_lister *self = context;
    bool is_instant = event->type == LAPSE_EVENT_INSTANT;
    if (event->type != LAPSE_EVENT_MESSAGE && !(is_instant && self->instants))
        return true;
    unsigned severity = is_instant ? LAPSE_INFO : LP_MIN(event->flags, LAPSE_FATAL);
    lapse_text text = event->text;
    if (text.size == 0)
        text = lp_text_of(is_instant ? lp_name_of(self->trace, event->subject) : "");
    if (severity < self->least_severity || !lp_filter_has_track(self->filter, event->track) ||
        (self->contains && !memmem(text.bytes, text.size, self->contains, strlen(self->contains))))
        return true;

    lp_table *table = self->table;
    lp_table_style(table, severity >= LAPSE_WARNING ? LP_STYLE_BAD
                          : severity < LAPSE_INFO   ? LP_STYLE_FAINT
                                                    : LP_STYLE_PLAIN);
    lp_cell_time(table, event->time);
    lp_cell_pid(table, self->trace, event->track);
    lp_cell_track(table, self->trace, event->track);
    lp_cell_string(table, is_instant ? "instant" : lp_severity_words[severity]);
    lp_cell_site(table, self->trace, event->zone_site);
    if (!is_instant && event->number)
        lp_cell_printf(table, "#%06x", (unsigned)(event->number & 0xffffff));
    else
        lp_cell_null(table);
    lp_cell_text(table, text);
    lp_cell_stack(table, self->trace, event->stack, self->column_count, self->shows_stacks);
    return --self->left > 0;
}

static int run_messages(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    message_lister self = {
        .contains = lp_option_text(arguments, "contains"),
        .least_severity = (unsigned)lp_option_choice(arguments, "severity", lp_severity_words, 0),
        .instants = lp_option_given(arguments, "instants"),
        .shows_stacks = lp_option_given(arguments, "stacks") && lp_report_is_for_people(&report),
        .left = lp_option_number(arguments, "limit", 0, 0, UINT64_MAX)};
    if (self.left == 0)
        self.left = UINT64_MAX;
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    const lp_column columns[] = {
        {"time_ns", "time", false},
        {"pid", lp_pid_title(trace), false},
        {"thread", "thread", false},
        {"severity", "severity", false},
        {"zone", "zone", false},
        {"color", NULL, false},
        {"text", "text", false},
        {lp_option_given(arguments, "stacks") ? "stack" : NULL, NULL, false}};
    lp_json_begin_object(&report.json, NULL);
    self.trace = trace;
    self.filter = &filter;
    self.column_count = sizeof columns / sizeof *columns;
    self.table = LP_TABLE_BEGIN(&report, "messages", columns);
    lp_require_memory(
        lp_scan_events(trace, LAPSE_FAMILY_MESSAGES, filter.from, filter.to, list_message, &self));
    if (lp_table_end(self.table) == 0)
        lp_report_line(&report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(trace, 0, LAPSE_EVENT_MESSAGE)
                           ? "No messages match."
                           : "The trace has no messages. A program writes them with "
                             "LAPSE_MESSAGE().");
    return lp_finish_answer(arguments, &report, trace, &filter,
                            lp_option_given(arguments, "stacks") ? LP_ABOUT_STACKS : 0);
}

static const lp_option options[] = {
    {"contains", 'c', "TEXT", "only messages with this text in them"},
    {"severity", 's', "LEVEL",
     "only from this level up: trace, debug, info, warning, error or fatal"},
    {"instants", 0, NULL, "list instant events too"},
    {"stacks", 0, NULL, "add the call stack of each message that has one"},
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"limit", 'l', "N", "only the first N"},
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Warnings and worse", "lapse messages run.lapse --severity warning"},
    {"What the loader said in one frame", "lapse messages run.lapse -t 'loader*' --frames 1207"},
    {0}};

const lp_command lp_messages_command = {
    .name = "messages",
    .summary = "the program's messages, in order of time",
    .usage = "TRACE [OPTION]...",
    .description = "Lists the messages of all threads in order of time, each with its severity and "
                   "the zone that it was written in.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_messages};
