/* What the store offers the analysis beyond lapse/reader.h: answers from the index, whose cost does
 * not grow with the number of zones. Threads may call these as they may the public functions. */
#ifndef LAPSE_STORE_STORE_H
#define LAPSE_STORE_STORE_H

#include "format/encoder.h"
#include "format/zone_unpacker.h"
#include "index/summary.h"

#include <lapse/reader.h>

/* A flag for opening: check a small file only as it is read, like a large one. */
#define LP_OPEN_LAZILY 0x10000u

/* Opens a .lapse file or a folder of them. lapse_trace_open, in src/convert, adds other formats. */
lapse_trace *lp_store_open(const char *path, unsigned flags, lapse_error *error);
/* The same for one open file, which may have no name. It takes over `fd`, also if it fails; `name`
 * is for messages. */
lapse_trace *lp_store_open_descriptor(int fd, const char *name, unsigned flags, lapse_error *error);
/* Whether a file that starts with these bytes is a Lapse trace, or a cut piece of one. */
bool lp_store_recognises(const void *head, size_t size);

/* From here on, only the zones of one of `shares` parts of the files are found; ids, times and the
 * info stay those of the whole. Not for a trace that is refreshed. False if memory runs out. */
bool lp_store_keep_share(lapse_trace *trace, size_t share, size_t shares);

/* What a trace's time 0 is on the recording's clock, which for several files is the first one's. */
int64_t lp_store_start_time(const lapse_trace *trace);
/* The same as Unix time. False if the trace does not say. */
bool lp_store_start_unix_ns(const lapse_trace *trace, int64_t *unix_ns);

#define LP_CLOCK_ZERO_PROPERTY "clock_zero_unix_ns"
#define LP_CLOCK_READING_PROPERTY "clock_reading"

/* What lapse_clock_reading was told. `time` is on the clock of the file that holds it. */
typedef struct lp_clock_reading {
    int64_t time, unix_ns, error_ns;
} lp_clock_reading;

/* False if the definition is anything else. */
bool lp_parse_clock_reading(const lapse_definition *property, lp_clock_reading *reading);

size_t lp_store_file_count(const lapse_trace *trace);
/* From malloc; null if memory runs out. */
char *lp_store_file_path(const lapse_trace *trace, size_t index);

/* It is about this machine, so it is not for a copy of the trace. */
#define LP_NO_SYMBOLS_WARNING "no_symbols"

/* These two change the trace in memory only. Like a refresh they need it to themselves, and
 * pointers to symbols and functions do not outlast them. The first gives a location other symbols,
 * unless it has better ones, and returns false if memory runs out. */
bool lp_store_set_symbols(lapse_trace *trace, lapse_location_id id, const lp_symbol_list *list);
void lp_store_warn_of_symbols(lapse_trace *trace, const char *text);

static inline int64_t lp_self_ns(const lapse_zone *zone) {
    int64_t children = lp_wrapping_add(zone->child_ns, zone->discarded_ns);
    return LP_MAX(lp_wrapping_subtract(zone->end - zone->begin, children), 0);
}

typedef struct lp_track_extent {
    int64_t begin, end; /* of its zones */
    unsigned rows;      /* deepest depth plus one; 0 if it has no zones */
    bool has_unfinished;
} lp_track_extent;

lp_track_extent lp_store_track_extent(const lapse_trace *trace, lapse_id track);

/* Where the data of a track, a process, a plot, a memory pool or a frame set ends in a file that
 * was cut short. Each is written at its own pace, so they differ. False if nothing of it is
 * missing. */
bool lp_store_data_end(const lapse_trace *trace, lapse_id id, int64_t *time);

/* Whether another site goes by this one's name, which for one without is its function's. */
bool lp_store_name_is_shared(const lapse_trace *trace, lapse_id site);

/* How far a growing trace has been taken in; 0 if it has several files. */
uint64_t lp_store_bytes_taken(const lapse_trace *trace);
/* By id, from malloc or null: the tracks that may have changed since that was `bytes_taken`. The
 * others are over, or have no data. */
bool *lp_store_unsettled_tracks(const lapse_trace *trace, uint64_t bytes_taken);

/* How many of a track's zones, unfinished ones too, have from <= end <= to. */
uint64_t lp_store_count_ended(lapse_trace *trace, lapse_id track, int64_t from, int64_t to);

/* `stack` has the zones of one track that are open at `time`, each at the index of its depth.
 * Gives for each the time in its kept children that have ended by then. It reads about one block.
 */
void lp_store_child_time(lapse_trace *trace, const lapse_zone *stack, size_t depth, int64_t time,
                         int64_t *child_ns);

/* One zone, or a band of neighbours too small to draw one by one. */
typedef struct lp_span {
    int64_t begin, end;
    uint64_t count;
    lapse_id site;   /* for a band, that of its longest zone */
    uint32_t color;  /* run-time colour, or 0 */
    lapse_text name; /* run-time name, perhaps shortened; may be empty */
    uint16_t depth, flags;
} lp_span;

/* The depths from `first` up to just before `end`. */
typedef struct lp_depths {
    unsigned first, end;
} lp_depths;

/* Visits what a timeline shows of [from, to] when a pixel is `resolution` nanoseconds wide, in
 * order of depth and then time. Zones of at least that length come singly and exactly. */
void lp_store_tile(lapse_trace *trace, lapse_id track, int64_t from, int64_t to, int64_t resolution,
                   lp_depths depths, void (*visit)(void *context, const lp_span *span),
                   void *context);

/* Sums the zones of all tracks that lie wholly within [from, to]. Returns an array indexed by id,
 * up to last_id, with null for what has no zones; or null if memory runs out. */
lp_site_summary **lp_store_summarise(lapse_trace *trace, int64_t from, int64_t to);
void lp_store_free_summaries(const lapse_trace *trace, lp_site_summary **summaries);

/* About how many zones that would have to unpack, and how many end in the range. */
typedef struct lp_summing_cost {
    uint64_t unsummed, all;
} lp_summing_cost;

lp_summing_cost lp_store_summing_cost(lapse_trace *trace, int64_t from, int64_t to);

/* Lets a reader pass over the blocks that have none of the sites it wants, at a twentieth of the
 * cost. Of the other blocks it still gets every zone. */
typedef struct lp_site_choice {
    bool (*wants)(const void *context, lapse_id site);
    const void *context;
    bool or_named; /* zones with a run-time name are wanted whatever their site */
    const lp_zone_filter
        *zone_filter; /* for a stretch: if not null, blocks may come sifted by it */
} lp_site_choice;

/* The site must last as long as the choice. */
lp_site_choice lp_choice_of_site(const lapse_id *site);
/* Before the first zone is taken. The choice must last as long as the cursor. */
void lp_zones_choose_sites(lapse_zone_cursor *cursor, const lp_site_choice *choice);
/* As lapse_zones_next, but it may pass over zones that are shorter than `shortest`, and does not
 * read the blocks whose level of detail shows no others. That must not fall from call to call. */
const lapse_zone *lp_zones_next_lasting(lapse_zone_cursor *cursor, int64_t shortest);

/* Some successive blocks of a track, as far as their zones end from `from` to `to`. */
typedef struct lp_stretch {
    lapse_id track;
    int64_t from, to;
    uint64_t first_offset, last_offset;
    uint64_t zones;
} lp_stretch;

/* The part of one block that is in a stretch. Its times are on its own file's clock. */
typedef struct lp_zone_run {
    const lp_zone_block *block;
    const lp_ended_zone *first, *end; /* at least one */
    int64_t from, to; /* those of the stretch; some of the zones may begin before `from` */
    lapse_id track;
    bool is_continued; /* no zone of the track lies between the last run and this one */
    const struct lp_file_clock *clock;
} lp_zone_run;

/* Divides a track into stretches of at least `zones_each`, but for the last. */
bool lp_store_cut_track(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                        uint64_t zones_each, bool (*take)(void *context, const lp_stretch *stretch),
                        void *context);
/* `choice` may be null. Both are false if memory ran out, the callback returned false, or progress
 * said to end. */
bool lp_store_read_stretch(lapse_trace *trace, const lp_stretch *stretch,
                           const lp_site_choice *choice, lp_note_detail detail,
                           bool (*visit)(void *context, const lp_zone_run *run), void *context);
/* A zone of the run as a cursor would give it. */
void lp_zone_of_run(const lp_zone_run *run, const lp_ended_zone *ended, lapse_zone *zone);

/* Visits the discards of one track, or of all for 0. They are known by block only, so a block that
 * straddles an end of the range is counted in proportion. */
void lp_store_discards(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                       void (*visit)(void *context, lapse_id track, const lp_discards *discards),
                       void *context);

/* The same a block at a time, as steps that have only discards, with their times cut to the range.
 */
void lp_store_discard_blocks(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                             void (*visit)(void *context, const lp_steps *block), void *context);

/* Cursors and lp_store_summarise call `report` on their own thread between blocks, and end early if
 * it returns false. The setting is per thread; null removes it. */
void lp_store_watch_progress(bool (*report)(void *context, double fraction), void *context);
/* All state events of the tracks that have any but an exit. */
lapse_event_cursor *lp_unusual_states_open(lapse_trace *trace);
/* Whether a cursor that has ended did so early. It has then given exactly the events before
 * `rest_from`. */
bool lp_events_were_cut_short(const lapse_event_cursor *cursor, int64_t *rest_from);
/* Makes this thread's later fractions stand for that part of the whole; 0 and 1 reset it. */
void lp_store_progress_span(double from, double to);
/* Calls this thread's `report`, for work of other kinds. True if there is none. */
bool lp_store_report_progress(double fraction);

#endif
