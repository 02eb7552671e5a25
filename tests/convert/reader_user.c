/* A program from outside the project: prints the zones and messages of a trace. */
#include <lapse/reader.h>

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **words) {
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(words[count - 1], 0, &error);
    if (!trace) {
        puts(error.text);
        return 1;
    }
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(zones));)
        printf("%s %" PRId64 "\n", lapse_trace_definition(trace, zone->site)->name,
               zone->end - zone->begin);
    lapse_zones_close(zones);
    lapse_event_cursor *events = lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, 0, INT64_MAX);
    for (const lapse_event *event; (event = lapse_events_next(events));)
        if (event->type == LAPSE_EVENT_MESSAGE)
            printf("said %.*s\n", (int)event->text.size, event->text.bytes);
    lapse_events_close(events);
    lapse_trace_close(trace);
    return 0;
}
