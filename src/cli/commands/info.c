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
#include "store/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define THREADS_FOR_PEOPLE 16
#define OWN_FACTS 32
#define MOST_FACTS (OWN_FACTS + LP_MOST_FAMILIES * LP_COUNTS_OF_KIND * 2)

typedef struct fact {
    const char *key, *title;
    lp_column_type type; /* a time is a date here */
    lp_cell cell;
    bool always; /* people are shown it even if it is 0 */
} fact;

static fact number_fact(const char *key, const char *title, lp_column_type type, uint64_t number,
                        bool always) {
    return (fact){key, title, type, lp_int_cell((int64_t)number), always};
}

static fact property(const lapse_trace *trace, const char *key, const char *title,
                     lp_column_type type) {
    const char *text = lp_property(trace, 0, key);
    if (!text || type == LP_AS_TEXT)
        return (fact){key, title, type, lp_string_cell(text), false};
    return number_fact(key, title, type,
                       type == LP_AS_TIME ? strtoull(text, NULL, 10)
                                          : (uint64_t)lp_round(strtod(text, NULL)),
                       false);
}

static const char *program_name(const lapse_trace *trace) {
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *process = lapse_trace_definition(trace, id);
        if (process->kind == LAPSE_DEFINES_PROCESS && *process->name)
            return lp_program_name(process);
    }
    return NULL;
}

static fact *add_counts_of_kinds(const lapse_trace *trace, fact *end) {
    for (unsigned family = 1; family < LP_MOST_FAMILIES; family++) {
        const lp_kind *kind = lp_kind_of_family(family);
        for (size_t i = 0; kind && i < LP_COUNTS_OF_KIND && kind->counts[i].key; i++) {
            const struct lp_event_count *count = &kind->counts[i];
            *end++ = number_fact(count->key, count->title, LP_AS_COUNT,
                                 lapse_trace_count_events(trace, 0, count->type), false);
            if (count->property)
                *end++ = property(trace, count->property, count->property_title, LP_AS_TEXT);
        }
    }
    return end;
}

static size_t gather_facts(const lapse_trace *trace, const lp_pauses *pauses, fact *facts) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    lp_counts counts = lp_count_contents(trace);
    lp_pause_totals suspended = lp_pauses_total(pauses, LP_PAUSE_SUSPENDED);
    lp_pause_totals stalls = lp_pauses_total(pauses, LP_PAUSE_STALL);
    const fact first[] = {
        {"program", "Program", LP_AS_TEXT, lp_string_cell(program_name(trace)), false},
        property(trace, "command_line", "Command line", LP_AS_TEXT),
        property(trace, "host", "Host", LP_AS_TEXT),
        property(trace, "processor", "Processor", LP_AS_TEXT),
        property(trace, "start_unix_ns", "Started", LP_AS_TIME),
        property(trace, "clock", "Clock", LP_AS_TEXT),
        property(trace, "timer_resolution_ns", "Timer resolution", LP_AS_DURATION),
        property(trace, "zone_cost_ns", "Cost of a zone", LP_AS_DURATION),
        number_fact("duration_ns", "Duration", LP_AS_DURATION, (uint64_t)LP_MAX(info->end, 0),
                    true),
        number_fact("file_bytes", "Size", LP_AS_BYTES, info->file_bytes, true),
        number_fact("format_version", "Format version", LP_AS_COUNT, info->format_version, true),
        number_fact("complete", "Complete", LP_AS_BOOL, info->complete != 0, true),
        number_fact("processes", "Processes", LP_AS_COUNT, counts.processes, true),
        number_fact("threads", "Threads", LP_AS_COUNT, counts.threads, true),
        number_fact("fibers", "Fibers", LP_AS_COUNT, counts.fibers, false),
        number_fact("sites", "Sites", LP_AS_COUNT, counts.sites, true),
        number_fact("zones", "Zones", LP_AS_COUNT, info->zones, true),
        number_fact("unfinished_zones", "Unfinished zones", LP_AS_COUNT, info->unfinished_zones,
                    false),
        number_fact("lost_zones", "Lost zones", LP_AS_COUNT, info->lost_zones, false),
        number_fact("lost_events", "Lost events", LP_AS_COUNT, info->lost_events, false),
    };
    const fact last[] = {
        number_fact("suspended_spans", "Suspended spans", LP_AS_COUNT, suspended.count, false),
        number_fact("suspended_ns", "Time suspended", LP_AS_DURATION, (uint64_t)suspended.total_ns,
                    false),
        number_fact("gaps", "Gaps", LP_AS_COUNT, lp_pauses_total(pauses, LP_PAUSE_GAP).count,
                    false),
        number_fact("stalls", "Waits for the drain", LP_AS_COUNT, stalls.count, false),
        number_fact("stalled_ns", "Time in those waits", LP_AS_DURATION, (uint64_t)stalls.total_ns,
                    false),
    };
    _Static_assert(sizeof first + sizeof last <= OWN_FACTS * sizeof(fact), "raise OWN_FACTS");
    memcpy(facts, first, sizeof first);
    fact *end = add_counts_of_kinds(trace, facts + sizeof first / sizeof *first);
    memcpy(end, last, sizeof last);
    return (size_t)(end - facts) + sizeof last / sizeof *last;
}

/* No number here is negative. */
static lp_column_type type_for_programs(const fact *shown) {
    return shown->type == LP_AS_BOOL ? LP_AS_BOOL : LP_AS_COUNT;
}

static void write_fact(lp_report *report, const fact *shown) {
    lp_cell cell = shown->cell;
    lp_json_cell(&report->json, shown->key, type_for_programs(shown), cell);
    if (cell.type == LP_CELL_TEXT)
        lp_report_line(report, LP_STYLE_PLAIN, "%-20s %s", shown->title, cell.text.bytes);
    if (cell.type != LP_CELL_INTEGER || !(cell.integer || shown->always))
        return;
    lp_label label = lp_integer_label(shown->type, cell.integer, true);
    struct tm date;
    if (shown->type == LP_AS_TIME) {
        gmtime_r(&(time_t){(time_t)((uint64_t)cell.integer / 1000000000)}, &date);
        (void)strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M:%S UTC", &date);
    }
    lp_report_line(report,
                   shown->type == LP_AS_BOOL && !cell.integer ? LP_STYLE_BAD : LP_STYLE_PLAIN,
                   "%-20s %s", shown->title, label.text);
}

/* One row, so that the rows of many traces can be stacked. */
static void write_csv(lp_report *report, const fact *facts, size_t count,
                      const lp_warnings *warnings) {
    lp_column columns[MOST_FACTS + 2] = {0};
    lp_cell row[MOST_FACTS + 1];
    for (size_t i = 0; i < count; i++) {
        columns[i] = (lp_column){facts[i].key, type_for_programs(&facts[i]), LP_CELL_AT(i)};
        row[i] = facts[i].cell;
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

static lp_cell track_name(const void *any, lp_cell_context *context) {
    const lapse_definition *track = any;
    lp_put_track_name(&context->scratch, context->trace, track->id);
    if (track->kind != LAPSE_DEFINES_THREAD && context->for_people)
        lp_put_chars(&context->scratch,
                     track->kind == LAPSE_DEFINES_FIBER ? " (fiber)" : " (spans)");
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

/* clang-format off */
#define IS(what) (row->kind == LAPSE_DEFINES_##what)
LP_GETTER(track_kind, lapse_definition,
          lp_string_cell(IS(THREAD) ? "thread" : IS(FIBER) ? "fiber" : "spans"))
LP_GETTER(tid_of, lapse_definition, lp_int_cell_if(IS(THREAD), row->number))
LP_GETTER(zones_of, lapse_definition, lp_int_cell(((int64_t *)context->data)[row->id] - 1))
static const lp_column track_columns[] = {
    {"name", LP_AS_TEXT, LP_GOT_BY(track_name), LP_SHORT_TITLE("thread")},
    {"kind", LP_AS_TEXT, LP_GOT_BY(track_kind)},
    {"tid", LP_AS_INTEGER, LP_GOT_BY(tid_of), .title = "id"},
    LP_PID_COLUMN(LP_FIELD(lapse_definition, id)),
    {"zones", LP_AS_COUNT, LP_GOT_BY(zones_of), .title = "zones"},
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
    const lapse_trace *trace;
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
        lp_put_call(&text, self->trace, call.symbol, call.symbol->file);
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
    lp_json_int(json, "time_ns", event->time);
    lp_json_uint(json, "signal", event->number);
    lp_json_string(json, "signal_name", lp_signal_label(event->number).text);
    lp_buffer text = {0};
    lp_put_format(&text, "0x%" PRIx64, event->size);
    lp_json_text(json, "address", lp_buffer_text(&text));
    text.size = 0;
    lp_put_track_name(&text, self->trace, event->track);
    if (event->track == lp_process_of(self->trace, event->track))
        lp_json_null(json, "thread");
    else
        lp_json_text(json, "thread", lp_buffer_text(&text));
    lp_require_memory(!text.failed);
    lp_buffer_free(&text);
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
    fact facts[MOST_FACTS];
    size_t count = gather_facts(trace, &pauses, facts);

    if (report.format == LP_REPORT_CSV) {
        write_csv(&report, facts, count, &warnings);
    } else {
        lp_json_begin_object(&report.json, NULL);
        for (size_t i = 0; i < count; i++)
            write_fact(&report, &facts[i]);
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
    .min_operands = 1,
    .max_operands = 1,
    .run = run_info};
