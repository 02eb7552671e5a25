#include "query/live_columns.h"

#include "base/notation.h"
#include "capture/settings.h"
#include "record/session.h"

static lp_cell frame_rate(const void *any, lp_cell_context *context) {
    const lp_session_status *status = any;
    if (!status->frame_ns)
        return LP_NULL_CELL;
    double rate = (double)LP_SECOND / (double)status->frame_ns;
    return context->for_people ? lp_format_cell(context, LP_CELL_NUMERAL, "%.1f", rate)
                               : lp_real_cell(rate);
}

static lp_cell source_threshold(const void *any, lp_cell_context *context) {
    (void)context;
    int64_t ns = ((const lp_live_site *)any)->source_threshold_ns;
    return lp_int_cell_if(ns && ns != LAPSE_NO_THRESHOLD, ns);
}

/* clang-format off */
#define STATUS(member) LP_FIELD(lp_session_status, member)
LP_GETTER(program_of, lp_session_status, lp_string_cell(row->program))
LP_GETTER(state_of, lp_session_status,
          lp_string_cell(row->is_suspended ? "suspended"
                         : row->is_recording ? "recording" : "idle"))
const lp_column lp_live_status_columns[] = {
    {"program", LP_AS_TEXT, LP_GOT_BY(program_of), "the executable's name, and the process's id",
     LP_MAY_SHORTEN, .title = "program"},
    {"pid", LP_AS_INTEGER, STATUS(process_id), LP_LIKEWISE, .title = "pid"},
    {NULL, LP_AS_TEXT, LP_GOT_BY(state_of), .title = "state"},
    {"recording", LP_AS_BOOL, STATUS(is_recording), "whether it is"},
    {"suspended", LP_AS_BOOL, STATUS(is_suspended), LP_LIKEWISE},
    {"frame_ns", LP_AS_DURATION, STATUS(frame_ns), "of its recent frames; null without any",
     .title = "frame", .flags = LP_OR_NULL},
    {"frames_per_second", LP_AS_REAL, LP_GOT_BY(frame_rate), LP_LIKEWISE, .title = "frames/s"},
    {"readers", LP_AS_COUNT, STATUS(readers), "how many are attached", .title = "readers"},
    {"memory_bytes", LP_AS_BYTES, STATUS(memory_bytes), "what Lapse takes in it",
     .title = "memory"},
    {"flight_recorder", LP_AS_BOOL, STATUS(has_flight_recorder), "whether that is on",
     .title = "flight recorder"},
    {"cpu_samples", LP_AS_BOOL, STATUS(records_cpu_samples), LP_LIKEWISE, .title = "samples"},
    {"context_switches", LP_AS_BOOL, STATUS(records_context_switches), LP_LIKEWISE,
     .title = "switches"},
    {0}};

LP_GETTER(site_status, lp_live_site, lp_string_cell(lp_status_name(row->status)))
LP_GETTER(threshold_of, lp_live_site, row->threshold_ns == LAPSE_NO_THRESHOLD
          ? source_threshold(row, context) : lp_int_cell(row->threshold_ns))
const lp_column lp_live_site_columns[] = {
    {"name", LP_AS_TEXT, LP_FIELD(lp_live_site, name), "the site's name", LP_MAY_SHORTEN, .title = "site"},
    {"status", LP_AS_TEXT, LP_GOT_BY(site_status), "one of [these](selecting.md#site-statuses)",
     .title = "status"},
    {"min_duration_ns", LP_AS_DURATION, LP_GOT_BY(threshold_of),
     "the threshold in force, and that in the source", .title = "min duration"},
    {"source_min_duration_ns", LP_AS_DURATION, LP_GOT_BY(source_threshold), LP_LIKEWISE,
     .title = "in the source"},
    {"file", LP_AS_TEXT, LP_FIELD(lp_live_site, file), "the place in the source",
     LP_MAY_SHORTEN, .title = "file"},
    {"line", LP_AS_INTEGER, LP_FIELD(lp_live_site, line), LP_LIKEWISE, .title = "line"},
    {0}};

LP_GETTER(type_of, lp_live_parameter, lp_string_cell(lp_parameter_type_name(row->type)))
const lp_column lp_live_parameter_columns[] = {
    {"name", LP_AS_TEXT, LP_FIELD(lp_live_parameter, name),
     "the parameter, with its type and value", LP_MAY_SHORTEN, .title = "parameter"},
    {"type", LP_AS_TEXT, LP_GOT_BY(type_of), LP_LIKEWISE, .title = "type"},
    {"value", LP_AS_INTEGER, LP_FIELD(lp_live_parameter, value), LP_LIKEWISE, .title = "value"},
    {0}};
/* clang-format on */
