#include "convert/timeline.h"

#include "base/map.h"
#include "convert/track_labels.h"
#include "store/zone_walk.h"
#include "text/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct pool_usage {
    lp_map size_at_address;
    uint64_t bytes;
} pool_usage;

typedef struct walk {
    lapse_trace *trace;
    lp_item_visitor *visit;
    void *context;
    bool going;
    lp_buffer text;
    lp_map open_rows; /* to twice the holds or suspends, plus WAITING */
    lp_map pools;     /* to a pool_usage from malloc */
} walk;

enum {
    WAITING = 1,
    ONE_OPEN = 2
};

static void emit(walk *state, lp_export_item *item, lp_shape shape, int64_t time) {
    item->shape = shape;
    item->time = LP_MAX(time, 0);
    state->going = state->going && !state->text.failed && state->visit(state->context, item);
}

static void add_number(lp_export_item *item, const char *key, int64_t number) {
    item->arguments[item->argument_count++] = (lp_argument){key, {NULL, 0}, number};
}

static void add_text(lp_export_item *item, const char *key, lapse_text text) {
    item->arguments[item->argument_count++] =
        (lp_argument){key, {text.size ? text.bytes : "", text.size}, 0};
}

static void name_after_site(const walk *state, lp_export_item *item, lapse_id site,
                            lapse_text run_time_name) {
    item->site = site;
    item->name = lp_label_of_site(state->trace, site, run_time_name);
    item->has_run_time_name = run_time_name.size > 0;
}

static const char *name_of(const walk *state, lapse_id id, const char *unnamed) {
    const lapse_definition *definition = lapse_trace_definition(state->trace, id);
    return definition && *definition->name ? definition->name : unnamed;
}

static uint64_t row_id(const lapse_event *event, uint64_t which) {
    uint64_t seed = (uint64_t)event->track << 8 | LAPSE_FAMILY_OF(event->type);
    return lp_hash_number(seed, which) | (uint64_t)1 << 63;
}

static lapse_text joined(walk *state, const char *first, const char *second) {
    state->text.size = 0;
    lp_put_chars(&state->text, first);
    lp_put_chars(&state->text, second);
    return lp_buffer_text(&state->text);
}

static bool on_zone_begin(void *context, const lapse_zone *zone) {
    walk *state = context;
    lp_export_item item = {.track = zone->track, .duration = -1};
    if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
        item.duration = LP_MAX(zone->end, 0) - LP_MAX(zone->begin, 0);
    name_after_site(state, &item, zone->site, lp_run_time_name(zone));
    if (zone->notes && zone->notes->text.size)
        add_text(&item, "text", zone->notes->text);
    if (zone->notes && zone->notes->has_value)
        add_number(&item, "value", zone->notes->value);
    emit(state, &item, LP_ZONE_BEGIN, zone->begin);
    return state->going;
}

static void on_zone_end(void *state, const lapse_zone *zone) {
    lp_export_item item = {.track = zone->track};
    item.name = lp_label_of_site(((walk *)state)->trace, zone->site, lp_run_time_name(zone));
    if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
        emit(state, &item, LP_ZONE_END, zone->end);
}

/* For an event that tells of the time before it. */
static void emit_past_span(walk *state, lp_export_item *item, const lapse_event *event,
                           uint64_t row) {
    item->id = row_id(event, row);
    item->row_name = item->name;
    emit(state, item, LP_SPAN_BEGIN, event->time - event->duration);
    item->argument_count = 0;
    emit(state, item, LP_SPAN_END, event->time);
}

/* Null if memory ran out. Call forget_if_closed when done with it. */
static uint64_t *open_on_row(walk *state, uint64_t row) {
    uint64_t *open = lp_map_insert(&state->open_rows, row);
    state->going &= open != NULL;
    return open;
}

static void forget_if_closed(walk *state, uint64_t row, const uint64_t *open) {
    if (!*open)
        lp_map_remove(&state->open_rows, row);
}

static void on_pause(walk *state, lp_export_item *item, const lapse_event *event) {
    item->row_name = item->name = lp_text_of("suspended");
    item->id = row_id(event, LAPSE_EVENT_SUSPEND);
    uint64_t *open = open_on_row(state, item->id);
    if (!open)
        return;
    uint64_t wanted = event->type == LAPSE_EVENT_SUSPEND ? ONE_OPEN : 0;
    if (*open != wanted)
        emit(state, item, wanted ? LP_SPAN_BEGIN : LP_SPAN_END, event->time);
    *open = wanted;
    forget_if_closed(state, item->id, open);
}

static lapse_text hexadecimal(char (*digits)[20], uint64_t address) {
    return (lapse_text){*digits, (size_t)snprintf(*digits, sizeof *digits, "0x%" PRIx64, address)};
}

static void on_state(walk *state, const lapse_event *event) {
    lp_export_item item = {.track = event->track, .category = LP_CATEGORY_STATE};
    char address[20];
    switch (event->type) {
    case LAPSE_EVENT_SUSPEND:
    case LAPSE_EVENT_RESUME:
        on_pause(state, &item, event);
        break;
    case LAPSE_EVENT_GAP:
        item.name = lp_text_of("data lost");
        add_number(&item, "zones", (int64_t)event->number);
        add_number(&item, "events", (int64_t)event->size);
        emit_past_span(state, &item, event, event->type);
        break;
    case LAPSE_EVENT_STALL:
        item.name = lp_text_of("waiting for the profiler");
        emit_past_span(state, &item, event, event->type);
        break;
    case LAPSE_EVENT_CRASH:
        item.name = lp_text_of("crash");
        add_number(&item, "signal", (int64_t)event->number);
        add_text(&item, "address", hexadecimal(&address, event->size));
        add_text(&item, "zones", event->text);
        emit(state, &item, LP_INSTANT, event->time);
        break;
    case LAPSE_EVENT_ATTACH:
    case LAPSE_EVENT_EXIT:
        item.name = lp_text_of(event->type == LAPSE_EVENT_EXIT ? "exit" : "attach");
        emit(state, &item, LP_INSTANT, event->time);
        break;
    default:
        break;
    }
}

static void on_frame(walk *state, const lapse_event *event) {
    lp_export_item item = {.track = event->track,
                           .name = lp_text_of(name_of(state, event->subject, LP_MAIN_FRAMES)),
                           .category = event->flags & LAPSE_FRAME_IS_STARTUP
                                           ? LP_CATEGORY_STARTUP_FRAME
                                           : LP_CATEGORY_FRAME};
    const lapse_definition *set = lapse_trace_definition(state->trace, event->subject);
    if (set && set->parent)
        item.track = set->parent;
    add_number(&item, "value", (int64_t)event->number);
    emit_past_span(state, &item, event, event->subject);
}

static void on_message(walk *state, const lapse_event *event) {
    lp_export_item item = {.track = event->track};
    if (event->type == LAPSE_EVENT_MESSAGE) {
        item.name = event->text;
        item.category = LP_CATEGORY_MESSAGE;
        add_number(&item, "severity", event->flags);
        if (event->number)
            add_number(&item, "color", (int64_t)event->number);
    } else {
        name_after_site(state, &item, event->subject, event->text);
    }
    emit(state, &item, LP_INSTANT, event->time);
}

static void make_counter(const walk *state, lp_export_item *item, const lapse_event *event) {
    const lapse_definition *subject = lapse_trace_definition(state->trace, event->subject);
    if (subject && subject->parent)
        item->track = subject->parent;
    item->id = event->subject | (uint64_t)1 << 62;
    item->category = NULL;
    item->argument_count = 0;
    item->format = subject && subject->kind == LAPSE_DEFINES_PLOT
                       ? (lapse_plot_format)subject->number
                       : LAPSE_PLOT_BYTES;
}

static void on_value(walk *state, const lapse_event *event) {
    lp_export_item item = {.track = event->track,
                           .name = lp_text_of(name_of(state, event->subject, "(unnamed)")),
                           .category = LP_CATEGORY_VALUE};
    if (lp_value_number(event, &item.real) && isfinite(item.real)) {
        item.is_integer = lp_value_integer(event, &item.integer);
        make_counter(state, &item, event);
        emit(state, &item, LP_COUNTER, event->time);
    } else {
        state->text.size = 0;
        lp_value_format(&state->text, event);
        add_text(&item, "text", lp_buffer_text(&state->text));
        emit(state, &item, LP_INSTANT, event->time);
    }
}

static void on_lock(walk *state, const lapse_event *event) {
    const char *name = name_of(state, event->subject, "lock");
    const char *hold = event->flags & LAPSE_LOCK_SHARED ? "share " : "hold ";
    lp_export_item item = {.track = event->track,
                           .category = LP_CATEGORY_LOCK,
                           .id = row_id(event, event->number),
                           .row_name = lp_text_of(name)};
    uint64_t *open = open_on_row(state, item.id);
    if (!open)
        return;
    bool was_waiting = *open & WAITING;
    if (was_waiting) {
        item.name = joined(state, "wait for ", name);
        emit(state, &item, LP_SPAN_END, event->time);
        *open -= WAITING;
    }
    if (event->type == LAPSE_EVENT_LOCK_WAIT) {
        item.name = joined(state, "wait for ", name);
        emit(state, &item, LP_SPAN_BEGIN, event->time);
        *open += WAITING;
    } else if (event->type == LAPSE_EVENT_LOCK_OBTAIN) {
        item.name = joined(state, hold, name);
        emit(state, &item, LP_SPAN_BEGIN, event->time);
        *open += ONE_OPEN;
    } else if (event->type == LAPSE_EVENT_LOCK_RELEASE && *open) {
        item.name = joined(state, hold, name);
        emit(state, &item, LP_SPAN_END, event->time);
        *open -= ONE_OPEN;
    } else if (event->type == LAPSE_EVENT_LOCK_GIVE_UP) {
        item.name = joined(state, "give up on ", name);
        emit(state, &item, LP_INSTANT, event->time);
    } else if (event->type == LAPSE_EVENT_LOCK_MARK) {
        name_after_site(state, &item, event->subject, (lapse_text){0});
        emit(state, &item, LP_INSTANT, event->time);
    }
    forget_if_closed(state, item.id, open);
}

static pool_usage *account(walk *state, const lapse_event *event) {
    uint64_t *slot = lp_map_insert(&state->pools, event->subject);
    if (slot && !*slot)
        *slot = (uintptr_t)calloc(1, sizeof(pool_usage));
    pool_usage *pool = slot ? (pool_usage *)(uintptr_t)*slot : NULL;
    uint64_t *size = pool ? lp_map_insert(&pool->size_at_address, event->number) : NULL;
    if (!size)
        return NULL;
    pool->bytes -= *size;
    if (event->type == LAPSE_EVENT_ALLOCATE) {
        *size = event->size;
        pool->bytes += event->size;
    } else if (event->type == LAPSE_EVENT_FREE) {
        lp_map_remove(&pool->size_at_address, event->number);
    } else {
        lp_map_free(&pool->size_at_address);
        pool->bytes = 0;
    }
    return pool;
}

static void on_memory(walk *state, const lapse_event *event) {
    if (event->type > LAPSE_EVENT_ALLOCATE)
        return;
    const pool_usage *pool = account(state, event);
    if (!pool) {
        state->going = false;
        return;
    }
    const char *name = name_of(state, event->subject, "default");
    lp_export_item item = {.track = event->track,
                           .category = LP_CATEGORY_MEMORY,
                           .name = lp_text_of(event->type == LAPSE_EVENT_ALLOCATE ? "allocate"
                                              : event->type == LAPSE_EVENT_FREE   ? "free"
                                                                                  : "free all")};
    char address[20];
    add_text(&item, "pool", lp_text_of(name));
    if (event->type != LAPSE_EVENT_FREE_ALL)
        add_text(&item, "address", hexadecimal(&address, event->number));
    if (event->type == LAPSE_EVENT_ALLOCATE)
        add_number(&item, "size", (int64_t)event->size);
    emit(state, &item, LP_INSTANT, event->time);

    make_counter(state, &item, event);
    item.name = joined(state, "memory: ", name);
    item.is_integer = true;
    item.integer = (int64_t)pool->bytes;
    emit(state, &item, LP_COUNTER, event->time);
}

static void on_flow(walk *state, const lapse_event *event) {
    lp_export_item item = {.track = event->track,
                           .name = lp_text_of("flow"),
                           .category = LP_CATEGORY_FLOW,
                           .id = event->number};
    emit(state, &item,
         event->type == LAPSE_EVENT_FLOW_BEGIN ? LP_FLOW_BEGIN
         : event->type == LAPSE_EVENT_FLOW_END ? LP_FLOW_END
                                               : LP_FLOW_STEP,
         event->time);
}

bool lp_walk_timeline(lapse_trace *trace, lp_item_visitor *visit, void *context) {
    static void (*const handlers[])(walk *, const lapse_event *) = {
        [LAPSE_FAMILY_STATE] = on_state,      [LAPSE_FAMILY_FRAMES] = on_frame,
        [LAPSE_FAMILY_MESSAGES] = on_message, [LAPSE_FAMILY_PLOTS] = on_value,
        [LAPSE_FAMILY_LOCKS] = on_lock,       [LAPSE_FAMILY_MEMORY] = on_memory,
        [LAPSE_FAMILY_FLOWS] = on_flow};
    walk state = {.trace = trace, .visit = visit, .context = context, .going = true};
    if (!lp_walk_zones(trace, NULL, INT64_MIN, INT64_MAX,
                       &(lp_zone_visitor){on_zone_begin, on_zone_end, &state}))
        state.going = false;
    for (size_t family = 1; family < sizeof handlers / sizeof *handlers && state.going; family++) {
        lapse_event_cursor *cursor =
            lapse_events_open(trace, (lapse_event_family)family, 0, INT64_MIN, INT64_MAX);
        state.going = cursor != NULL;
        for (const lapse_event *event; state.going && (event = lapse_events_next(cursor));)
            handlers[family](&state, event);
        lapse_events_close(cursor);
    }

    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&state.pools, &position));) {
        pool_usage *pool = (pool_usage *)(uintptr_t)entry->value;
        if (pool)
            lp_map_free(&pool->size_at_address);
        free(pool);
    }
    lp_map_free(&state.pools);
    lp_map_free(&state.open_rows);
    lp_buffer_free(&state.text);
    return state.going;
}
