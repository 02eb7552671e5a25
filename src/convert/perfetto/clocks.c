/* From the time on any clock to that on the trace's own.
 *
 * A snapshot reads several clocks at once, and so ties each to another. A clock that all sequences
 * share has such ties from the first pass, in the order of its readings, and the last one that is
 * no later than an event counts. A sequence's own clock has only its latest. Times follow the ties
 * until they are on the primary clock. All of this arithmetic wraps round. */
#include "convert/perfetto/reader.h"

#include "base/search.h"
#include "format/block.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_TIES_FOLLOWED = 8
};

typedef struct clock_tie {
    uint64_t ns, other_ns, other;
} clock_tie;

typedef struct clock_key {
    uint64_t sequence, id; /* the first is 0 for a shared clock */
} clock_key;

typedef struct trace_clock {
    clock_key key;
    uint64_t unit_ns, last; /* the latter in units */
    bool is_incremental;
    clock_tie *ties;
    size_t tie_count, tie_capacity;
} trace_clock;

typedef struct clock_reading {
    uint64_t id, timestamp, unit_ns;
    bool is_incremental;
} clock_reading;

static bool is_of_sequence(uint64_t id) {
    return id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK;
}

static clock_key key_of(const lp_sequence *sequence, uint64_t id) {
    return (clock_key){is_of_sequence(id) ? sequence->id : 0, id};
}

static bool next_reading(lp_input *snapshot, clock_reading *reading) {
    lp_input content;
    lp_message clock;
    if (!lp_next_of(snapshot, SNAPSHOT_CLOCK, &content))
        return false;
    lp_read_message(&clock, content);
    *reading =
        (clock_reading){lp_number_in(&clock, SNAPSHOT_ID), lp_number_in(&clock, SNAPSHOT_TIMESTAMP),
                        LP_MAX(lp_number_in(&clock, SNAPSHOT_UNIT_NS), 1),
                        lp_number_in(&clock, SNAPSHOT_IS_INCREMENTAL)};
    return true;
}

/* The reading to tie the others to: of the primary clock, or else of the shared one with the most
 * ties. Its id is 0 if there is none. */
static clock_reading anchor_of(const lp_perfetto_reader *reader, lp_input snapshot) {
    clock_reading best = {0};
    size_t most = 0;
    for (clock_reading reading; next_reading(&snapshot, &reading);) {
        const trace_clock *known = lp_records_find(&reader->clocks, &(clock_key){0, reading.id});
        const size_t rank = reading.id == reader->primary_clock ? SIZE_MAX
                            : is_of_sequence(reading.id)        ? 0
                                                         : 1 + (known ? known->tie_count : 0);
        best = rank > most ? reading : best;
        most = LP_MAX(most, rank);
    }
    return best;
}

/* A reading that is earlier than the last one is passed over. */
static void tie(lp_perfetto_reader *reader, clock_key key, clock_reading reading,
                clock_reading anchor) {
    trace_clock *clock = lp_perfetto_record(reader, &reader->clocks, &key);
    if (!clock)
        return;
    const uint64_t ns = reading.timestamp * reading.unit_ns;
    clock->unit_ns = reading.unit_ns;
    clock->last = reading.timestamp;
    clock->is_incremental = reading.is_incremental;
    if (!anchor.id || anchor.id == reading.id)
        return;
    if (is_of_sequence(key.id))
        clock->tie_count = 0;
    if (clock->tie_count && ns < clock->ties[clock->tie_count - 1].ns)
        return;
    const size_t capacity = clock->tie_capacity;
    if (LP_RESERVE(clock->ties, clock->tie_capacity, clock->tie_count + 1))
        clock->ties[clock->tie_count++] =
            (clock_tie){ns, anchor.timestamp * anchor.unit_ns, anchor.id};
    else
        lp_importer_check(reader->importer, ENOMEM);
    lp_perfetto_keep(reader, (clock->tie_capacity - capacity) * sizeof *clock->ties);
}

void lp_perfetto_create_clocks(lp_perfetto_reader *reader) {
    reader->clocks = LP_RECORDS_OF(clock_key, trace_clock);
    reader->primary_clock = BOOT_CLOCK;
}

void lp_perfetto_take_shared_clocks(lp_perfetto_reader *reader, lp_input snapshot) {
    lp_message fields;
    lp_read_message(&fields, snapshot);
    if (lp_number_in(&fields, SNAPSHOT_PRIMARY) && !reader->has_primary_clock) {
        reader->primary_clock = (uint32_t)lp_number_in(&fields, SNAPSHOT_PRIMARY);
        reader->has_primary_clock = true;
    }
    const clock_reading anchor = anchor_of(reader, snapshot);
    for (clock_reading reading; next_reading(&snapshot, &reading);)
        if (!is_of_sequence(reading.id))
            tie(reader, (clock_key){0, reading.id}, reading, anchor);
}

void lp_perfetto_take_own_clocks(lp_perfetto_reader *reader, const lp_sequence *sequence,
                                 lp_input snapshot) {
    const clock_reading anchor = anchor_of(reader, snapshot);
    for (clock_reading reading; next_reading(&snapshot, &reading);)
        if (is_of_sequence(reading.id))
            tie(reader, key_of(sequence, reading.id), reading, anchor);
}

lp_chrome_time lp_perfetto_time(lp_perfetto_reader *reader, const lp_sequence *sequence,
                                uint64_t id, uint64_t timestamp) {
    const clock_key key = key_of(sequence, id ? id : reader->primary_clock);
    trace_clock *clock = lp_records_find(&reader->clocks, &key);
    if (clock && clock->is_incremental)
        timestamp = clock->last += timestamp;
    uint64_t ns = timestamp * (clock ? clock->unit_ns : 1);
    id = key.id;
    for (unsigned followed = 0;
         id != reader->primary_clock && clock && clock->tie_count && followed < MOST_TIES_FOLLOWED;
         followed++) {
        size_t after;
        LP_LOWER_BOUND(after, clock->tie_count, clock->ties[after].ns <= ns);
        const clock_tie *found = &clock->ties[after ? after - 1 : 0];
        ns += found->other_ns - found->ns;
        id = found->other;
        clock = lp_records_find(&reader->clocks, &(clock_key){0, id});
    }
    /* A file that never reads its primary clock goes by the first other one that it uses. */
    if (!reader->has_primary_clock && !is_of_sequence(id) &&
        !lp_records_find(&reader->clocks, &(clock_key){0, reader->primary_clock}))
        reader->primary_clock = (uint32_t)id;
    reader->has_primary_clock |= id == reader->primary_clock;
    return (lp_chrome_time){
        id == reader->primary_clock && lp_clamp_time((int64_t)ns) == (int64_t)ns, (int64_t)ns};
}

void lp_perfetto_free_clocks(lp_perfetto_reader *reader) {
    for (size_t i = 0; i < reader->clocks.count; i++)
        free(((trace_clock *)reader->clocks.all)[i].ties);
    lp_records_free(&reader->clocks);
}
