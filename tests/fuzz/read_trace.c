#include "fuzz.h"

#include "store/trace.h"
#include "text/text.h"

/* A few bytes may rightly hold millions of zones, which would only slow the search. */
enum {
    MAX_ITEMS = 20000
};

/* Has the sanitizer check that all of it can be read. */
static void touch(lapse_text text) {
    static volatile char sink;
    if (text.size)
        sink = (char)(sink ^ text.bytes[0] ^ text.bytes[text.size - 1]);
}

static void require_defined(const lapse_trace *trace, lapse_id id) {
    REQUIRE(!id || lapse_trace_definition(trace, id));
}

static void require_stack(const lapse_trace *trace, lapse_stack_id id) {
    REQUIRE(!id || lapse_trace_stack(trace, id));
}

static void read_stacks(const lapse_trace *trace) {
    for (lapse_stack_id id = 1; id <= LP_MIN(lapse_trace_get_info(trace)->last_stack, MAX_ITEMS);
         id++) {
        const lapse_stack *stack = lapse_trace_stack(trace, id);
        REQUIRE(stack && stack->caller < id);
        const lapse_location *location = lapse_trace_location(trace, stack->location);
        REQUIRE(location && location->symbol);
        require_defined(trace, location->module);
        for (const lapse_symbol *symbol = location->symbol; symbol; symbol = symbol->inlined_into) {
            const lapse_function *function = lapse_trace_function(trace, symbol->function);
            REQUIRE(function);
            touch(lp_text_of(function->name));
            touch(lp_text_of(function->file));
            touch(lp_text_of(symbol->file));
        }
    }
}

static void read_definitions(const lapse_trace *trace) {
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *definition = lapse_trace_definition(trace, id);
        REQUIRE(definition);
        require_defined(trace, definition->parent);
        touch(lp_text_of(definition->name));
        touch(lp_text_of(definition->detail));
        touch(lp_text_of(definition->file));
    }
}

static void read_zones(lapse_trace *trace) {
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    REQUIRE(cursor);
    const lapse_zone *zone;
    for (int i = 0; i < MAX_ITEMS && (zone = lapse_zones_next(cursor)); i++) {
        REQUIRE(zone->begin <= zone->end && zone->depth < LAPSE_MAX_DEPTH);
        require_defined(trace, zone->site);
        require_defined(trace, zone->track);
        if (zone->depth)
            require_defined(trace, lapse_zones_ancestor(cursor, zone->depth - 1));
        if (zone->notes) {
            touch(zone->notes->name);
            touch(zone->notes->text);
            require_stack(trace, zone->notes->stack);
        }
    }
    lapse_zones_close(cursor);
}

static void read_events(lapse_trace *trace, lapse_event_family family) {
    lapse_event_cursor *cursor = lapse_events_open(trace, family, 0, INT64_MIN, INT64_MAX);
    REQUIRE(cursor);
    const lapse_event *event;
    for (int i = 0; i < MAX_ITEMS && (event = lapse_events_next(cursor)); i++) {
        require_defined(trace, event->track);
        require_defined(trace, event->subject);
        require_defined(trace, event->zone_site);
        require_stack(trace, event->stack);
        touch(event->text);
    }
    lapse_events_close(cursor);
}

void fuzz_read_trace(lapse_trace *trace) {
    read_definitions(trace);
    read_stacks(trace);
    read_zones(trace);
    for (unsigned family = 1; family < LP_FAMILY_COUNT; family++)
        read_events(trace, (lapse_event_family)family);
    const lapse_warning *warning;
    for (size_t i = 0; (warning = lapse_trace_warning(trace, i)); i++)
        touch(lp_text_of(warning->text));
}
