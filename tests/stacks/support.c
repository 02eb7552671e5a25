#include "support.h"

#include "text/text.h"

#include <fnmatch.h>

void check_like(const char *text, const char *pattern, const char *file, int line) {
    if (fnmatch(pattern, text, 0) == 0)
        return;
    print_error("\"%.2000s\" is not like \"%s\"\n", text, pattern);
    _fail(file, line);
}

const char *describe_stack(const lapse_trace *trace, lapse_stack_id id) {
    static lp_buffer text;
    lp_buffer_clear(&text);
    for (const lapse_stack *stack = lapse_trace_stack(trace, id); stack;
         stack = lapse_trace_stack(trace, stack->caller))
        for (const lapse_symbol *symbol = lapse_trace_location(trace, stack->location)->symbol;
             symbol; symbol = symbol->inlined_into)
            lp_put_format(&text, "%s%s%s:%d", text.size ? " < " : "",
                          symbol->inlined_into ? "+" : "",
                          lapse_trace_function(trace, symbol->function)->name, symbol->line);
    return lp_buffer_chars(&text);
}

const char *zone_stack(const char *path, const char *name) {
    lapse_trace *trace = open_store(path, 0);
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    const lapse_zone *zone;
    while ((zone = lapse_zones_next(zones)) &&
           strcmp(lapse_trace_definition(trace, zone->site)->name, name) != 0)
        continue;
    const char *text =
        zone ? describe_stack(trace, zone->notes ? zone->notes->stack : 0) : "absent";
    lapse_zones_close(zones);
    lapse_trace_close(trace);
    return text;
}

static const char *find_stack(const char *path, lapse_event_type type, uint64_t size,
                              const char *wanted) {
    lapse_trace *trace = open_store(path, 0);
    lapse_event_cursor *events =
        lapse_events_open(trace, LAPSE_FAMILY_OF(type), 0, INT64_MIN, INT64_MAX);
    const lapse_event *event;
    while ((event = lapse_events_next(events)) &&
           (event->type != type || (size != ANY_SIZE && event->size != size) ||
            (wanted && (event->text.size != strlen(wanted) ||
                        memcmp(event->text.bytes, wanted, event->text.size) != 0))))
        continue;
    const char *text = event ? describe_stack(trace, event->stack) : "absent";
    lapse_events_close(events);
    lapse_trace_close(trace);
    return text;
}

const char *message_stack(const char *path, const char *text) {
    return find_stack(path, LAPSE_EVENT_MESSAGE, ANY_SIZE, text);
}

const char *event_stack(const char *path, lapse_event_type type, uint64_t size) {
    return find_stack(path, type, size, NULL);
}
