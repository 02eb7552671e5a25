#include "query/sql/rows.h"

#include "base/map.h"
#include "kinds/frames/frames.h"
#include "query/names.h"
#include "query/overview.h"
#include "query/progress.h"
#include "store/store.h"
#include "text/values.h"
#include "text/words.h"

#include <stdlib.h>

struct lp_sql_rows {
    lapse_trace *trace;
    const lp_sql_table *table;
    lp_filter filter;
    const lp_site_choice *sites;
    lp_sql_row row;
    bool failed;

    size_t position; /* the last id, or the next index */
    const lp_sql_table *described;
    lapse_zone_cursor *zones;
    lapse_event_cursor *events;
    lp_hold_cursor *holds;
    lp_allocation_cursor *allocations;
    lp_sample_cursor *samples;
    lp_sched_cursor *intervals;
    lp_warnings warnings;
    lp_pauses pauses; /* for frames */

    lp_sql_row *discards;
    size_t discard_count, discard_capacity;
    lp_map index_of_discards;
};

/* The next track after `position` that the filter has, or 0. */
static lapse_id next_track(lp_sql_rows *rows) {
    while (rows->position < lapse_trace_get_info(rows->trace)->last_id) {
        lapse_id id = (lapse_id)++rows->position;
        if (rows->filter.tracks[id])
            return id;
    }
    return 0;
}

static bool open_zones(lp_sql_rows *rows, lapse_id track) {
    rows->zones = lapse_zones_open(rows->trace, track, rows->filter.from, rows->filter.to);
    if (rows->zones)
        lp_zones_choose_sites(rows->zones, rows->sites);
    return rows->zones;
}

static bool next_zone(lp_sql_rows *rows) {
    const lapse_zone *zone;
    while (!rows->zones || !(zone = lapse_zones_next(rows->zones))) {
        lapse_id track = rows->filter.tracks ? next_track(rows) : 0;
        if (!track)
            return false;
        lapse_zones_close(rows->zones);
        rows->failed |= !open_zones(rows, track);
    }
    lp_sql_row *row = &rows->row;
    static const lapse_zone_notes no_notes;
    const lapse_zone_notes *notes = zone->notes ? zone->notes : &no_notes;
    row->start = zone->begin;
    row->end = zone->end;
    row->run_time_name = notes->name;
    row->text = notes->text;
    row->color = notes->color;
    row->subject = zone->site;
    row->track = zone->track;
    row->zone_site = zone->parent_site;
    row->flags = zone->flags;
    row->depth = zone->depth;
    row->stack = notes->stack;
    row->from.zone = zone;
    return true;
}

static const char *word_for_event(const lapse_event *event) {
    static const char *const kinds[] = {[LAPSE_EVENT_SUSPEND] = "suspend",
                                        [LAPSE_EVENT_RESUME] = "resume",
                                        [LAPSE_EVENT_GAP] = "gap",
                                        [LAPSE_EVENT_ATTACH] = "attach",
                                        [LAPSE_EVENT_EXIT] = "exit",
                                        [LAPSE_EVENT_CRASH] = "crash",
                                        [LAPSE_EVENT_STALL] = "stall",
                                        [LAPSE_EVENT_LOCK_RELEASE] = "release",
                                        [LAPSE_EVENT_LOCK_WAIT] = "wait",
                                        [LAPSE_EVENT_LOCK_OBTAIN] = "obtain",
                                        [LAPSE_EVENT_LOCK_GIVE_UP] = "give_up",
                                        [LAPSE_EVENT_LOCK_MARK] = "mark",
                                        [LAPSE_EVENT_FREE] = "free",
                                        [LAPSE_EVENT_FREE_ALL] = "free_all",
                                        [LAPSE_EVENT_ALLOCATE] = "allocate",
                                        [LAPSE_EVENT_FLOW_BEGIN] = "begin",
                                        [LAPSE_EVENT_FLOW_STEP] = "step",
                                        [LAPSE_EVENT_FLOW_END] = "end"};
    if (event->type == LAPSE_EVENT_MESSAGE)
        return LP_WORD_AT(lp_severity_words, event->flags);
    if (event->type == LAPSE_EVENT_VALUE)
        return lp_value_type_name(event->flags);
    return LP_WORD_AT(kinds, event->type);
}

static bool next_event(lp_sql_rows *rows) {
    const lapse_event *event;
    do
        event = rows->events ? lapse_events_next(rows->events) : NULL;
    while (event && (event->type < rows->table->first || event->type > rows->table->last));
    if (!event)
        return false;
    rows->row = (lp_sql_row){
        .start = event->time - event->duration,
        .end = event->time,
        .number = event->number,
        .size = event->size,
        .run_time_name = event->type == LAPSE_EVENT_INSTANT ? event->text : (lapse_text){0},
        .text = event->text,
        .word = word_for_event(event),
        .subject = event->subject,
        .track = event->track,
        .zone_site = event->zone_site,
        .color = event->type == LAPSE_EVENT_MESSAGE ? (uint32_t)event->number : 0,
        .flags = event->flags,
        .stack = event->stack,
        .from.event = event};
    if (event->type == LAPSE_EVENT_FRAME) {
        lp_frame frame = lp_frame_of_event(rows->trace, &rows->pauses, event);
        rows->row.word = lp_frame_left_out(&frame);
    }
    return true;
}

static bool next_hold(lp_sql_rows *rows) {
    static const char *const outcomes[] = {[LP_HOLD_RELEASED] = "released",
                                           [LP_HOLD_UNFINISHED] = "unfinished",
                                           [LP_HOLD_CUT] = "unknown"};
    const lp_hold *hold;
    do
        hold = lp_holds_next(rows->holds);
    while (hold && !hold->obtained);
    if (!hold)
        return false;
    rows->row = (lp_sql_row){.start = hold->wait_begin,
                             .end = hold->release,
                             .number = hold->lock.address,
                             .word = LP_WORD_AT(outcomes, hold->end),
                             .subject = hold->lock.kind,
                             .track = hold->track,
                             .zone_site = hold->zone_site,
                             .other_track = hold->behind,
                             .other_site = hold->behind_site,
                             .flags = hold->shared ? LAPSE_LOCK_SHARED : 0,
                             .depth = hold->depth,
                             .from.hold = hold};
    return true;
}

static bool next_allocation(lp_sql_rows *rows) {
    static const char *const outcomes[] = {
        [LP_FREED] = "freed", [LP_LIVE] = "live", [LP_FATE_UNKNOWN] = "unknown"};
    const lp_allocation *allocation = lp_allocations_next(rows->allocations);
    if (!allocation)
        return false;
    bool freed = allocation->fate == LP_FREED;
    rows->row = (lp_sql_row){.start = allocation->time,
                             .number = allocation->address,
                             .size = allocation->size,
                             .word = LP_WORD_AT(outcomes, allocation->fate),
                             .subject = allocation->pool,
                             .track = allocation->track,
                             .zone_site = allocation->zone_site,
                             .other_track = freed ? allocation->freed_track : 0,
                             .other_site = freed ? allocation->freed_site : 0,
                             .stack = allocation->stack,
                             .from.allocation = allocation};
    return true;
}

static bool next_sample(lp_sql_rows *rows) {
    const lp_sample *sample = lp_sample_cursor_next(rows->samples);
    if (sample)
        rows->row = (lp_sql_row){.start = sample->time,
                                 .end = sample->time,
                                 .number = (uint64_t)sample->weight_ns,
                                 .track = sample->track,
                                 .stack = sample->stack,
                                 .core = sample->core,
                                 .call = lp_innermost_call(rows->trace, sample->stack),
                                 .from.samples = rows->samples};
    return sample;
}

static bool open_next_thread(lp_sql_rows *rows) {
    lp_sched_cursor_close(rows->intervals);
    rows->intervals = NULL;
    while (rows->position < lapse_trace_get_info(rows->trace)->last_id) {
        lapse_id id = (lapse_id)++rows->position;
        if (lp_filter_has_track(&rows->filter, id) &&
            lp_is_track(lapse_trace_definition(rows->trace, id)) &&
            lp_has_switches(rows->trace, id)) {
            rows->intervals = lp_sched_cursor_open(rows->trace, id);
            rows->failed |= !rows->intervals;
            break;
        }
    }
    return rows->intervals;
}

static bool next_switch(lp_sql_rows *rows) {
    const lp_sched_interval *wait;
    do {
        while (!rows->intervals || !(wait = lp_sched_cursor_next(rows->intervals)) ||
               wait->begin > rows->filter.to)
            if (!open_next_thread(rows))
                return false;
    } while (wait->state == LP_RUNNING || wait->end < rows->filter.from);
    rows->row =
        (lp_sql_row){.start = wait->begin,
                     .end = wait->end,
                     .text = lp_text_of(wait->next_name),
                     .word = wait->state == LP_WAITING ? NULL : lp_thread_state_name(wait->state),
                     .track = (lapse_id)rows->position,
                     .core = wait->core,
                     .from.interval = wait};
    return true;
}

static bool next_call(lp_sql_rows *rows) {
    lp_sql_row *row = &rows->row;
    int64_t last = LP_MIN(rows->filter.to, lapse_trace_get_info(rows->trace)->last_stack);
    if (row->call.symbol)
        row->call = lp_outer_call(rows->trace, row->call);
    while (!row->call.symbol && (int64_t)rows->position < last) {
        row->stack = (lapse_stack_id)++rows->position;
        row->call = lp_innermost_call(rows->trace, row->stack);
    }
    row->depth = row->call.index;
    return row->call.symbol;
}

static void sum_discards(void *context, lapse_id track, const lp_discards *discards) {
    lp_sql_rows *rows = context;
    if (!discards->count)
        return;
    uint64_t key = lp_hash_number(track, (uint64_t)discards->site << 32 | discards->parent_site);
    uint64_t *position = lp_map_insert(&rows->index_of_discards, key);
    if (!position || !LP_RESERVE(rows->discards, rows->discard_capacity, rows->discard_count + 1)) {
        rows->failed = true;
        return;
    }
    if (!*position) {
        rows->discards[rows->discard_count++] = (lp_sql_row){
            .subject = discards->site, .track = track, .zone_site = discards->parent_site};
        *position = rows->discard_count;
    }
    rows->discards[*position - 1].number += discards->count;
    rows->discards[*position - 1].size += (uint64_t)discards->total_ns;
}

static bool next_discards(lp_sql_rows *rows) {
    if (rows->position == rows->discard_count)
        return false;
    rows->row = rows->discards[rows->position++];
    return true;
}

static bool next_definition(lp_sql_rows *rows) {
    int64_t last_id = LP_MIN(rows->filter.to, lapse_trace_get_info(rows->trace)->last_id);
    while ((int64_t)rows->position < last_id) {
        const lapse_definition *found =
            lapse_trace_definition(rows->trace, (lapse_id)++rows->position);
        if (!found || found->kind < rows->table->first || found->kind > rows->table->last)
            continue;
        rows->row = (lp_sql_row){.number = (uint64_t)found->number,
                                 .word = found->kind == LAPSE_DEFINES_PLOT
                                             ? lp_plot_format_word(found->number)
                                             : lp_track_kind_word(found->kind),
                                 .subject = found->id,
                                 .track = found->id,
                                 .flags = found->flags};
        return true;
    }
    return false;
}

static bool next_warning(lp_sql_rows *rows) {
    if (rows->position == rows->warnings.count)
        return false;
    const lapse_warning *warning = &rows->warnings.warnings[rows->position++];
    rows->row = (lp_sql_row){
        .number = warning->count, .text = lp_text_of(warning->text), .word = warning->kind};
    return true;
}

static bool next_column(lp_sql_rows *rows) {
    if (!rows->described->columns[rows->position].name) {
        rows->described++;
        rows->position = 0;
    }
    if (!rows->described->name)
        return false;
    const lp_sql_column *column = &rows->described->columns[rows->position++];
    rows->row = (lp_sql_row){.run_time_name = lp_text_of(rows->described->name),
                             .text = lp_text_of(column->name),
                             .word = column->type};
    return true;
}

/* One track has a cursor of its own. Several are picked out of all, which keeps them in order. */
static bool open_events(lp_sql_rows *rows) {
    if (rows->table->first == LAPSE_EVENT_FRAME &&
        !lp_frame_pauses_load(rows->trace, &rows->pauses))
        return false;
    lapse_id track = rows->filter.tracks ? next_track(rows) : 0;
    if (rows->filter.tracks && !track)
        return true;
    if (track && next_track(rows))
        track = 0;
    rows->events = lapse_events_open(rows->trace, LAPSE_FAMILY_OF(rows->table->first), track,
                                     rows->filter.from, rows->filter.to);
    return rows->events != NULL;
}

static bool open_source(lp_sql_rows *rows) {
    const lp_filter *filter = &rows->filter;
    switch (rows->table->source) {
    case LP_SQL_ZONES:
        return filter->tracks || open_zones(rows, 0);
    case LP_SQL_EVENTS:
        return open_events(rows);
    case LP_SQL_HOLDS:
        return (rows->holds = lp_holds_open(rows->trace, filter, NULL)) != NULL;
    case LP_SQL_ALLOCATIONS:
        return (rows->allocations = lp_allocations_open(rows->trace, filter, NULL)) != NULL;
    case LP_SQL_SAMPLES:
        return (rows->samples = lp_sample_cursor_open(rows->trace, filter, (lp_zone_kinds){0})) !=
               NULL;
    case LP_SQL_DEFINITIONS:
    case LP_SQL_STACKS:
        rows->position = filter->from > 0 ? (size_t)filter->from - 1 : 0;
        return true;
    case LP_SQL_WARNINGS:
        return lp_collect_warnings(rows->trace, &rows->warnings);
    case LP_SQL_DISCARDS:
        lp_store_discards(rows->trace, 0, INT64_MIN, INT64_MAX, sum_discards, rows);
        return !rows->failed;
    default:
        return true;
    }
}

lp_sql_rows *lp_sql_rows_open(lapse_trace *trace, const lp_sql_table *table,
                              const lp_filter *filter, const lp_site_choice *sites,
                              lp_run_meter *meter) {
    lp_sql_rows *rows = malloc(sizeof *rows);
    if (!rows)
        return NULL;
    *rows = (lp_sql_rows){.trace = trace,
                          .table = table,
                          .filter = *filter,
                          .sites = sites,
                          .row.meter = meter,
                          .described = lp_sql_tables};
    if (open_source(rows))
        return rows;
    lp_sql_rows_close(rows);
    return NULL;
}

const lp_sql_row *lp_sql_rows_next(lp_sql_rows *rows) {
    static bool (*const next[LP_SQL_SOURCES])(lp_sql_rows *) = {
        [LP_SQL_ZONES] = next_zone,        [LP_SQL_EVENTS] = next_event,
        [LP_SQL_HOLDS] = next_hold,        [LP_SQL_ALLOCATIONS] = next_allocation,
        [LP_SQL_DISCARDS] = next_discards, [LP_SQL_DEFINITIONS] = next_definition,
        [LP_SQL_WARNINGS] = next_warning,  [LP_SQL_SCHEMA] = next_column,
        [LP_SQL_SAMPLES] = next_sample,    [LP_SQL_SWITCHES] = next_switch,
        [LP_SQL_STACKS] = next_call};
    return next[rows->table->source](rows) ? &rows->row : NULL;
}

bool lp_sql_rows_close(lp_sql_rows *rows) {
    if (!rows)
        return true;
    bool whole = !rows->failed && !lp_progress_is_cancelled();
    lapse_zones_close(rows->zones);
    lapse_events_close(rows->events);
    lp_warnings_free(&rows->warnings);
    lp_pauses_free(&rows->pauses);
    if (rows->holds)
        whole &= lp_holds_close(rows->holds);
    if (rows->allocations)
        whole &= lp_allocations_close(rows->allocations);
    if (rows->samples)
        whole &= lp_sample_cursor_close(rows->samples);
    lp_sched_cursor_close(rows->intervals);
    lp_map_free(&rows->index_of_discards);
    free(rows->discards);
    free(rows);
    return whole;
}
