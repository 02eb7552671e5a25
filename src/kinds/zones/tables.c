#include "kinds/switches/run_times.h"
#include "query/table.h"

/* The meter lasts from pass to pass, since it keeps the switches that it has read. */
typedef struct zone_data {
    lp_run_meter *meter;
} zone_data;

static void open_track(lp_rows *rows, lapse_id track) {
    rows->cursor = lapse_zones_open(rows->context.trace, track, rows->filter.from, rows->filter.to);
    if (rows->cursor)
        lp_zones_choose_sites(rows->cursor, rows->sites);
    rows->failed |= !rows->cursor;
}

static void open_zones(lp_rows *rows) {
    zone_data *data = rows->context.data;
    if (!data->meter)
        data->meter = lp_run_meter_create(rows->context.trace, INT64_MIN, INT64_MAX);
    rows->failed = !data->meter;
    if (!rows->filter.tracks)
        open_track(rows, 0);
}

static const void *next_zone(lp_rows *rows) {
    const lapse_zone *zone;
    while (!rows->cursor ||
           !(zone = rows->shortest > 0 ? lp_zones_next_lasting(rows->cursor, rows->shortest)
                                       : lapse_zones_next(rows->cursor))) {
        lapse_id track = rows->filter.tracks ? lp_rows_next_track(rows) : 0;
        if (!track)
            return NULL;
        lapse_zones_close(rows->cursor);
        open_track(rows, track);
    }
    return zone;
}

static void close_zones(lp_rows *rows) {
    lapse_zones_close(rows->cursor);
}

static void release_meter(void *data) {
    lp_run_meter_destroy(((zone_data *)data)->meter);
}

static uint64_t count_zones(const lapse_trace *trace) {
    return lapse_trace_count_zones(trace, 0);
}

static lp_cell color_of(const void *row, lp_cell_context *context) {
    const lapse_zone *zone = row;
    const lapse_definition *site = lapse_trace_definition(context->trace, zone->site);
    uint32_t own = zone->notes ? zone->notes->color : 0;
    return lp_int_cell(own || !site ? own : site->color);
}

static lp_zone_schedule schedule_of(const lapse_zone *zone, lp_cell_context *context) {
    lp_zone_schedule run = {0};
    context->scratch.failed |=
        !lp_run_meter_measure(((zone_data *)context->data)->meter, zone, &run);
    return run;
}

typedef struct discard_row {
    lapse_id track, site, parent_site; /* the key */
    uint64_t count, total_ns;
} discard_row;

static void sum_discards(void *context, lapse_id track, const lp_discards *discards) {
    lp_rows *rows = context;
    if (!discards->count)
        return;
    const lapse_id key[] = {track, discards->site, discards->parent_site};
    discard_row *row = lp_records_get(rows->context.data, key);
    rows->failed |= !row;
    if (row) {
        row->count += discards->count;
        row->total_ns += (uint64_t)discards->total_ns;
    }
}

static void open_discards(lp_rows *rows) {
    *(lp_records *)rows->context.data = LP_RECORDS_OF(lapse_id[3], discard_row);
    lp_store_discards(rows->context.trace, 0, INT64_MIN, INT64_MAX, sum_discards, rows);
}

static const void *next_discards(lp_rows *rows) {
    const lp_records *sums = rows->context.data;
    return rows->position < sums->count ? (discard_row *)sums->all + rows->position++ : NULL;
}

static void close_discards(lp_rows *rows) {
    lp_records_free(rows->context.data);
}

/* clang-format off */
#define ZONE(member) LP_FIELD(lapse_zone, member)
#define PARENT_COLUMN(row) \
    {"parent", LP_AS_NAME, LP_FIELD(row, parent_site), "the site of the zone around it"}
#define PARENT_ID_COLUMN(row) \
    {"parent_site_id", LP_AS_INTEGER, LP_FIELD(row, parent_site), "joins sites.id", LP_OR_NULL}
#define RUN_TIME_GETTER(member) \
    static lp_cell member(const void *zone, lp_cell_context *context) { \
        lp_run_times times = schedule_of(zone, context).times; \
        return lp_int_cell_if(times.running_ns || times.waiting_ns, times.member); \
    }
#define RUN_TIME(member, type, meaning) \
    {#member, type, LP_GOT_BY(member), meaning, LP_COSTLY, LP_ABOUT(SWITCHES)}

LP_GETTER(name_of, lapse_zone, row->notes && row->notes->name.size ? lp_text_cell(row->notes->name)
                                                                   : lp_int_cell(row->site))
LP_GETTER(duration_of, lapse_zone, lp_int_cell(row->end - row->begin))
LP_GETTER(self_of, lapse_zone, lp_int_cell(lp_self_ns(row)))
LP_GETTER(text_of, lapse_zone, row->notes ? lp_text_cell(row->notes->text) : LP_NULL_CELL)
LP_GETTER(value_of, lapse_zone,
          row->notes ? lp_int_cell_if(row->notes->has_value, row->notes->value) : LP_NULL_CELL)
LP_GETTER(stack_of, lapse_zone, lp_int_cell(row->notes ? row->notes->stack : 0))
LP_GETTER(is_unfinished, lapse_zone, lp_int_cell((row->flags & LAPSE_ZONE_UNFINISHED) != 0))
LP_GETTER(is_repaired, lapse_zone, lp_int_cell((row->flags & LAPSE_ZONE_REPAIRED) != 0))
LP_GETTER(begin_core, lapse_zone, lp_int_cell(schedule_of(row, context).begin_core))
LP_GETTER(end_core, lapse_zone, lp_int_cell(schedule_of(row, context).end_core))
LP_GETTER(is_automatic, lapse_definition, lp_int_cell((row->flags & LAPSE_SITE_IS_AUTOMATIC) != 0))
RUN_TIME_GETTER(running_ns) RUN_TIME_GETTER(waiting_ns) RUN_TIME_GETTER(preempted_ns)
RUN_TIME_GETTER(blocked_ns) RUN_TIME_GETTER(migrations)

const lp_table lp_zones_tables[] = {
    {"zones", "a zone, finished or not", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_GOT_BY(name_of), "the run-time name, or else the site's",
         LP_CHOOSES_NAME},
        {"start_ns", LP_AS_TIME, ZONE(begin), "when it began", LP_BOUNDS},
        {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), "with its children",
         LP_WITHIN_LENGTH},
        {"depth", LP_AS_INTEGER, ZONE(depth), "how many zones are around it"},
        LP_THREAD_COLUMN(lapse_zone),
        {"text", LP_AS_TEXT, LP_GOT_BY(text_of), "its texts, a line each", LP_OR_NULL},
        {"end_ns", LP_AS_TIME, ZONE(end), "when it ended, or else its thread did", LP_BOUNDS},
        {"self_ns", LP_AS_DURATION, LP_GOT_BY(self_of), "without its children, kept or discarded",
         LP_WITHIN_LENGTH},
        {"value", LP_AS_INTEGER, LP_GOT_BY(value_of), "the number that it was given"},
        {"site_name", LP_AS_NAME, ZONE(site), "the name in the source", LP_CHOOSES_NAME},
        PARENT_COLUMN(lapse_zone),
        {"function", LP_AS_DETAIL, ZONE(site), "the site's function", LP_OR_NULL},
        {"file", LP_AS_FILE, ZONE(site), "the site's file", LP_OR_NULL},
        {"line", LP_AS_LINE, ZONE(site), "the site's line", LP_OR_NULL},
        {"color", LP_AS_INTEGER, LP_GOT_BY(color_of), "0xRRGGBB, or else the site's", LP_OR_NULL},
        {"unfinished", LP_AS_BOOL, LP_GOT_BY(is_unfinished), "whether it never ended"},
        {"repaired", LP_AS_BOOL, LP_GOT_BY(is_repaired), "whether Lapse had to place its end"},
        {"site_id", LP_AS_INTEGER, ZONE(site), "joins sites.id"},
        LP_TRACK_ID_COLUMNS(lapse_zone), LP_STACK_COLUMNS(LP_GOT_BY(stack_of)),
        RUN_TIME(running_ns, LP_AS_DURATION, "on a core, as far as switches were recorded"),
        RUN_TIME(waiting_ns, LP_AS_DURATION, "off the cores, as far as switches were recorded"),
        RUN_TIME(preempted_ns, LP_AS_DURATION, "the waiting in which it could have run"),
        RUN_TIME(blocked_ns, LP_AS_DURATION, "the waiting in which it could not have run"),
        RUN_TIME(migrations, LP_AS_COUNT, "how often it moved to another core"),
        {"begin_core", LP_AS_CORE, LP_GOT_BY(begin_core), "the core that it began on", LP_COSTLY},
        {"end_core", LP_AS_CORE, LP_GOT_BY(end_core), "the core that it ended on", LP_COSTLY},
        {"discarded_children_ns", LP_AS_DURATION, ZONE(discarded_ns), "in discarded children"},
        PARENT_ID_COLUMN(lapse_zone)),
     LP_ABOUT_ZONES, sizeof(zone_data), open_zones, next_zone, close_zones, release_meter,
     .count = count_zones},
    {"discards", "the discarded zones of a site, parent and thread", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_FIELD(discard_row, site), "the site's name"},
        PARENT_COLUMN(discard_row),
        {"count", LP_AS_COUNT, LP_FIELD(discard_row, count), "how many were discarded"},
        {"total_ns", LP_AS_DURATION, LP_FIELD(discard_row, total_ns), "the sum of their durations"},
        LP_THREAD_COLUMN(discard_row),
        {"site_id", LP_AS_INTEGER, LP_FIELD(discard_row, site), "joins sites.id"},
        LP_TRACK_ID_COLUMNS(discard_row), PARENT_ID_COLUMN(discard_row)),
     LP_ABOUT_ZONES, sizeof(lp_records), open_discards, next_discards, close_discards,
     .count = lp_count_definitions, .replays = true},
    {"sites", "a place in the source", LP_COLUMNS(
        LP_DEFINITION_ID, LP_DEFINITION_NAME,
        {"function", LP_AS_TEXT, LP_DEFINITION(detail), "the function that it is in", LP_OR_NULL},
        {"file", LP_AS_TEXT, LP_DEFINITION(file), "its source file", LP_OR_NULL},
        {"line", LP_AS_INTEGER, LP_DEFINITION(line), "the line in that", LP_OR_NULL},
        {"color", LP_AS_INTEGER, LP_DEFINITION(color), "0xRRGGBB", LP_OR_NULL},
        {"automatic", LP_AS_BOOL, LP_GOT_BY(is_automatic), "whether the compiler made it"}),
     LP_DEFINITION_ROWS(SITE, SITE)},
    {0}};
/* clang-format on */
