#include "store/trace.h"

#include <errno.h>
#include <stdlib.h>

/* Two files of one host whose clocks read 0 within about this of each other share a clock. */
#define SAME_CLOCK_NS 100000000
/* Real clocks differ by parts in a million. Readings that imply more than this are wrong. */
#define MOST_DRIFT 0.25
/* Drift is followed this far from the pivot, which is 52 days, and exact as a double. */
#define DRIFT_REACH ((int64_t)1 << 52)

static bool take_time(const char **text, int64_t *time) {
    char *end;
    int saved = errno;
    long long value = strtoll(*text, &end, 10);
    errno = saved;
    bool is_time = end != *text && value == lp_clamp_time(value);
    *text = end;
    *time = value;
    return is_time;
}

bool lp_parse_clock_reading(const lapse_definition *property, lp_clock_reading *reading) {
    const char *text = property->detail;
    return property->kind == LAPSE_DEFINES_PROPERTY &&
           strcmp(property->name, LP_CLOCK_READING_PROPERTY) == 0 &&
           take_time(&text, &reading->time) && take_time(&text, &reading->unix_ns) &&
           take_time(&text, &reading->error_ns) && reading->error_ns >= 0;
}

void lp_clock_note_property(lp_file_clock *clock, const lapse_definition *property) {
    const char *text = property->detail;
    lp_clock_reading reading;
    if (!clock->host && strcmp(property->name, "host") == 0) {
        clock->host = lp_hash_string(0, text);
    } else if (!clock->is_dated && strcmp(property->name, LP_CLOCK_ZERO_PROPERTY) == 0) {
        clock->is_dated = take_time(&text, &clock->zero_unix_ns);
    } else if (property->parent && lp_parse_clock_reading(property, &reading)) {
        if (!clock->reader) {
            clock->reader = property->parent;
            clock->first = clock->last = reading;
        } else if (clock->reader == property->parent && reading.time > clock->last.time) {
            clock->last = reading;
        }
    }
}

int64_t lp_drift_at(const lp_file_clock *clock, int64_t file_time) {
    int64_t distance = lp_clamp_time(file_time) - clock->pivot;
    return (int64_t)((double)LP_MAX(LP_MIN(distance, DRIFT_REACH), -DRIFT_REACH) * clock->drift);
}

int64_t lp_file_time_from(const lp_file_clock *clock, int64_t time) {
    int64_t plain;
    if (__builtin_add_overflow(time, clock->origin, &plain))
        return time < 0 ? INT64_MIN : INT64_MAX;
    if (clock->drift == 0 || plain != lp_clamp_time(plain))
        return plain;
    /* Each round takes off at least three quarters of the error, until only rounding is left. */
    int64_t found = plain;
    for (int64_t before = plain + 3; llabs(found - before) > 2;) {
        before = found;
        found = plain - lp_drift_at(clock, found);
    }
    while (found + lp_drift_at(clock, found) >= plain)
        found--;
    while (found + lp_drift_at(clock, found) < plain)
        found++;
    return found;
}

int64_t lp_file_time_to(const lp_file_clock *clock, int64_t time) {
    int64_t after = time == INT64_MAX ? time : lp_file_time_from(clock, time + 1);
    return after == INT64_MIN || after == INT64_MAX ? after : after - 1;
}

static int64_t offset_of(const lp_clock_reading *reading) {
    return lp_clamp_time(reading->unix_ns - reading->time);
}

static bool says_something(const lp_file_clock *clock) {
    return clock->reader || clock->is_dated;
}

static void follow_own_word(lp_file_clock *clock) {
    clock->offset = clock->reader ? offset_of(&clock->first) : clock->zero_unix_ns;
    clock->pivot = clock->first.time;
    if (clock->last.time == clock->first.time)
        return;
    double drift = (double)(offset_of(&clock->last) - clock->offset) /
                   (double)(clock->last.time - clock->first.time);
    clock->drift = drift >= -MOST_DRIFT && drift <= MOST_DRIFT ? drift : 0;
}

/* The first file that was seen on the same clock, which may be this one. */
static const lp_file_clock *leader_of(lapse_trace *trace, lp_map *leaders, size_t number) {
    const lp_file_clock *clock = &trace->files[number]->clock;
    if (!clock->is_dated)
        return clock;
    uint64_t key = clock->host + (uint64_t)(clock->zero_unix_ns / SAME_CLOCK_NS);
    for (uint64_t near = key - 1; near != key + 2; near++) {
        const uint64_t *leader = lp_map_find(leaders, near);
        if (leader)
            return &trace->files[*leader]->clock;
    }
    uint64_t *leader = lp_map_insert(leaders, key);
    if (leader)
        *leader = number;
    trace->out_of_memory |= !leader;
    return clock;
}

/* Files whose clocks are better known go first, so that the others can follow them. */
static void tie_to_unix_time(lapse_trace *trace) {
    lp_map leaders = {0};
    for (int preference = 0; preference < 3; preference++) {
        for (size_t i = 0; i < trace->file_count; i++) {
            lp_file_clock *clock = &trace->files[i]->clock;
            if ((clock->is_settled ? 0 : clock->reader ? 1 : 2) != preference)
                continue;
            const lp_file_clock *leader = leader_of(trace, &leaders, i);
            if (clock->is_settled)
                continue;
            if (clock->reader || leader == clock) {
                follow_own_word(clock);
            } else {
                clock->offset = leader->offset;
                clock->pivot = leader->pivot;
                clock->drift = leader->drift;
            }
        }
    }
    lp_map_free(&leaders);
}

/* A file with a damaged header starts with the first thing in it. */
static int64_t start_of(const lp_trace_file *file) {
    int64_t start = file->header_is_damaged ? INT64_MAX : file->header.start_time;
    for (size_t s = 0; file->header_is_damaged && s < file->index.stream_count; s++)
        if (file->index.streams[s].root_count)
            start = LP_MIN(start, file->index.streams[s].roots[0].first_time);
    return start;
}

/* What to add to a file's time at its pivot for the same moment on the trace's clock. */
static int64_t lead_of(const lapse_trace *trace, const lp_file_clock *clock) {
    return says_something(clock) ? lp_clamp_time(clock->offset - trace->zero_unix_ns) : 0;
}

/* Of a file that was cut off before its first block, not even the clock is known. */
static int64_t earliest_start(const lapse_trace *trace) {
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < trace->file_count; i++) {
        const lp_trace_file *file = trace->files[i];
        int64_t start = start_of(file);
        if (start == INT64_MAX ||
            (trace->is_dated && !says_something(&file->clock) && !file->index.stream_count))
            continue;
        start = lp_clamp_time(lp_clamp_time(start) + lp_drift_at(&file->clock, start));
        earliest = LP_MIN(earliest, lp_clamp_time(start + lead_of(trace, &file->clock)));
    }
    return earliest == INT64_MAX ? 0 : earliest;
}

void lp_align_clocks(lapse_trace *trace, bool is_opening) {
    tie_to_unix_time(trace);
    for (size_t i = 0; !trace->is_dated && i < trace->file_count; i++) {
        trace->is_dated = says_something(&trace->files[i]->clock);
        trace->zero_unix_ns = trace->files[i]->clock.offset;
    }
    if (is_opening)
        trace->start_time = earliest_start(trace);
    for (size_t i = 0; i < trace->file_count; i++) {
        lp_file_clock *clock = &trace->files[i]->clock;
        if (clock->is_settled)
            continue;
        clock->origin = lp_clamp_time(trace->start_time - lead_of(trace, clock));
        clock->is_settled = says_something(clock) || trace->files[i]->index.stream_count;
    }
}

bool lp_store_start_unix_ns(const lapse_trace *trace, int64_t *unix_ns) {
    *unix_ns = lp_clamp_time(trace->start_time + trace->zero_unix_ns);
    return trace->is_dated;
}
