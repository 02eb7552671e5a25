/* States: what befell a track or a process, such as a suspension, a gap or a crash. */
#include "query/kind.h"
#include "query/names.h"
#include "query/overview.h"
#include "query/scan.h"
#include "query/table.h"

#include <inttypes.h>

typedef struct collector {
    const lapse_trace *trace;
    lp_warnings *warnings;
} collector;

static bool warn_of_crash(void *context, const lapse_event *event) {
    collector *self = context;
    if (event->type != LAPSE_EVENT_CRASH)
        return true;
    lp_buffer text = {0};
    lapse_id process_id = lp_process_of(self->trace, event->track);
    const lapse_definition *process = lapse_trace_definition(self->trace, process_id);
    if (process && process->flags & LAPSE_PROCESS_HAS_RANK)
        lp_put_format(&text, "Rank %" PRIu32, process->line);
    else
        lp_put_chars(&text, "The program");
    lp_put_format(&text, " was ended by %s", lp_signal_label(event->number).text);
    if (event->track != process_id) {
        lp_put_chars(&text, " on ");
        lp_put_track_name(&text, self->trace, event->track);
    }
    lp_put_chars(&text, event->text.size ? ", in " : "");
    for (size_t i = 0; i < event->text.size; i++) {
        if (event->text.bytes[i] != '\n')
            lp_put_bytes(&text, &event->text.bytes[i], 1);
        else if (i + 1 < event->text.size)
            lp_put_chars(&text, " > ");
    }
    lp_put_chars(&text, ".");
    lp_warnings_add_built(self->warnings, "crash", &text, 1);
    return true;
}

static bool warn_of_crashes(lapse_trace *trace, lp_warnings *warnings) {
    return lp_scan_events(trace, LAPSE_FAMILY_STATE, INT64_MIN, INT64_MAX, warn_of_crash,
                          &(collector){trace, warnings});
}

extern const lp_table lp_states_tables[];

lp_event_mapping lp_states_export;

const lp_kind lp_states_kind = {
    .family = LAPSE_FAMILY_STATE,
    .recorded = {LAPSE_EVENT_GAP, LAPSE_EVENT_CRASH},
    .warn = warn_of_crashes,
    .tables = lp_states_tables,
    .export_event = lp_states_export,
};
