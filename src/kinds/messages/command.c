/* lapse messages: what the program said, and its instants, in order of time. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "query/names.h"
#include "query/scan.h"
#include "text/words.h"

#define WITH_STACKS 1

typedef struct message_lister {
    const lapse_trace *trace;
    const lp_filter *filter;
    const char *contains;
    unsigned least_severity;
    bool instants;
    uint64_t left;
    lp_table_writer *table;
} message_lister;

static unsigned severity_of(const lapse_event *event) {
    return event->type == LAPSE_EVENT_INSTANT ? LAPSE_INFO : LP_MIN(event->flags, LAPSE_FATAL);
}

static lapse_text text_of(const lapse_trace *trace, const lapse_event *event) {
    if (event->text.size)
        return event->text;
    return lp_text_of(event->type == LAPSE_EVENT_INSTANT ? lp_name_of(trace, event->subject) : "");
}

static lp_style style_of(const void *event, const void *data) {
    (void)data;
    unsigned severity = severity_of(event);
    return severity >= LAPSE_WARNING ? LP_STYLE_BAD
           : severity < LAPSE_INFO   ? LP_STYLE_FAINT
                                     : LP_STYLE_PLAIN;
}

/* clang-format off */
#define IS_INSTANT (row->type == LAPSE_EVENT_INSTANT)
LP_GETTER(severity_word, lapse_event,
          lp_string_cell(IS_INSTANT ? "instant" : lp_severity_words[severity_of(row)]))
LP_GETTER(color_text, lapse_event, IS_INSTANT || !row->number ? LP_NULL_CELL
          : lp_format_cell(context, LP_CELL_TEXT, "#%06x", (unsigned)(row->number & 0xffffff)))
LP_GETTER(full_text, lapse_event, lp_text_cell(text_of(context->trace, row)))
static const lp_column columns[] = {
    {"time_ns", LP_AS_TIME, LP_FIELD(lapse_event, time), "when it was written", .title = "time"},
    LP_PID_COLUMN(LP_FIELD(lapse_event, track)),
    {"thread", LP_AS_TRACK, LP_FIELD(lapse_event, track), "the one that wrote it",
     .title = "thread"},
    {"severity", LP_AS_TEXT, LP_GOT_BY(severity_word), "from `trace` to `fatal`, or `instant`",
     .title = "severity"},
    {"zone", LP_AS_SITE, LP_FIELD(lapse_event, zone_site), "the one around it", .title = "zone"},
    {"color", LP_AS_TEXT, LP_GOT_BY(color_text), "`#rrggbb`, or null"},
    {"text", LP_AS_TEXT, LP_GOT_BY(full_text), "what it says, or an instant's name",
     .title = "text"},
    {"stack", LP_AS_STACK, LP_FIELD(lapse_event, stack), "the calls that wrote it",
     .when = WITH_STACKS},
    {0}};
/* clang-format on */

static bool list_message(void *context, const lapse_event *event) {
    message_lister *self = context;
    if (event->type != LAPSE_EVENT_MESSAGE &&
        !(event->type == LAPSE_EVENT_INSTANT && self->instants))
        return true;
    lapse_text text = text_of(self->trace, event);
    if (severity_of(event) < self->least_severity ||
        !lp_filter_has_track(self->filter, event->track) ||
        (self->contains && !memmem(text.bytes, text.size, self->contains, strlen(self->contains))))
        return true;
    lp_table_row(self->table, event);
    return --self->left > 0;
}

static int run_messages(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    message_lister self = {
        .contains = lp_option_text(arguments, "contains"),
        .least_severity = (unsigned)lp_option_choice(arguments, "severity", lp_severity_words, 0),
        .instants = lp_option_given(arguments, "instants"),
        .left = lp_option_number(arguments, "limit", 0, 0, UINT64_MAX)};
    if (self.left == 0)
        self.left = UINT64_MAX;
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    unsigned conditions = lp_option_given(arguments, "stacks") ? WITH_STACKS : 0;
    lp_json_begin_object(&report.json, NULL);
    self.trace = trace;
    self.filter = &filter;
    self.table = lp_table_begin(
        &report, &(lp_listing){"messages", columns, trace, NULL, conditions, style_of});
    lp_require_memory(
        lp_scan_events(trace, LAPSE_FAMILY_MESSAGES, filter.from, filter.to, list_message, &self));
    if (!lp_table_end(self.table))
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

static const lp_keys keys[] = {{columns, .list = "messages"},
                               {columns, "messages", "--stacks", .conditions = WITH_STACKS},
                               {0}};

const lp_command lp_messages_command = {
    .name = "messages",
    .summary = "the program's messages, in order of time",
    .usage = "TRACE [OPTION]...",
    .description = "Lists the messages of all threads in order of time, each with its severity and "
                   "the zone that it was written in.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_messages};
