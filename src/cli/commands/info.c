/* lapse info: what a trace holds, where it comes from, and what went wrong in it. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "query/arithmetic.h"
#include "query/kind.h"
#include "query/names.h"
#include "query/overview.h"
#include "query/pauses.h"
#include "query/scan.h"
#include "store/calls.h"
#include "text/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define THREADS_FOR_PEOPLE 16
#define NOT_ZERO 1 /* people are not told of a 0 */

/* The row of the facts. Their getters have their own column as the data. */
typedef struct overview {
    lapse_trace_info info;
    lp_counts counts;
    lp_pause_totals suspended, gaps, stalls;
} overview;

static lp_cell property(const void *row, lp_cell_context *context) {
    (void)row;
    const lp_column *column = context->data;
    const char *text = lp_property(context->trace, 0, column->name);
    if (!text || column->type == LP_AS_TEXT)
        return lp_string_cell(text);
    return lp_int_cell(column->type == LP_AS_TIME ? (int64_t)strtoull(text, NULL, 10)
                                                  : lp_round(strtod(text, NULL)));
}

static const char *program_name(const lapse_trace *trace) {
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *process = lapse_trace_definition(trace, id);
        if (process->kind == LAPSE_DEFINES_PROCESS && *process->name)
            return lp_program_name(process);
    }
    return NULL;
}

/* clang-format off */
LP_GETTER(program_of, overview, lp_string_cell(program_name(context->trace)))
LP_GETTER(duration_of, overview, lp_int_cell(LP_MAX(row->info.end, 0)))
LP_GETTER(is_complete, overview, lp_int_cell(row->info.complete != 0))
/* The column has the type of event in place of an offset. */
LP_GETTER(events_of, overview, lp_int_cell((int64_t)lapse_trace_count_events(
              context->trace, 0, (lapse_event_type)((lp_column *)context->data)->from.offset)))
#define PROPERTY(key, type, meaning, its_title) \
    {key, type, LP_GOT_BY(property), meaning, .title = its_title, .title_when = NOT_ZERO}
#define FACT(member) LP_FIELD(overview, member)
#define IF_ANY(its_title) .title = its_title, .title_when = NOT_ZERO
static const lp_column before_kinds[] = {
    {"program", LP_AS_TEXT, LP_GOT_BY(program_of), "what ran, and where", .title = "Program"},
    PROPERTY("command_line", LP_AS_TEXT, LP_LIKEWISE, "Command line"),
    PROPERTY("host", LP_AS_TEXT, LP_LIKEWISE, "Host"),
    PROPERTY("processor", LP_AS_TEXT, LP_LIKEWISE, "Processor"),
    PROPERTY("start_unix_ns", LP_AS_TIME, "the date of the start", "Started"),
    PROPERTY("clock", LP_AS_TEXT, "what was read for the time, and its step", "Clock"),
    PROPERTY("timer_resolution_ns", LP_AS_DURATION, LP_LIKEWISE, "Timer resolution"),
    PROPERTY("zone_cost_ns", LP_AS_DURATION, "what a zone cost the program", "Cost of a zone"),
    {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), "of the trace", .title = "Duration"},
    {"file_bytes", LP_AS_BYTES, FACT(info.file_bytes), LP_LIKEWISE, .title = "Size"},
    {"format_version", LP_AS_COUNT, FACT(info.format_version), LP_LIKEWISE,
     .title = "Format version"},
    {"complete", LP_AS_BOOL, LP_GOT_BY(is_complete), "whether it is neither cut short nor damaged",
     .title = "Complete"},
    {"processes", LP_AS_COUNT, FACT(counts.processes), "how many it has", .title = "Processes"},
    {"threads", LP_AS_COUNT, FACT(counts.threads), LP_LIKEWISE, .title = "Threads"},
    {"fibers", LP_AS_COUNT, FACT(counts.fibers), LP_LIKEWISE, IF_ANY("Fibers")},
    {"sites", LP_AS_COUNT, FACT(counts.sites), LP_LIKEWISE, .title = "Sites"},
    {"zones", LP_AS_COUNT, FACT(info.zones), "those that ended, and the others", .title = "Zones"},
    {"unfinished_zones", LP_AS_COUNT, FACT(info.unfinished_zones), LP_LIKEWISE,
     IF_ANY("Unfinished zones")},
    {"lost_zones", LP_AS_COUNT, FACT(info.lost_zones), "what was dropped", IF_ANY("Lost zones")},
    {"lost_events", LP_AS_COUNT, FACT(info.lost_events), LP_LIKEWISE, IF_ANY("Lost events")}};
static const lp_column after_kinds[] = {
    {"suspended_spans", LP_AS_COUNT, FACT(suspended.count), "when recording was suspended",
     IF_ANY("Suspended spans")},
    {"suspended_ns", LP_AS_DURATION, FACT(suspended.total_ns), LP_LIKEWISE,
     IF_ANY("Time suspended")},
    {"gaps", LP_AS_COUNT, FACT(gaps.count), "spans in which data was lost", IF_ANY("Gaps")},
    {"stalls", LP_AS_COUNT, FACT(stalls.count), "when threads waited for the drain",
     IF_ANY("Waits for the drain")},
    {"stalled_ns", LP_AS_DURATION, FACT(stalls.total_ns), LP_LIKEWISE,
     IF_ANY("Time in those waits")},
    {0}};
/* clang-format on */

#define MOST_FACTS                                                    \
    ((sizeof before_kinds + sizeof after_kinds) / sizeof(lp_column) + \
     LP_MOST_FAMILIES * LP_COUNTS_OF_KIND * 2)
static lp_column facts[MOST_FACTS];

static void list_facts(void) {
    memcpy(facts, before_kinds, sizeof before_kinds);
    lp_column *end = facts + sizeof before_kinds / sizeof *facts;
    const char *meaning = "how many events it has";
    for (unsigned family = 1; family < LP_MOST_FAMILIES; family++) {
        const lp_kind *kind = lp_kind_of_family(family);
        for (size_t i = 0; kind && i < LP_COUNTS_OF_KIND && kind->counts[i].key; i++) {
            const struct lp_event_count *count = &kind->counts[i];
            *end++ = (lp_column){count->key,
                                 LP_AS_COUNT,
                                 {events_of, count->type, 0},
                                 meaning,
                                 IF_ANY(count->title)};
            if (count->property)
                *end++ = (lp_column)PROPERTY(count->property, LP_AS_TEXT, "how the last were got",
                                             count->property_title);
            meaning = count->property ? "how many it has" : LP_LIKEWISE;
        }
    }
    memcpy(end, after_kinds, sizeof after_kinds);
}

static lp_cell cell_of(const lp_column *fact, const overview *row, lapse_trace *trace) {
    return lp_column_value(fact, row, &(lp_cell_context){.trace = trace, .data = (void *)fact});
}

/* No number here is negative. */
static lp_column_type type_for_programs(const lp_column *fact) {
    return fact->type == LP_AS_BOOL ? LP_AS_BOOL : LP_AS_COUNT;
}

/* A time is a date here. */
static void write_fact(lp_report *report, const lp_column *fact, lp_cell cell) {
    lp_json_cell(&report->json, fact->name, type_for_programs(fact), cell);
    if (cell.type == LP_CELL_TEXT)
        lp_report_line(report, LP_STYLE_PLAIN, "%-20s %s", fact->title, cell.text.bytes);
    if (cell.type != LP_CELL_INTEGER || (!cell.integer && fact->title_when == NOT_ZERO))
        return;
    lp_label label = lp_integer_label(fact->type, cell.integer, true);
    struct tm date;
    if (fact->type == LP_AS_TIME) {
        gmtime_r(&(time_t){(time_t)((uint64_t)cell.integer / 1000000000)}, &date);
        (void)strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M:%S UTC", &date);
    }
    lp_report_line(report,
                   fact->type == LP_AS_BOOL && !cell.integer ? LP_STYLE_BAD : LP_STYLE_PLAIN,
                   "%-20s %s", fact->title, label.text);
}

/* One row, so that the rows of many traces can be stacked. */
static void write_csv(lp_report *report, lapse_trace *trace, const overview *known,
                      const lp_warnings *warnings) {
    lp_column columns[MOST_FACTS + 1] = {0};
    lp_cell row[MOST_FACTS];
    size_t count = 0;
    for (; facts[count].type; count++) {
        columns[count] =
            (lp_column){facts[count].name, type_for_programs(&facts[count]), LP_CELL_AT(count)};
        row[count] = cell_of(&facts[count], known, trace);
    }
    lp_buffer text = {0};
    for (size_t i = 0; i < warnings->count; i++)
        lp_put_format(&text, "%s%s (%" PRIu64 "): %s", i ? "\n" : "", warnings->warnings[i].kind,
                      warnings->warnings[i].count, warnings->warnings[i].text);
    lp_require_memory(!text.failed);
    columns[count] = (lp_column){"warnings", LP_AS_TEXT, LP_CELL_AT(count)};
    row[count] = lp_text_cell(lp_buffer_text(&text));
    LP_WRITE_TABLE(report, &row, 1, 1, NULL, columns);
    lp_buffer_free(&text);
}

static void write_about(lp_report *report, const lapse_trace *trace) {
    lp_json_begin_array(&report->json, "about");
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *about = lapse_trace_definition(trace, id);
        if (about->kind == LAPSE_DEFINES_PROPERTY && strcmp(about->name, "about") == 0) {
            lp_json_string(&report->json, NULL, about->detail);
            lp_report_line(report, LP_STYLE_PLAIN, "%-20s %s", "About", about->detail);
        }
    }
    lp_json_end_array(&report->json);
}

static const char *kind_word(const lapse_definition *track) {
    bool has_spans = track->kind == LAPSE_DEFINES_LANE || track->kind == LAPSE_DEFINES_PROCESS;
    return has_spans ? "spans" : lp_track_kind_word(track);
}

static lp_cell track_name(const void *any, lp_cell_context *context) {
    const lapse_definition *track = any;
    lp_put_track_name(&context->scratch, context->trace, track->id);
    if (track->kind != LAPSE_DEFINES_THREAD && context->for_people)
        lp_put_format(&context->scratch, " (%s)", kind_word(track));
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

/* clang-format off */
LP_GETTER(track_kind, lapse_definition, lp_string_cell(kind_word(row)))
LP_GETTER(tid_of, lapse_definition, lp_int_cell_if(row->kind == LAPSE_DEFINES_THREAD, row->number))
LP_GETTER(zones_of, lapse_definition, lp_int_cell(((int64_t *)context->data)[row->id] - 1))
static const lp_column track_columns[] = {
    {"name", LP_AS_TEXT, LP_GOT_BY(track_name), "a thread, fiber or lane that recorded anything",
     LP_SHORT_TITLE("thread")},
    {"kind", LP_AS_TEXT, LP_GOT_BY(track_kind), "`thread`, `fiber`, `queue` or `spans`"},
    {"tid", LP_AS_INTEGER, LP_GOT_BY(tid_of), "the thread's id", .title = "id"},
    LP_PID_COLUMN(LP_FIELD(lapse_definition, id)),
    {"zones", LP_AS_COUNT, LP_GOT_BY(zones_of), "how many it has", .title = "zones"},
    {0}};

LP_GETTER(signal_name, lapse_event,
          lp_format_cell(context, LP_CELL_TEXT, "%s", lp_signal_label(row->number).text))
LP_GETTER(address_of, lapse_event, lp_format_cell(context, LP_CELL_TEXT, "0x%" PRIx64, row->size))
LP_GETTER(thread_of, lapse_event,
          lp_int_cell_if(row->track != lp_process_of(context->trace, row->track), row->track))
static const lp_column crash_columns[] = {
    {"time_ns", LP_AS_TIME, LP_FIELD(lapse_event, time), "when the program crashed"},
    {"signal", LP_AS_COUNT, LP_FIELD(lapse_event, number), "the signal, and the fault's address"},
    {"signal_name", LP_AS_TEXT, LP_GOT_BY(signal_name), LP_LIKEWISE},
    {"address", LP_AS_TEXT, LP_GOT_BY(address_of), LP_LIKEWISE},
    {"thread", LP_AS_TRACK, LP_GOT_BY(thread_of), "the one that got it, if that is known"},
    LP_KEY("open_zones", "lists of that thread's zones, outermost first, and of its calls"),
    LP_KEY("stack", LP_LIKEWISE),
    {0}};
/* clang-format on */

static void write_tracks(lp_report *report, lapse_trace *trace) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    uint64_t *zones_plus_one = calloc((size_t)last_id + 1, sizeof *zones_plus_one);
    lp_require_memory(zones_plus_one);
    for (lapse_id id = 1; id <= last_id; id++) {
        uint64_t *of_owner = &zones_plus_one[lp_owner_of(trace, id)];
        if (lp_is_track(lapse_trace_definition(trace, id)) && lp_track_has_data(trace, id))
            *of_owner = LP_MAX(*of_owner, 1) + lapse_trace_count_zones(trace, id);
    }
    lp_report_gap(report);
    size_t count = 0, limit = lp_report_is_for_people(report) ? THREADS_FOR_PEOPLE : SIZE_MAX;
    lp_table_writer *table = lp_table_begin(
        report, &(lp_listing){"tracks", track_columns, trace, .data = zones_plus_one});
    for (lapse_id id = 1; id <= last_id; id++)
        if (zones_plus_one[id] && count++ < limit)
            lp_table_row(table, lapse_trace_definition(trace, id));
    lp_table_end(table);
    if (count > limit)
        lp_report_line(report, LP_STYLE_FAINT, "... and %s more (--format json lists all)",
                       lp_count_label(count - limit).text);
    free(zones_plus_one);
}

typedef struct crash_writer {
    lp_report *report;
    lapse_trace *trace;
} crash_writer;

static void write_crash_stack(const crash_writer *self, lapse_stack_id stack) {
    if (stack) {
        lp_report_gap(self->report);
        lp_report_line(self->report, LP_STYLE_HEADING, "Stack at the crash");
    }
    lp_json_begin_array(&self->report->json, "stack");
    for (lp_call call = lp_innermost_call(self->trace, stack); call.symbol;
         call = lp_outer_call(self->trace, call)) {
        lp_buffer text = {0};
        lp_put_call(&text, self->trace, call, call.symbol->file);
        lp_require_memory(!text.failed);
        lp_json_text(&self->report->json, NULL, lp_buffer_text(&text));
        lp_report_line(self->report, LP_STYLE_PLAIN, "  %s", lp_buffer_chars(&text));
        lp_buffer_free(&text);
    }
    lp_json_end_array(&self->report->json);
}

/* People read the rest of a crash among the warnings. */
static bool write_crash(void *context, const lapse_event *event) {
    const crash_writer *self = context;
    if (event->type != LAPSE_EVENT_CRASH)
        return true;
    lp_json *json = &self->report->json;
    lp_json_begin_object(json, NULL);
    lp_write_members(self->report, crash_columns, event, self->trace, NULL);
    lp_json_begin_array(json, "open_zones");
    for (size_t at = 0; at < event->text.size;) {
        const char *line = event->text.bytes + at, *end = memchr(line, '\n', event->text.size - at);
        size_t size = end ? (size_t)(end - line) : event->text.size - at;
        lp_json_text(json, NULL, (lapse_text){line, size});
        at += size + 1;
    }
    lp_json_end_array(json);
    write_crash_stack(self, event->stack);
    lp_json_end_object(json);
    return true;
}

static int run_info(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], LAPSE_OPEN_VERIFY);
    lp_warnings warnings = {0};
    lp_pauses pauses;
    lp_require_memory(lp_collect_warnings(trace, &warnings) && lp_pauses_load(trace, &pauses));
    overview known = {*lapse_trace_get_info(trace), lp_count_contents(trace),
                      lp_pauses_total(&pauses, LP_PAUSE_SUSPENDED),
                      lp_pauses_total(&pauses, LP_PAUSE_GAP),
                      lp_pauses_total(&pauses, LP_PAUSE_STALL)};
    list_facts();

    if (report.format == LP_REPORT_CSV) {
        write_csv(&report, trace, &known, &warnings);
    } else {
        lp_json_begin_object(&report.json, NULL);
        for (const lp_column *fact = facts; fact->type; fact++)
            write_fact(&report, fact, cell_of(fact, &known, trace));
        write_about(&report, trace);
        write_tracks(&report, trace);
        lp_json_begin_array(&report.json, "crashes");
        lp_require_memory(lp_scan_events(trace, LAPSE_FAMILY_STATE, INT64_MIN, INT64_MAX,
                                         write_crash, &(crash_writer){&report, trace}));
        lp_json_end_array(&report.json);
        lp_report_warnings(&report, &warnings);
        lp_json_end_object(&report.json);
    }
    lp_pauses_free(&pauses);
    lp_warnings_free(&warnings);
    lapse_trace_close(trace);
    return lp_report_close(&report);
}

static const lp_keys keys[] = {
    {facts, .fill = list_facts},
    {.columns =
         LP_COLUMNS(LP_KEY("about", "a list of the texts that the program gave about itself"))},
    {track_columns, .list = "tracks"},
    {crash_columns, .list = "crashes"},
    {0}};

const lp_command lp_info_command = {
    .name = "info",
    .summary = "what a trace holds, and its warnings",
    .usage = "TRACE [OPTION]...",
    .description = "Shows where a trace comes from and what it holds, and lists what went wrong: "
                   "damage, lost data, a crash, and mistakes in the instrumentation. It checks "
                   "every block of the file.",
    .options = (const lp_option[]){LP_OPTION_FORMAT, {0}},
    .examples =
        (const lp_example[]){{"Look at a trace", "lapse info run.lapse"},
                             {"Fail a script if anything went wrong",
                              "lapse info run.lapse --format json | jq -e '.warnings == []'"},
                             {0}},
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_info};
