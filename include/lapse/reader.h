/* Reading traces. Link with lapse-reader.
 *
 * Memory stays within a fixed cache plus the definitions and the distinct stacks. Any number of
 * threads may read one trace at once, each with its own cursors; lapse_trace_refresh and
 * lapse_trace_close need it to themselves. Damage never fails a read: what is intact is returned,
 * and the rest is reported among the warnings. */
#ifndef LAPSE_READER_H
#define LAPSE_READER_H

#include "model.h"

typedef struct lapse_trace lapse_trace;
typedef struct lapse_zone_cursor lapse_zone_cursor;
typedef struct lapse_event_cursor lapse_event_cursor;

typedef struct lapse_error {
    char text[1024]; /* one line that names the file and the cause */
} lapse_error;

/* Check every block on opening. Without it, a large file is checked as it is read. */
#define LAPSE_OPEN_VERIFY 1u

/* Opens a .lapse file, a folder of them, or any file that `lapse import` takes, by content. For
 * perf.data it runs perf as a child process.
 * Returns null and fills `error` if there is nothing to read. */
LAPSE_API lapse_trace *lapse_trace_open(const char *path, unsigned flags, lapse_error *error);
LAPSE_API void lapse_trace_close(lapse_trace *trace);

/* Takes in what was appended to a trace that is still being recorded; nonzero if anything was.
 * Ids and times stay valid, pointers do not, and no cursor may be open. */
LAPSE_API int lapse_trace_refresh(lapse_trace *trace);

typedef struct lapse_trace_info {
    int64_t end;    /* time of the last thing recorded; the trace starts at 0 */
    uint64_t zones; /* finished and kept */
    uint64_t unfinished_zones;
    uint64_t lost_zones;
    uint64_t lost_events;
    uint64_t file_bytes;
    uint32_t format_version;
    uint32_t complete; /* every file was closed by its writer, and no damage has been seen */
    lapse_id last_id;  /* definitions have the ids 1 to last_id */
    lapse_stack_id last_stack;
    lapse_location_id last_location;
    lapse_function_id last_function;
    uint32_t processes;
} lapse_trace_info;

LAPSE_API const lapse_trace_info *lapse_trace_get_info(const lapse_trace *trace);

/* Null if there is no such id. Every nonzero id in a zone, event or definition has one. Sites with
 * equal content have one id, also across processes and files. */
LAPSE_API const lapse_definition *lapse_trace_definition(const lapse_trace *trace, lapse_id id);

/* Null if there is no such id. A stack whose definition was lost reads as none. */
LAPSE_API const lapse_stack *lapse_trace_stack(const lapse_trace *trace, lapse_stack_id id);
LAPSE_API const lapse_location *lapse_trace_location(const lapse_trace *trace,
                                                     lapse_location_id id);
LAPSE_API const lapse_function *lapse_trace_function(const lapse_trace *trace,
                                                     lapse_function_id id);

/* Null past the last. Reading may find damage and so add warnings. */
LAPSE_API const lapse_warning *lapse_trace_warning(const lapse_trace *trace, size_t index);

/* These two cost nothing but a look at the index. Track 0 means all tracks. Zones are
 * counted as in lapse_trace_info: the finished ones that were kept. */
LAPSE_API uint64_t lapse_trace_count_zones(const lapse_trace *trace, lapse_id track);
LAPSE_API uint64_t lapse_trace_count_events(const lapse_trace *trace, lapse_id track,
                                            lapse_event_type type);

/* The zones, unfinished ones too, with begin <= to and end >= from: track after track, and within
 * a track in order of ending, children before their parent. Null if memory runs out.
 * Zones that were open when the trace started begin before 0; INT64_MIN to INT64_MAX is all. */
LAPSE_API lapse_zone_cursor *lapse_zones_open(lapse_trace *trace, lapse_id track, int64_t from,
                                              int64_t to);
/* Null at the end. The zone is valid until the next call. */
LAPSE_API const lapse_zone *lapse_zones_next(lapse_zone_cursor *cursor);
/* The site of the last zone's ancestor at `depth`, which must be below the zone's own. */
LAPSE_API lapse_id lapse_zones_ancestor(const lapse_zone_cursor *cursor, unsigned depth);
LAPSE_API void lapse_zones_close(lapse_zone_cursor *cursor);

/* The events of one family with from <= time <= to, merged over the tracks in order of time. On
 * equal times one track keeps its order, and between tracks the lower type comes first. */
LAPSE_API lapse_event_cursor *lapse_events_open(lapse_trace *trace, lapse_event_family family,
                                                lapse_id track, int64_t from, int64_t to);
/* Null at the end. The event is valid until the next call. */
LAPSE_API const lapse_event *lapse_events_next(lapse_event_cursor *cursor);
LAPSE_API void lapse_events_close(lapse_event_cursor *cursor);

#endif
