/* list_trace TRACE: all that the public reader gives, a line for each thing. Fields that are zero
 * are left out, so a field that is added later does not change the listing of an older trace. */
#include <inttypes.h>
#include <lapse/reader.h>
#include <stdio.h>
#include <string.h>

#define NUMBER(thing, field) list_number(#field, (int64_t)(thing)->field)
#define STRING(thing, field) list_text(#field, (lapse_text){(thing)->field, strlen((thing)->field)})
#define TEXT(thing, field) list_text(#field, (thing)->field)

static void list_number(const char *name, int64_t number) {
    if (number)
        printf(" %s=%" PRId64, name, number);
}

static void list_text(const char *name, lapse_text text) {
    if (text.size)
        printf(" %s=", name);
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        printf(byte > ' ' && byte < 127 && byte != '%' ? "%c" : "%%%02x", byte);
    }
}

static void list_definition(const lapse_definition *definition) {
    printf("definition");
    NUMBER(definition, kind);
    NUMBER(definition, id);
    NUMBER(definition, parent);
    NUMBER(definition, flags);
    STRING(definition, name);
    STRING(definition, detail);
    STRING(definition, file);
    NUMBER(definition, line);
    NUMBER(definition, color);
    NUMBER(definition, number);
    printf("\n");
}

static void list_stack(const lapse_trace *trace, lapse_stack_id id) {
    for (const lapse_stack *stack; (stack = lapse_trace_stack(trace, id)); id = stack->caller) {
        const lapse_location *location = lapse_trace_location(trace, stack->location);
        printf("\n  location");
        NUMBER(location, address);
        NUMBER(location, module);
        NUMBER(location, flags);
        for (const lapse_symbol *at = location->symbol; at; at = at->inlined_into) {
            const lapse_function *function = lapse_trace_function(trace, at->function);
            printf(" | %s:%" PRId32 " in", at->file, at->line);
            STRING(function, name);
            STRING(function, file);
            NUMBER(function, line);
            NUMBER(function, module);
        }
    }
}

static void list_zone(const lapse_trace *trace, const lapse_zone *zone) {
    printf("zone");
    NUMBER(zone, track);
    NUMBER(zone, site);
    NUMBER(zone, parent_site);
    NUMBER(zone, begin);
    NUMBER(zone, end);
    NUMBER(zone, child_ns);
    NUMBER(zone, recursive_ns);
    NUMBER(zone, depth);
    NUMBER(zone, flags);
    if (zone->notes) {
        TEXT(zone->notes, name);
        TEXT(zone->notes, text);
        NUMBER(zone->notes, value);
        NUMBER(zone->notes, has_value);
        NUMBER(zone->notes, color);
        NUMBER(zone->notes, begin_core);
        NUMBER(zone->notes, end_core);
        list_stack(trace, zone->notes->stack);
    }
    printf("\n");
}

static void list_event(const lapse_trace *trace, const lapse_event *event) {
    printf("event");
    NUMBER(event, type);
    NUMBER(event, time);
    NUMBER(event, track);
    NUMBER(event, subject);
    NUMBER(event, zone_site);
    NUMBER(event, duration);
    NUMBER(event, number);
    NUMBER(event, size);
    NUMBER(event, flags);
    NUMBER(event, core);
    TEXT(event, text);
    list_stack(trace, event->stack);
    printf("\n");
}

static void list_totals(const lapse_trace *trace) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    printf("trace");
    NUMBER(info, format_version);
    NUMBER(info, complete);
    NUMBER(info, end);
    NUMBER(info, zones);
    NUMBER(info, unfinished_zones);
    NUMBER(info, lost_zones);
    NUMBER(info, lost_events);
    printf("\n");
    const lapse_warning *warning;
    for (size_t i = 0; (warning = lapse_trace_warning(trace, i)); i++)
        printf("warning %s %" PRIu64 " %s\n", warning->kind, warning->count, warning->text);
}

int main(int count, char **arguments) {
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(arguments[count - 1], LAPSE_OPEN_VERIFY, &error);
    if (!trace) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    list_totals(trace);
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++)
        list_definition(lapse_trace_definition(trace, id));

    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(zones));)
        list_zone(trace, zone);
    lapse_zones_close(zones);

    for (unsigned family = 1; family <= LAPSE_FAMILY_OF(0xff); family++) {
        lapse_event_cursor *events = lapse_events_open(trace, family, 0, INT64_MIN, INT64_MAX);
        for (const lapse_event *event; events && (event = lapse_events_next(events));)
            list_event(trace, event);
        lapse_events_close(events);
    }
    lapse_trace_close(trace);
    return 0;
}
