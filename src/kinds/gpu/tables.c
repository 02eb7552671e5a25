#include "query/table.h"

/* clang-format off */
LP_GETTER(name_of, lapse_event,
          row->text.size ? lp_text_cell(row->text) : lp_int_cell(row->subject))
LP_GETTER(submitted_at, lapse_event, lp_int_cell(lp_wrapping_subtract(row->time, row->duration)))

const lp_table lp_gpu_tables[] = {
    {"gpu_zones", "a zone that ran on a GPU; it is in `zones` too", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_GOT_BY(name_of), "the run-time name, or else the site's",
         LP_CHOOSES_NAME},
        {"queue", LP_AS_THREAD, LP_EVENT(track), "the queue's name", LP_CHOOSES_TRACK},
        {"start_ns", LP_AS_TIME, LP_EVENT(time), "when it began", LP_BOUNDS | LP_IN_ORDER},
        {"duration_ns", LP_AS_DURATION, LP_EVENT(size), "how long it took"},
        {"submitted_ns", LP_AS_TIME, LP_GOT_BY(submitted_at), "when it was submitted"},
        {"delay_ns", LP_AS_DURATION, LP_EVENT(duration), "from then until it began"},
        {"error_ns", LP_AS_DURATION, LP_EVENT(flags), "how far its start may be off"},
        {"flow", LP_AS_INTEGER, LP_EVENT(number), "joins flow_events.flow, whose begin has the submitter"},
        {"site_id", LP_AS_INTEGER, LP_EVENT(subject), "joins sites.id"},
        LP_TRACK_ID_COLUMNS(lapse_event)),
     LP_ABOUT_ZONES, LP_EVENT_ROWS(GPU_ZONE, GPU_ZONE)},
    {0}};
/* clang-format on */
