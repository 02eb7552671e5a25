#include "convert/copy.h"

#include "convert/trace_output.h"
#include "convert/track_labels.h"
#include "convert/track_writer.h"
#include "format/block.h"
#include "format/catalog.h"
#include "store/cursors/zone_walk.h"
#include "store/owners.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct copier {
    lapse_trace *trace;
    lp_part part;
    lp_encoder *encoder;
    int64_t clock_offset;
    bool has_suspension, failed;

    lp_track_label *labels;
    lapse_id *new_ids;
    lapse_location_id *new_locations;
    lapse_stack_id *new_stacks;
    bool *kept; /* of tracks and processes */

    lp_track_writer *writer;
    unsigned skipped_depth; /* open zones that are left out */
} copier;

static int64_t on_clock(const copier *state, int64_t time) {
    return lp_clamp_time(lp_clamp_time(time) + state->clock_offset);
}

/* The copy may start later than the trace did, and all of it is on one clock. */
static void adapt_dates(const copier *state, lapse_definition *property, char (*digits)[72]) {
    char *end;
    long long ns = strtoll(property->detail, &end, 10);
    int64_t start_unix_ns;
    lp_store_start_unix_ns(state->trace, &start_unix_ns);
    int64_t zero = lp_clamp_time(start_unix_ns - state->clock_offset);
    lp_clock_reading reading;
    if (lp_parse_clock_reading(property, &reading))
        (void)snprintf(*digits, sizeof *digits, "%" PRId64 " %" PRId64 " %" PRId64,
                       reading.unix_ns - zero, reading.unix_ns, reading.error_ns);
    else if (!*end && strcmp(property->name, LP_CLOCK_ZERO_PROPERTY) == 0)
        (void)snprintf(*digits, sizeof *digits, "%" PRId64, zero);
    else if (!*end && state->part.from > 0 && strcmp(property->name, "start_unix_ns") == 0)
        (void)snprintf(*digits, sizeof *digits, "%" PRId64, lp_wrapping_add(ns, state->part.from));
    else
        return;
    property->detail = *digits;
}

/* Defines it at its first use. `hops` bounds the parents, which a bad file may put in a ring. */
static lapse_id copy_definition(copier *state, lapse_id id, int hops) {
    if (!id || state->new_ids[id] || !hops || !lapse_trace_definition(state->trace, id))
        return state->new_ids[id];
    lapse_definition definition = *lapse_trace_definition(state->trace, id);
    char digits[72];
    definition.parent = copy_definition(state, definition.parent, hops - 1);
    if (definition.kind == LAPSE_DEFINES_PROPERTY)
        adapt_dates(state, &definition, &digits);
    state->new_ids[id] = lp_encoder_define(state->encoder, &definition);
    state->failed |= !state->new_ids[id];
    return state->new_ids[id];
}

static lapse_id new_id(copier *state, lapse_id id) {
    return copy_definition(state, id, 4);
}

static void copy_symbols(copier *state, const lapse_location *location, lapse_location_id copy) {
    lp_symbol_list list;
    list.count = 0;
    for (const lapse_symbol *symbol = location->symbol;
         symbol && (location->flags & (LAPSE_LOCATION_IS_RESOLVED | LAPSE_LOCATION_IS_STRIPPED));
         symbol = symbol->inlined_into) {
        const lapse_function *function = lapse_trace_function(state->trace, symbol->function);
        list.symbols[list.count++] = (lp_symbol_record){function->name, function->file,
                                                        symbol->file, function->line, symbol->line};
    }
    lp_encoder_symbols(state->encoder, copy, &list);
}

static lapse_location_id new_location(copier *state, lapse_location_id id) {
    lapse_location_id *copy = &state->new_locations[id];
    if (*copy)
        return *copy;
    const lapse_location *location = lapse_trace_location(state->trace, id);
    *copy = lp_encoder_location(state->encoder, new_id(state, location->module), location->address);
    if (location->flags & LAPSE_LOCATION_WAS_LOOKED_UP)
        copy_symbols(state, location, *copy);
    return *copy;
}

static lapse_stack_id new_stack(copier *state, lapse_stack_id id) {
    if (!id || state->new_stacks[id])
        return state->new_stacks[id];
    lapse_location_id locations[LAPSE_MAX_STACK_DEPTH];
    size_t count = 0;
    for (const lapse_stack *stack = lapse_trace_stack(state->trace, id); stack;
         stack = lapse_trace_stack(state->trace, stack->caller))
        locations[count++] = new_location(state, stack->location);
    state->new_stacks[id] = lp_encoder_stack(state->encoder, locations, count);
    state->failed |= !state->new_stacks[id];
    return state->new_stacks[id];
}

/* Sites and modules are left until they are used. */
static void copy_definitions(copier *state) {
    lapse_id last_id = lapse_trace_get_info(state->trace)->last_id;
    for (lapse_id id = 1; id <= last_id; id++) {
        bool is_track = lp_is_track(lapse_trace_definition(state->trace, id)) ||
                        state->labels[id].process == id;
        if (is_track && (!state->part.tracks || state->part.tracks[id]))
            state->kept[id] = state->kept[state->labels[id].process] = true;
    }
    for (lapse_id id = 1; id <= last_id; id++) {
        const lapse_definition *definition = lapse_trace_definition(state->trace, id);
        bool is_site_or_track = !definition || lp_is_known_by_content(definition->kind) ||
                                lp_is_track(definition) || state->labels[id].process == id;
        if (state->kept[id] ||
            (!is_site_or_track && (!definition->parent || state->kept[definition->parent])))
            new_id(state, id);
    }
}

/* Whether something that lasts from `begin` to `end` does more than touch the range. */
static bool is_in_range(const copier *state, int64_t begin, int64_t end) {
    return (end > state->part.from || begin >= state->part.from) &&
           (begin < state->part.to || end <= state->part.to);
}

static bool on_zone_begin(void *context, const lapse_zone *zone) {
    copier *state = context;
    if (state->skipped_depth || !is_in_range(state, zone->begin, zone->end)) {
        state->skipped_depth++;
        return true;
    }
    lapse_id site = new_id(state, zone->site);
    if (!state->failed)
        lp_track_writer_begin(state->writer, state->new_ids[zone->track], site,
                              on_clock(state, zone->begin));
    return !state->failed;
}

static void on_zone_end(void *context, const lapse_zone *zone) {
    copier *state = context;
    if (state->skipped_depth) {
        state->skipped_depth--;
        return;
    }
    lapse_zone_notes notes;
    if (zone->notes) {
        notes = *zone->notes;
        notes.stack = new_stack(state, notes.stack);
    }
    lp_track_writer_discarded(state->writer, zone->discarded_ns);
    lp_track_writer_end(state->writer, state->new_ids[zone->track],
                        on_clock(state, LP_MIN(zone->end, state->part.to)),
                        zone->end > state->part.to ? LAPSE_ZONE_UNFINISHED : zone->flags,
                        zone->notes ? &notes : NULL);
}

static void copy_zones(copier *state) {
    state->writer = lp_track_writer_create(state->encoder);
    state->failed |= !state->writer ||
                     !lp_walk_zones(state->trace, state->kept, state->part.from, state->part.to,
                                    &(lp_zone_visitor){on_zone_begin, on_zone_end, state});
    state->failed |= !lp_track_writer_close(state->writer);
}

static void copy_discards(void *context, const lp_steps *block) {
    copier *state = context;
    if (!state->kept[block->track] || state->failed)
        return;
    lp_discards *rows = calloc((size_t)block->discard_count + 1, sizeof *rows);
    for (uint32_t i = 0; rows && i < block->discard_count; i++) {
        rows[i] = block->discards[i];
        rows[i].site = new_id(state, rows[i].site);
        rows[i].parent_site = new_id(state, rows[i].parent_site);
    }
    lp_steps copy = {.track = state->new_ids[block->track],
                     .discards = rows,
                     .discard_count = block->discard_count,
                     .discards_from = on_clock(state, block->discards_from),
                     .discards_to = on_clock(state, block->discards_to)};
    lp_open_zones none = {0};
    state->failed |= !rows;
    if (!state->failed)
        lp_encoder_zones(state->encoder, &copy, &none, NULL, NULL);
    free(none.zones);
    free(rows);
}

static void write_event(copier *state, lapse_event event) {
    /* Frames are the whole process's, whichever thread marks them. */
    if (!state->kept[event.track] && event.type == LAPSE_EVENT_FRAME)
        event.track = state->labels[event.track].process;
    if (!state->kept[event.track])
        return;
    state->has_suspension |= event.type == LAPSE_EVENT_SUSPEND;
    event.time = on_clock(state, event.time);
    event.track = new_id(state, event.track);
    event.subject = new_id(state, event.subject);
    event.zone_site = new_id(state, event.zone_site);
    event.stack = new_stack(state, event.stack);
    lp_encoder_event(state->encoder, &event);
}

static void copy_events(copier *state, lapse_event_family family) {
    lapse_event_cursor *cursor =
        lapse_events_open(state->trace, family, 0, state->part.from, state->part.to);
    state->failed |= !cursor;
    for (const lapse_event *event; !state->failed && (event = lapse_events_next(cursor));)
        if (is_in_range(state, event->time - event->duration, event->time))
            write_event(state, *event);
    lapse_events_close(cursor);
}

/* Says what the range starts from: that locks and memory have a past, and who is suspended. */
static void copy_opening_state(copier *state) {
    lapse_id last_id = lapse_trace_get_info(state->trace)->last_id;
    bool *suspended = calloc((size_t)last_id + 1, sizeof *suspended);
    lapse_event_cursor *cursor =
        lapse_events_open(state->trace, LAPSE_FAMILY_STATE, 0, INT64_MIN, state->part.from - 1);
    state->failed |= !suspended || !cursor;
    for (const lapse_event *event; !state->failed && (event = lapse_events_next(cursor));)
        if (event->type == LAPSE_EVENT_SUSPEND || event->type == LAPSE_EVENT_RESUME ||
            event->type == LAPSE_EVENT_EXIT)
            suspended[event->track] = event->type == LAPSE_EVENT_SUSPEND;
    for (lapse_id id = 1; id <= last_id && !state->failed; id++) {
        lapse_event event = {.type = LAPSE_EVENT_ATTACH, .time = state->part.from, .track = id};
        if (state->labels[id].process == id)
            write_event(state, event);
        event.type = LAPSE_EVENT_SUSPEND;
        if (suspended[id])
            write_event(state, event);
    }
    lapse_events_close(cursor);
    free(suspended);
}

/* A gap or a stall is told at its end, which may lie past the range that it reaches into. */
static void copy_closing_state(copier *state) {
    int64_t to = state->part.to;
    lapse_event_cursor *cursor =
        lapse_events_open(state->trace, LAPSE_FAMILY_STATE, 0, to + 1, INT64_MAX);
    state->failed |= !cursor;
    for (const lapse_event *event; !state->failed && (event = lapse_events_next(cursor));) {
        lapse_event within = *event;
        within.duration -= within.time - to;
        within.time = to;
        if (within.duration > 0)
            write_event(state, within);
    }
    lapse_events_close(cursor);
}

static void copy_all(copier *state) {
    copy_definitions(state);
    copy_zones(state);
    lp_store_discard_blocks(state->trace, 0, state->part.from, state->part.to, copy_discards,
                            state);
    if (state->part.from > 0)
        copy_opening_state(state);
    for (int family = LAPSE_FAMILY_STATE; family <= LP_LAST_FAMILY; family++)
        copy_events(state, (lapse_event_family)family);
    int64_t end = lapse_trace_get_info(state->trace)->end;
    if (state->part.to < end)
        copy_closing_state(state);
    /* One that is never resumed lasts as long as the trace. */
    if (state->has_suspension)
        lp_encoder_mark_time(state->encoder, on_clock(state, LP_MIN(state->part.to, end)), NULL,
                             NULL);
    const lapse_warning *warning;
    for (size_t i = 0; (warning = lapse_trace_warning(state->trace, i)); i++)
        if (strcmp(warning->kind, "incomplete") != 0 && /* the copy's own end says that, or not */
            strcmp(warning->kind, LP_NO_SYMBOLS_WARNING) != 0)
            lp_encoder_warn(state->encoder, warning->kind, warning->text, warning->count);
}

bool lp_copy_trace_at(lapse_trace *trace, lp_part part, lp_encoder *encoder, int64_t start_time) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    size_t id_count = (size_t)info->last_id + 1;
    copier state = {.trace = trace,
                    .part = part,
                    .encoder = encoder,
                    .clock_offset = start_time,
                    .labels = lp_label_tracks(trace),
                    .new_ids = calloc(id_count, sizeof(lapse_id)),
                    .new_locations =
                        calloc((size_t)info->last_location + 1, sizeof(lapse_location_id)),
                    .new_stacks = calloc((size_t)info->last_stack + 1, sizeof(lapse_stack_id)),
                    .kept = calloc(id_count, sizeof(bool))};
    state.failed =
        !state.labels || !state.new_ids || !state.new_locations || !state.new_stacks || !state.kept;
    if (!state.failed)
        copy_all(&state);
    free(state.labels);
    free(state.new_ids);
    free(state.new_locations);
    free(state.new_stacks);
    free(state.kept);
    return !state.failed;
}

bool lp_copy_trace(lapse_trace *trace, lp_part part, lp_encoder *encoder) {
    return lp_copy_trace_at(trace, part, encoder, lp_store_start_time(trace));
}

int lp_cut_trace(lapse_trace *trace, lp_part part, FILE *stream) {
    lp_trace_output output;
    int64_t start = lp_store_start_time(trace) + lp_clamp_time(LP_MAX(part.from, 0));
    if (!lp_trace_output_open(&output, stream, lp_clamp_time(start)))
        return ENOMEM;
    bool copied = lp_copy_trace(trace, part, output.encoder);
    int error = lp_trace_output_close(&output, copied && lapse_trace_get_info(trace)->complete);
    return error || copied ? error : ENOMEM;
}
